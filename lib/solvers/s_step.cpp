// The s-step, or communication-avoiding, methods (Chronopoulos and Gear, J. Comput. Appl. Math. 25, 1989). A pass
// builds s directions V and their images U = K V without any sum, takes all inner products at once, and makes the
// residual orthogonal to s test vectors T:
//
//   method    V                          T
//   CA-CG     p(K) r                     V
//   CA-CGNE   K^dagger T                 p(K K^dagger) r
//   CA-CGNR   p(K^dagger K) K^dagger r   U
//   CA-GCR    p(K) r                     U
//
// T^dagger U is Hermitian and positive in each. The CG forms first make a block conjugate to the one before; CA-GCR
// starts afresh. Where a basis is too ill-conditioned for the format, only its leading vectors are used.
#include "fields/field_transfer.hpp"
#include "solvers/dense.hpp"
#include "solvers/progress.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

using blas::Matrices;
using blas::Matrix;
using blas::Set;

struct Block {
  Set directions;
  Set images;
  Set tests; // one of the other two, except in CA-CGNE
};

Set leading(const Set& set, int count) { return {set.begin(), set.begin() + count}; }

Set joined(Set first, const Set& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class SStep {
public:
  explicit SStep(Progress& progress)
      : progress_(progress), method_(progress.settings().method), size_(progress.settings().krylov_size),
        r_(progress.residual()), basis_(settled_basis(progress.matrix(), r_, progress.settings())), new_(allocate()),
        old_(conjugates() ? allocate() : Block{}), length_(r_.size()), old_length_(r_.size()) {}

  void run() {
    Scalars rr;
    while (const Mask live = progress_.next(rr, {}, count_)) {
      for (const int k : conjugates() ? progress_.restarted() : live) length_[k] = size_, old_length_[k] = 0;
      for (Set* set : {&old_.directions, &old_.images, &old_.tests})
        for (Field& field : *set) blas::zero(field, progress_.restarted());
      count_ = 0;
      for (const int k : live) count_ = std::max(count_, length_[k]);
      count_ = progress_.steps_allowed(count_, live);
      build(live);
      advance(rr, live);
      if (!conjugates()) continue;
      std::swap(old_, new_);
      old_count_ = count_;
    }
  }

private:
  [[nodiscard]] bool conjugates() const { return method_ != Method::ca_gcr; }
  [[nodiscard]] bool tests_are_images() const { return method_ == Method::ca_gcr || method_ == Method::ca_cgnr; }

  [[nodiscard]] Block allocate() const {
    Block block;
    for (int j = 0; j < size_; j++) {
      // CA-GCR never changes its directions, so they can be vectors that exist anyway.
      const bool borrowed = !conjugates() && (j == 0 || !basis_.chebyshev);
      block.directions.push_back(!borrowed ? r_.like() : j == 0 ? r_ : block.images.back());
      block.images.push_back(r_.like());
      block.tests.push_back(tests_are_images()         ? block.images.back()
                            : method_ == Method::ca_cg ? block.directions.back()
                                                       : r_.like());
    }
    return block;
  }

  // Polynomial j, from the product of the matrix with polynomial j - 1.
  void recur(Set& polynomials, int j, const Field& product, const Mask& live) const {
    if (j == 0 || !basis_.chebyshev) return blas::copy(polynomials[j], product, live);
    const double slope = (j == 1 ? 2 : 4) / (basis_.upper - basis_.lower);
    const double offset = -slope * (basis_.upper + basis_.lower) / 2;
    if (j == 1) return blas::axpbyz(polynomials[1], slope, product, offset, polynomials[0], live);
    blas::axpbypczw(polynomials[j], slope, product, offset, polynomials[j - 1], -1, polynomials[j - 2], live);
  }

  void build(const Mask& live) {
    const LinearOperator& matrix = progress_.matrix();
    for (int j = 0; j < count_; j++) {
      const Field& last = j == 0 ? r_ : new_.images[j - 1];
      if (method_ == Method::ca_cgne) {
        recur(new_.tests, j, last, live);
        matrix.apply(new_.directions[j], new_.tests[j], {live, Dagger::yes});
      } else if (method_ == Method::ca_cgnr) {
        matrix.apply(new_.directions[j], last, {live, Dagger::yes});
        recur(new_.directions, j, new_.directions[j], live);
      } else {
        recur(new_.directions, j, last, live);
      }
      matrix.apply(new_.images[j], new_.directions[j], {live});
    }
  }

  // The new block gains the old one times `conjugator`; then x gains its directions times `step`.
  struct Coefficients {
    Matrix conjugator;
    Matrix step;
    double rr;
  };

  // `sums` has the columns r, old images, new images; and the rows r, images, and tests unless they are the images.
  std::optional<Coefficients> coefficients(int k, const Matrix& sums) {
    const double dependence = std::max(1e-13, 0.03 * epsilon(r_.format()));
    const int both = old_count_ + count_;
    const Matrix tested = sums.bottomRightCorner(both, both);
    const Matrix w = (tested + tested.adjoint()) / 2;
    const int old = old_length_[k];
    const int wanted = std::min(length_[k], count_);

    Matrix block = Matrix::Zero(both, wanted); // the conjugate block, in terms of both
    block.middleRows(old_count_, wanted).setIdentity();
    block.topRows(old) = -dense::solve_with(dense::orthonormaliser(w.topLeftCorner(old, old), 1e-15),
                                            w.block(0, old_count_, old, wanted));
    const Matrix t =
        dense::orthonormaliser(dense::inner(block, dense::times(w, block)),
                               dependence * w.diagonal().segment(old_count_, wanted).real(), dense::Dependent::stop);
    if (t.cols() == 0) {
      progress_.interrupt(k, w(old_count_, old_count_).real() < 0 ? Reason::indefinite : Reason::breakdown);
      return {};
    }
    // A block is conjugate to all earlier ones only if it is no longer than the last.
    length_[k] = old_length_[k] = static_cast<int>(t.cols());

    const Matrix step = dense::solve_with(t, dense::inner(block, sums.bottomLeftCorner(both, 1)));
    Matrix residual(1 + both, 1);
    residual(0, 0) = 1;
    residual.bottomRows(both) = -dense::times(block, step);
    Coefficients result{Matrix::Zero(old_count_, count_), Matrix::Zero(count_, 1),
                        std::abs(dense::inner(residual, dense::times(sums.topRows(1 + both), residual))(0, 0))};
    result.conjugator.leftCols(wanted) = block.topRows(old_count_);
    result.step.topRows(wanted) = step;
    return result;
  }

  void advance(Scalars& rr, const Mask& systems) {
    const Set columns = joined(joined({r_}, leading(old_.images, old_count_)), leading(new_.images, count_));
    const Matrices sums =
        tests_are_images()
            ? blas::hermitian_dot_block(columns, columns, systems)
            : blas::dot_block(joined(joined(columns, leading(old_.tests, old_count_)), leading(new_.tests, count_)),
                              columns, systems);
    Matrices conjugators(r_.size());
    Matrices steps(r_.size());
    Mask live;
    for (const int k : systems)
      if (const auto found = coefficients(k, sums[k])) {
        conjugators[k] = found->conjugator, steps[k] = found->step, rr[k] = found->rr;
        live.add(k);
      }

    const auto conjugate = [&](Set Block::*part) {
      Set set = leading(new_.*part, count_);
      if (old_count_ > 0) blas::caxpy_block(set, conjugators, leading(old_.*part, old_count_), live);
      return set;
    };
    if (method_ == Method::ca_cgne) conjugate(&Block::tests);
    Set x{progress_.correction()};
    Set r{r_};
    blas::caxpy_block(x, steps, conjugate(&Block::directions), live);
    for (const int k : live) steps[k] = -steps[k];
    blas::caxpy_block(r, steps, conjugate(&Block::images), live);
  }

  Progress& progress_;
  const Method method_;
  const int size_;
  Field& r_;
  const Basis basis_;
  Block new_;
  Block old_;
  int count_ = 0; // vectors that are built
  int old_count_ = 0;
  std::vector<int> length_; // how many of them each system uses
  std::vector<int> old_length_;
};

} // namespace

Basis settled_basis(const LinearOperator& matrix, const Field& like, const SolverSettings& settings) {
  constexpr int power_iterations = 20;
  constexpr double margin = 1.1; // they approach the largest eigenvalue from below
  Basis basis = settings.basis;
  if (!basis.chebyshev || basis.upper >= 0) return basis;
  const bool squared = settings.method == Method::ca_cgne || settings.method == Method::ca_cgnr;
  Field v = like.like(like.format(), 1);
  Field av = v.like();
  fill_with_noise(v, 1);
  for (int i = 0; i < power_iterations; i++) {
    if (squared)
      matrix.apply_normal(av, v);
    else
      matrix.apply(av, v);
    basis.upper = std::sqrt(blas::norm2(av)[0]);
    blas::scaled_copy(v, 1 / basis.upper, av);
  }
  basis.upper *= margin;
  if (basis.lower >= basis.upper) basis.lower = 0;
  return basis;
}

void iterate_s_step(Progress& progress) { SStep(progress).run(); }

} // namespace quiver
