// The cycle. The inverse of a level's reduced matrix is the block of M^-1 X on its parity, so the coarse correction
// restricts X r from one parity, solves the whole coarse system, and prolongs onto that parity alone.
#include "multigrid/coarse_kernels.hpp"
#include "multigrid/hierarchy.hpp"

namespace quiver::mg {

Field Hierarchy::cycle(const Wilson& action, const Field& r, Parity parity) {
  return cycle(fine(action), 0, r, parity);
}

Field Hierarchy::cycle(const Level& on, std::size_t l, const Field& r, Parity parity) {
  Stage& stage = stages_[l];
  const std::optional<Field> first = stage.pre ? std::optional(stage.pre.apply(on, r, parity)) : std::nullopt;
  Field x = r.like();
  on.site_term(x, first ? on.residual(r, *first, parity) : r, parity, CloverPart::term);
  // The adjoint of a coarse operator is gamma_5 M gamma_5, as on the lattice.
  const auto turned = [&](const Field& v) { return on.is_adjoint() ? times_gamma5(stage.below.grid(), v) : v; };
  stage.transfer.prolong(x, turned(solve_below(l, turned(stage.transfer.restricted(x, parity)))), parity);
  if (first) blas::axpy(x, 1, *first);
  if (stage.post) blas::axpy(x, 1, stage.post.apply(on, on.residual(r, x, parity), parity));
  return x;
}

// M x = b on level l + 1, for whole vectors.
Field Hierarchy::solve_below(std::size_t l, const Field& b) {

  const CoarseLevel& below = stages_[l].below;
  const StageSettings& how = settings_.stages[l];
  Field x = below.divided(b);
  Field half = below.sites().half(x, kept);
  Field source = half;
  if (below.sites().parity_count() == 2) below.hop(source = half.like(), x.parity(opposite(kept)), kept, {1, &half});

  const Effort effort{how.tolerance, how.max_iterations};
  const auto one_cycle = [&](const Field& r) { return cycle(below, l + 1, r, kept); };
  if (l + 1 == stages_.size())
    blas::copy(half, solve_by_powers(below, source, kept, effort, how.basis));
  else
    blas::copy(half, how.krylov ? solve_with(below, source, kept, effort, one_cycle) : one_cycle(source));
  below.complete(x, kept, &x);
  return x;
}

} // namespace quiver::mg
