#include "quarks/to_settings.hpp"

#include "runtime/context.hpp"
#include "solvers/preconditioner.hpp"

namespace quiver {
namespace {

// CG takes the normal error rather than the normal equations, whose residual says little about that of M.
Route route_of(const SolverSpec& spec, const OperatorTraits& traits) {
  const bool as_it_is = traits.hermitian || (spec.even_odd && traits.reduced_hermitian);
  return spec.route.value_or(needs_hermitian(spec.method) && !as_it_is ? Route::normal_error : Route::direct);
}

Format sloppy_of(const SolverSpec& spec, const Context& context) {
  const Format usual = context.device.info().is_gpu && !spec.multigrid ? Format::i16 : Format::f32;
  return std::min(spec.precision, spec.sloppy.value_or(usual));
}

Stop stop_of(const SolverSpec& spec, const Scalars& tolerance, const Scalars& heavy_quark) {
  return {.relative = spec.relative ? tolerance : 0,
          .absolute = spec.absolute ? tolerance : 0,
          .heavy_quark = heavy_quark,
          .max_iterations = spec.max_iterations,
          .heavy_quark_interval = spec.heavy_quark_interval};
}

std::shared_ptr<Preconditioner> inner_solver(const SolverSpec& spec, const InnerSpec& inner, bool hermitian) {
  SolverSettings settings{.method = inner.method,
                          .stop = {.relative = inner.tolerance, .max_iterations = inner.max_iterations},
                          .sloppy = std::min(spec.precision, inner.sloppy),
                          .krylov_size = std::min(inner.max_iterations, longest_polynomial),
                          .basis = inner.basis};
  // CG is a common choice under a direct solve, where only its normal form can work.
  if (!hermitian && needs_hermitian(inner.method))
    settings.method = inner.method == Method::ca_cg ? Method::ca_cgnr : Method::cgnr;
  if (inner.method == Method::bicgstab_l) settings.krylov_size = 2;
  if (inner.method == Method::mr) settings.relaxation = spec.omega;
  return std::make_shared<InnerSolve>(settings, inner.schwarz ? inner.schwarz_sweeps : 0);
}

} // namespace

bool iterates_on_hermitian(const SolverSpec& spec, const OperatorTraits& traits) {
  return route_of(spec, traits) != Route::direct || traits.hermitian || (spec.even_odd && traits.reduced_hermitian);
}

Problem problem_of(const SolverSpec& spec, const OperatorTraits& traits) {
  return {.even_odd = spec.even_odd,
          .route = route_of(spec, traits),
          .squared = spec.squared,
          .dagger = spec.dagger,
          .guess_from_history = spec.guess_from_history,
          .keep_in_history = spec.keep_in_history};
}

SolverSettings settings_of(const SolverSpec& spec, const OperatorTraits& traits, const Context& context) {
  SolverSettings settings{.method = spec.method,
                          .stop = stop_of(spec, spec.tolerance, spec.heavy_quark_tolerance),
                          .sloppy = sloppy_of(spec, context),
                          .reliable_delta = spec.reliable_delta,
                          .basis = spec.basis};
  if (spec.method == Method::gcr || spec.method == Method::bicgstab_l || is_s_step(spec.method))
    settings.krylov_size = spec.krylov_size;
  settings.recycled = spec.recycled;
  if (spec.method == Method::mr) settings.relaxation = spec.omega;
  if (spec.inner) settings.preconditioner = inner_solver(spec, *spec.inner, iterates_on_hermitian(spec, traits));
  return settings;
}

ShiftSettings shift_settings_of(const SolverSpec& spec, const Context& context) {
  return {.stop = stop_of(spec, scalars_of(spec.shift_tolerances), scalars_of(spec.shift_heavy_quark_tolerances)),
          .sloppy = sloppy_of(spec, context),
          .polishing = std::min(spec.precision, spec.polishing),
          .reliable_delta = spec.reliable_delta};
}

Scalars scalars_of(const std::vector<double>& values) {
  Scalars scalars(std::max(static_cast<int>(values.size()), 1), 0);
  for (int k = 0; const double value : values) scalars[k++] = value;
  return scalars;
}

} // namespace quiver
