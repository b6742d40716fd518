#include "eigen/krylov_space.hpp"

#include "core/error.hpp"
#include "eigen/subspace.hpp"

namespace quiver::eig {
namespace {

// One pass of block Gram-Schmidt, with one round trip to the host: w = U C + (new w) R. That holds whatever R is, but
// the new w is orthonormal only if no vector lost most of its length.
struct Pass {
  Matrix c;
  Matrix r;
  Mask shrunk;
  Mask vanished;
};

Pass gram_schmidt(Field& w, const Field& u) {
  Field all = u;
  all.append(w);
  const blas::Set inputs = blas::as_set(all);
  const Matrix dots = blas::dot_block(inputs, blas::as_set(w))[0];
  require(dots.allFinite(), "eigensolver: the operator gave a NaN or an infinity");
  const Mask columns = Mask::first(w.size());
  const Eigen::VectorXd before = dots.bottomRows(w.size()).diagonal().real();
  Pass pass{dots.topRows(u.size()), {}, {}, columns.where([&](int j) { return before(j) == 0; })};
  Eigen::VectorXd floor = 100 * epsilon(w.format()) * before;
  for (const int j : pass.vanished) floor(j) = 1;
  pass.r = cholesky(dots.bottomRows(w.size()) - product(pass.c.adjoint(), pass.c), floor);
  pass.shrunk = columns.where([&](int j) { return before(j) == 0 || std::norm(pass.r(j, j)) < before(j) / 2; });

  Matrix weights(all.size(), w.size());
  weights.bottomRows(w.size()) = triangular_inverse(pass.r);
  weights.topRows(u.size()) = -product(pass.c, weights.bottomRows(w.size()));
  w = w.like();
  blas::Set outputs = blas::as_set(w);
  blas::combine(outputs, {weights}, inputs);
  return pass;
}

} // namespace

KrylovSpace::KrylovSpace(Multiply multiply, bool hermitian, const Field& locked, const EigenSettings& settings,
                         int seed)
    : multiply_(std::move(multiply)), hermitian_(hermitian), settings_(settings),
      seed_(static_cast<std::uint64_t>(seed) << 32), locked_(locked), basis_(locked.part(0, 0)),
      next_(locked.like(locked.format(), settings.block)), h_(settings.block, 0) {
  reseed();
}

void KrylovSpace::fill(Field noise) { settings_.noise(noise, seed_++); }

void KrylovSpace::reseed() {
  fill(next_);
  orthonormalise(next_);
  h_.bottomRows(next_.size()).setZero();
}

Matrix KrylovSpace::orthonormalise(Field& w) {
  constexpr int most_passes = 16;
  const int block = w.size();
  Field all = locked_;
  all.append(basis_);
  Matrix c = Matrix::Zero(all.size(), block);
  Matrix r = Matrix::Identity(block, block);
  Mask noise; // these columns have no share in the given w
  for (int number = 0; number < most_passes; number++) {
    // With a Hermitian operator, the last two blocks take all but rounding errors.
    const int count = number == 0 && hermitian_ ? std::min(2 * block, all.size()) : all.size();
    const Pass pass = gram_schmidt(w, all.part(all.size() - count, count));
    c.bottomRows(count) += product(pass.c, r);
    r = product(pass.r, r);
    for (const int j : pass.vanished) r.row(j).setZero();
    if (!pass.shrunk && count == all.size()) {
      Matrix stacked(size() + block, block);
      stacked << c.bottomRows(size()), r;
      return stacked;
    }
    // Where nothing is left, the space is invariant, and any new direction will do.
    const double negligible = epsilon(w.format()) * std::hypot(c.norm(), r.norm());
    for (const int j : pass.shrunk.without(noise).where([&](int k) { return r.row(k).norm() <= negligible; })) {
      fill(w[j]);
      noise.add(j);
      r.row(j).setZero();
    }
  }
  fail("eigensolver: there is no room for {} more vectors beside {}, although the space should have {} dimensions",
       block, all.size(), settings_.dimension);
}

void KrylovSpace::extend(int most) {
  const int block = next_.size();
  const int last = size() + (most - size()) / block * block;
  h_.conservativeResizeLike(Matrix::Zero(last + block, last));
  while (size() < last) {
    next_.context().check_for_interruption();
    Field w = next_.like();
    multiply_(w, next_);
    basis_.append(next_);
    h_.block(0, size() - block, size() + block, block) = orthonormalise(w);
    next_ = w;
  }
}

Eigen::VectorXd KrylovSpace::residuals(const Matrix& y) const {
  return product(h_.bottomRows(next_.size()), y).colwise().norm();
}

void KrylovSpace::truncate(const Schur& form, int count) {
  const Matrix y = form.y.leftCols(count);
  Matrix kept(count + next_.size(), count);
  kept << form.t.topLeftCorner(count, count), product(h_.bottomRows(next_.size()), y);
  rotate(basis_, y);
  h_ = kept;
}

} // namespace quiver::eig
