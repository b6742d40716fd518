#include "eigen/rough_modes.hpp"

#include "core/error.hpp"
#include "eigen/chebyshev.hpp"
#include "eigen/plan.hpp"
#include "eigen/subspace.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {
namespace {

Matrix overlaps(const Field& x, const Field& y) { return blas::dot_block(blas::as_set(x), blas::as_set(y))[0]; }

void subtract_parts(Field& w, const Field& basis) {
  if (basis.size() == 0) return;
  blas::Set outputs = blas::as_set(w);
  blas::caxpy_block(outputs, {-overlaps(basis, w)}, blas::as_set(basis));
}

// Makes w orthonormal. Returns the least share of its squared length that a vector kept, out of `before`.
double orthonormalise_block(Field& w, const Scalars& before) {
  const blas::Set inputs = blas::as_set(w);
  const Matrix gram = blas::hermitian_dot_block(inputs, inputs)[0];
  require(gram.allFinite(), "the search for low modes met a NaN or an infinity");
  const Matrix r = cholesky(gram, (1e-12 * gram.diagonal().real()).cwiseMax(1e-60));
  w = w.like();
  blas::Set outputs = blas::as_set(w);
  blas::combine(outputs, {triangular_inverse(r)}, inputs);
  double least = 1;
  for (int j = 0; j < w.size(); j++) least = std::min(least, std::norm(r(j, j)) / before[j]);
  return least;
}

// All but rounding errors of a new block's overlap is with the last two. Returns the greatest length without it.
double make_next_block(Field& w, const Field& basis) {
  const int near = std::min(basis.size(), 2 * rough_block);
  subtract_parts(w, basis.part(basis.size() - near, near));
  const double length = std::sqrt(std::ranges::max(blas::norm2(w)));
  for (int pass = 0; pass < 4; pass++) {
    const Scalars before = blas::norm2(w);
    subtract_parts(w, basis);
    if (orthonormalise_block(w, before) > 0.01) break;
  }
  return length;
}

// Rows of V^dagger A V or V^dagger V, as far as the diagonal, for the last vectors of V.
void fill_rows(Matrix& h, const Field& basis, const Field& last) {
  h.block(basis.size() - last.size(), 0, last.size(), basis.size()) = overlaps(basis, last).adjoint();
}

// The operator's own rounding errors in half precision would swamp the lowest eigenvalues.
Field image_in_single(const LinearOperator& matrix, const Field& v) {
  Field single = v.like(Format::f32);
  Field image = single.like();
  blas::copy(single, v);
  matrix.apply(image, single);
  return image;
}

struct Krylov {
  Field basis;
  Matrix h; // the lower triangle of V^dagger A V
  bool is_complete = false;
};

Krylov krylov_space(const LinearOperator& matrix, const Field& like, const RoughPlan& plan, const Noise& noise) {
  constexpr double exhausted = 1.5; // a block's length, which is about 7 while modes are left, and ends at 1 / 2
  Krylov space{like.like(like.format(), 0),
               Matrix::Zero(plan.most_blocks * rough_block, plan.most_blocks * rough_block)};
  Field latest = like.like(like.format(), rough_block);
  noise(latest, 1);
  for (int block = 0; block < plan.most_blocks && !space.is_complete; block++) {
    like.context().check_for_interruption();
    const Field before = std::exchange(latest, latest.like());
    apply_chebyshev(matrix, latest, before, plan.damped,
                    static_cast<int>((block == 0 ? plan.lead : 1) * plan.degree()));
    {
      Field w = latest.like(Format::f32);
      blas::copy(w, latest);
      space.is_complete = make_next_block(w, space.basis) < exhausted && block >= 2 && plan.kept == 0;
      blas::copy(latest, w);
    }
    space.basis.append(latest);
    fill_rows(space.h, space.basis, image_in_single(matrix, latest));
  }
  space.h.conservativeResize(space.basis.size(), space.basis.size());
  return space;
}

RoughModes rotated(Field basis, const Schur& form, int kept) {
  rotate(basis, form.y.leftCols(kept));
  RoughModes modes{basis, std::vector<double>(kept)};
  for (int j = 0; j < kept; j++) modes.values[j] = form.t(j, j).real();
  return modes;
}

} // namespace

int RoughPlan::degree() const {
  constexpr double rise = 4; // the logarithm of the polynomial at the lowest eigenvalue
  constexpr double highest = 4000;
  return static_cast<int>(std::fmin(std::ceil(rise / rise_per_degree(damped, lowest)), highest));
}

double expected_basis(double modes) { return 1.3 * modes + 4 * rough_block; }

RoughPlan plan_to_find(const ModeCount& count, double modes, double dimension) {
  const Interval range = count.range();
  const double cut =
      std::clamp(count.value_at(modes), range.lower + 1e-7 * range.upper, (range.lower + range.upper) / 2);
  const double most = std::min(expected_basis(modes + 4 * std::sqrt(modes)), dimension / 2);
  return {{cut, range.upper}, range.lower, std::max(static_cast<int>(most / rough_block), 1)};
}

RoughModes rough_modes(const LinearOperator& matrix, const Field& like, RoughPlan plan, const Noise& noise) {
  const NamedRange range("rough modes");
  for (int tries_left = 2;; tries_left--) {
    Krylov space = krylov_space(matrix, like, plan, noise);
    const Schur form = hermitian_schur_form(space.h, key_of(Spectrum::smallest_real));
    const Eigen::ArrayXd values = form.t.diagonal().real();
    const auto below_cut = static_cast<int>((values < plan.damped.lower).count());
    like.context().log.print(Verbosity::verbose,
                             fmt::format("Low modes: {} below {:.3e}, from {} vectors and a polynomial of degree {}",
                                         below_cut, plan.damped.lower, space.basis.size(), plan.degree()));
    const double lower_cut = values(below_cut / 2);
    if (plan.kept == 0 && !space.is_complete && tries_left > 0 && below_cut >= 2 * rough_block &&
        lower_cut > 2 * plan.lowest) {
      plan.damped.lower = lower_cut;
      continue;
    }
    RoughModes modes = rotated(std::move(space.basis), form, plan.kept > 0 ? plan.kept : std::max(below_cut, 1));
    if (space.is_complete) modes.gap = std::max(plan.damped.lower - modes.values.back(), 0.0);
    return modes;
  }
}

RoughModes ritz_pairs(const LinearOperator& matrix, Field vectors) {
  const int n = vectors.size();
  Matrix h = Matrix::Zero(n, n);
  Matrix gram = h;
  for (int first = 0; first < n; first += 2 * vectors_at_once) {
    const Field last = vectors.part(first, std::min(2 * vectors_at_once, n - first));
    const Field basis = vectors.part(0, first + last.size());
    fill_rows(h, basis, image_in_single(matrix, last));
    fill_rows(gram, basis, last);
  }
  const Eigen::VectorXd floor = 1e-6 * gram.diagonal().real();
  const Matrix r = cholesky(gram.adjoint(), floor);
  for (int j = 0; j < n; j++)
    require(std::norm(r(j, j)) > 2 * floor(j),
            "vector {} of the {} is zero, is not finite, or depends on those before it", j, n);
  const Matrix t = triangular_inverse(r);
  Schur form = hermitian_schur_form(product(t.adjoint(), product(h.selfadjointView<Eigen::Lower>(), t)),
                                    key_of(Spectrum::smallest_real));
  form.y = product(t, form.y);
  return rotated(vectors, form, n);
}

} // namespace quiver::eig
