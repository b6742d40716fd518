#include "two_level/block_space.hpp"

#include "core/error.hpp"
#include "eigen/density.hpp"
#include "fields/field_transfer.hpp"
#include "multigrid/coarse_kernels.hpp"
#include "multigrid/orthonormalise.hpp"
#include "runtime/context.hpp"

namespace quiver::two_level {

BlockSpace::BlockSpace(const LinearOperator& matrix, Field smooth, const BlockPlan& plan, double top)
    : like_(smooth.like(smooth.format(), 0)), plan_(plan),
      finer_(smooth.lattice(), smooth.shape().cell == 3 ? mg::colour_site : mg::spinor_site, smooth.shape().cells),
      grid_(smooth.context(), finer_.sites.coarsened(plan.block), finer_.site.chiralities, smooth.size()),
      aggregates_(finer_, plan.block, grid_), coarse_(grid_, plan.hops) {
  columns_.emplace_back(grid_.context().device, aggregates_.pieces(), 1, aggregates_.length(),
                        grid_.padded_site().chiral_numbers);
  mg::orthonormalise(grid_.context(), columns_, {aggregates_.gather(smooth, plan.parity)});
  smooth = like_;
  BlockSpace::recompute(matrix, top);
}

Field BlockSpace::restricted(const Field& fine) const {
  Field coarse = grid_.new_whole(fine.size());
  const mg::Pieces pieces = aggregates_.gather(fine, plan_.parity);
  std::vector<mg::ProductRow> rows(fine.size());
  for (int k = 0; k < fine.size(); k++) rows[k] = {mg::numbers_of(coarse, k), pieces[k].as<mg::Number>(), nullptr};
  mg::multiply(grid_.context(), {.matrices = columns_[0].view(), .adjoint = true}, rows);
  return coarse;
}

Field BlockSpace::prolonged(const Field& coarse, Format format) const {
  const mg::Pieces pieces = aggregates_.allocate(coarse.size());
  std::vector<mg::ProductRow> rows(coarse.size());
  for (int k = 0; k < coarse.size(); k++) rows[k] = {pieces[k].as<mg::Number>(), mg::numbers_of(coarse, k), nullptr};
  mg::multiply(grid_.context(), {columns_[0].view()}, rows);
  Field fine = like_.like(format, coarse.size());
  aggregates_.scatter(fine, pieces, plan_.parity);
  return fine;
}

// P^dagger A P by way of the lattice, in a format. It borrows both.
class BlockSpace::Galerkin final : public LinearOperator {
public:
  Galerkin(const BlockSpace& space, const LinearOperator& matrix, Format format)
      : space_(space), matrix_(matrix), format_(format) {}

  Field operator()(const Field& coarse) const {
    const Field lifted = space_.prolonged(coarse, format_);
    Field image = lifted.like();
    matrix_.apply(image, lifted);
    return space_.restricted(image);
  }

  Products apply(Field& out, const Field& in, const Apply& how = {}) const override {
    blas::copy(out, (*this)(in), how.live);
    return products_of(out, how);
  }

private:
  const BlockSpace& space_;
  const LinearOperator& matrix_;
  Format format_;
};

// Noise from the lattice does not depend on the rank grid, and leaves the padding zero.
void BlockSpace::fill_with_coarse_noise(Field& coarse, std::uint64_t seed) const {
  Field fine = like_.like(like_.format(), coarse.size());
  fill_with_noise(fine, seed);
  blas::copy(coarse, restricted(fine));
}

// Rounding the coarse matrix to 16 bits hardly changes its low modes, but swamps their eigenvalues. So those come from
// the lattice.
void BlockSpace::recompute(const LinearOperator& matrix, double top) {
  constexpr double coarse_fall = 0.1;
  constexpr double covered_share = 0.01; // of the spectrum
  coarse_.compute(Galerkin(*this, matrix, like_.format()), top);
  const eig::Noise noise = [&](Field& out, std::uint64_t seed) { fill_with_coarse_noise(out, seed); };
  const Field like = grid_.new_whole(0);
  const auto dimension =
      static_cast<double>(volume_of(grid_.sites().part.global)) * grid_.chiralities() * grid_.colours();
  const double modes = std::min(std::clamp(dimension / 400, 300.0, 1000.0), dimension / 8);
  const eig::ModeCount count(coarse_, like, modes, dimension, noise);
  modes_ = std::make_unique<ModeSpace>(eig::rough_modes(coarse_, like, plan_to_find(count, modes, dimension), noise));
  modes_->recompute(Galerkin(*this, matrix, Format::f32), top);
  coarse_cycle_ = {count.range().upper, coarse_fall};
  edge_ = modes_->covered().lower + covered_share * top;
}

double BlockSpace::galerkin_error(const LinearOperator& matrix) const {
  Field v = grid_.new_whole(1);
  Field image = v.like();
  fill_with_coarse_noise(v, 0);
  coarse_.apply(image, v);
  const Field exact = Galerkin(*this, matrix, Format::f32)(v);
  return std::sqrt((blas::axpbyz_norm(image, 1, exact, -1, image) / blas::norm2(exact))[0]);
}

std::string BlockSpace::description() const {
  return fmt::format("multigrid with {} vectors on blocks of {}", grid_.colours(), to_string(plan_.block));
}

void BlockSpace::correct(Field& z, const Field& r) const {
  const Field b = restricted(r);
  Field x = b.like();
  coarse_cycle_.apply(coarse_, *modes_, x, b);
  blas::axpy(z, 1, prolonged(x, z.format()));
}

void BlockSpace::shift(double change) {
  coarse_.shift(change);
  modes_->shift(change);
  edge_ += change;
  coarse_cycle_.top += change;
}

// The columns of P, with their chiralities joined again.
Field BlockSpace::vectors() const {
  Field all = like_;
  for (int j = 0; j < grid_.colours(); j++) {
    Field column = mg::unit_columns(grid_, j, 1);
    if (grid_.chiralities() == 2)
      blas::axpy(column, 1, mg::unit_columns(grid_, grid_.padded_site().chiral_numbers + j, 1));
    all.append(prolonged(column, like_.format()));
  }
  return all;
}

std::size_t BlockSpace::bytes() const {
  return columns_[0].view().bytes() + aggregates_.bytes() + coarse_.bytes() + modes_->bytes();
}

} // namespace quiver::two_level
