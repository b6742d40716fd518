#include "solvers/inner.hpp"

namespace quiver {
namespace {

// The members of `all` at these places.
Mask picked(const Mask& all, const Mask& places) {
  Mask result;
  for (const int i : places) result.add(all[i]);
  return result;
}

double target_of(const Effort& effort, int k, double bb) {
  return effort.tolerance * effort.tolerance * (bb + effort.removed[k]);
}

} // namespace

PowerStep::PowerStep(const NearIdentity& matrix, const Field& r, int steps)
    : basis_(matrix.powers(r, steps)), gram_(blas::hermitian_dot_block(basis_, basis_)) {
  for (const blas::Matrix& gram : gram_) fits_.push_back(least_residual_of_differences(gram, rounding_in(r.format())));
}

void PowerStep::correct(Field& x, bool adds) const {
  blas::Matrices c;
  for (const LeastResidual& fit : fits_) c.push_back(fit.c);
  blas::Set out{x};
  blas::caxpyz_block(out, c, blas::Set(basis_.begin(), basis_.end() - 1), adds ? out : blas::Set{});
}

Field PowerStep::residual() const {
  blas::Matrices weights;
  for (const LeastResidual& fit : fits_) {
    const Eigen::Index n = fit.c.rows();
    blas::Matrix& w = weights.emplace_back(blas::Matrix::Identity(n + 1, 1));
    w.topRows(n) -= fit.c;
    w.bottomRows(n) += fit.c;
  }
  blas::Set out{basis_.front().like()};
  blas::combine(out, weights, basis_);
  return out.front();
}

Field inner_ca_gcr(const NearIdentity& matrix, const Field& b, const Effort& effort, int basis) {
  Field x = b.like();
  Field r = b;
  Mask live = Mask::first(b.size());
  Scalars target(b.size(), 0);
  for (int done = 0;; done += basis) {
    const int steps = std::min(basis, effort.max_iterations - done);
    const PowerStep step(matrix, r, steps);
    if (effort.count != nullptr) *effort.count += std::int64_t{steps} * live.size();
    Field solving = x.select(live);
    step.correct(solving, done > 0);
    if (done == 0)
      for (const int k : live) target[k] = target_of(effort, k, step.gram(k)(0, 0).real());
    const Mask going_on = Mask::first(live.size()).where([&](int i) { return step.norm2_after(i) > target[live[i]]; });
    if (!going_on || done + basis >= effort.max_iterations) return x;
    r = step.residual().select(going_on);
    live = picked(live, going_on);
  }
}

Field inner_gcr(const LinearOperator& matrix, const Field& b, const Effort& effort,
                const std::function<Field(const Field&)>& precondition) {
  Field x = b.like();
  Field r = b;
  blas::Set directions;
  blas::Set images{b};
  Mask live = Mask::first(b.size());
  for (int n = 1;; n++) {
    const Field& z = directions.emplace_back(precondition(r));
    matrix.apply(images.emplace_back(z.like()), z);
    if (effort.count != nullptr) *effort.count += live.size();
    blas::Matrices c;
    Mask going_on;
    for (const blas::Matrix& gram : blas::hermitian_dot_block(images, images)) {
      const int i = static_cast<int>(c.size());
      const LeastResidual best = least_residual(gram, rounding_in(b.format()));
      if (n < effort.max_iterations && best.norm2 > target_of(effort, live[i], gram(0, 0).real())) going_on.add(i);
      c.push_back(best.c);
    }
    blas::Set solved{x.select(live)};
    if (going_on.size() < live.size()) blas::combine(solved, c, directions, Mask::first(live.size()).without(going_on));
    if (!going_on) return x;

    for (blas::Matrix& weights : c) weights *= -1;
    blas::Set next{z.like()};
    blas::caxpyz_block(next, c, blas::Set(images.begin() + 1, images.end()), {images.front()}, going_on);
    r = next.front().select(going_on);
    for (blas::Set* set : {&directions, &images})
      for (Field& field : *set) field = field.select(going_on);
    live = picked(live, going_on);
  }
}

} // namespace quiver
