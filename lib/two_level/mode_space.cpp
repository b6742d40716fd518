#include "two_level/mode_space.hpp"

#include "core/error.hpp"

namespace quiver::two_level {

// Rounding in a coarse matrix can make a tiny eigenvalue negative.
void ModeSpace::correct(Field& z, const Field& r) const {
  const blas::Set basis = blas::as_set(modes_.vectors);
  blas::Matrices overlaps = blas::dot_block(basis, blas::as_set(r));
  const double floor = 1e-7 * modes_.values.back();
  for (int i = 0; const double value : modes_.values) overlaps[0].row(i++) /= std::max(std::abs(value), floor);
  blas::Set outputs = blas::as_set(z);
  blas::caxpy_block(outputs, overlaps, basis);
}

void ModeSpace::shift(double change) {
  for (double& value : modes_.values) value += change;
}

std::string ModeSpace::description() const {
  return fmt::format("CG with {} low modes in 16 bits", modes_.values.size());
}

// The last few Ritz pairs are too rough to count.
Interval ModeSpace::covered() const {
  const std::vector<double>& values = modes_.values;
  return {std::abs(values.front()), values[(values.size() - 1) * 97 / 100] + modes_.gap / 2};
}

} // namespace quiver::two_level
