#include "solvers/history.hpp"

#include "blas/block.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

// Subtracts from v_j, and from its image, the parts along those that were kept before.
void orthogonalise(blas::Set& v, blas::Set& av, const blas::Set& kept, const blas::Set& images,
                   const blas::Set& tests) {
  blas::Matrices overlap = blas::dot_block(tests, av);
  overlap[0] = -overlap[0];
  blas::caxpy_block(v, overlap, kept);
  blas::caxpy_block(av, overlap, images);
}

} // namespace

bool History::guess(const LinearOperator& matrix, bool hermitian, Field& x, const Field& b) const {
  // Successive solutions are nearly parallel, so inner products of the vectors as they are would lose half the digits.
  // They are made orthonormal one by one, in the inner product <test, image>.
  const double dependence = std::pow(100 * epsilon(b.format()), 2);
  blas::Set kept;
  blas::Set images;
  const blas::Set& tests = hermitian ? kept : images;
  for (const Field& solution : solutions_) {
    if (solution.lattice() != b.lattice() || solution.shape() != b.shape()) continue;
    blas::Set v{solution.like(b.format())};
    blas::Set av{v[0].like()};
    const Field& test = hermitian ? v[0] : av[0];
    blas::copy(v[0], solution);
    matrix.apply(av[0], v[0]);
    const double before = blas::re_dot(test, av[0])[0];
    for (int pass = 0; pass < 2 && !kept.empty(); pass++) orthogonalise(v, av, kept, images, tests);
    const double after = blas::re_dot(test, av[0])[0];
    if (!(after > dependence * std::abs(before) && std::isnormal(after))) continue;
    blas::ax(v[0], 1 / std::sqrt(after));
    blas::ax(av[0], 1 / std::sqrt(after));
    kept.push_back(v[0]);
    images.push_back(av[0]);
  }
  if (kept.empty()) return false;
  blas::Set guesses = blas::as_set(x);
  blas::combine(guesses, blas::dot_block(tests, blas::as_set(b)), kept);
  return true;
}

std::size_t History::bytes() const {
  std::size_t sum = 0;
  for (const Field& solution : solutions_) sum += solution.vector_bytes();
  return sum;
}

void History::remember(const Field& x, const Keep& keep) {
  const int count = std::min(x.size(), keep.most);
  std::vector<Field> copies;
  x.context().comm.fail_together([&] { // or the ranks would be left with different histories
    for (int k = x.size() - count; k < x.size(); k++) blas::copy(copies.emplace_back(x[k].like(keep.format)), x[k]);
  });
  for (int k = 0; k < x.size() && keep.replace_newest && !solutions_.empty(); k++) solutions_.pop_front();
  for (const Field& copy : copies) solutions_.push_front(copy);
  while (std::ssize(solutions_) > keep.most) solutions_.pop_back();
}

} // namespace quiver
