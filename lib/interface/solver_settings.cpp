#include "interface/solver_settings.hpp"

#include "interface/action.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

double tolerance(double value, const char* member) {
  require(required(value, member) >= 0, "{} is {}; it cannot be negative", member, value);
  return value;
}

Stop stop_of(const QudaInvertParam& param) {
  const int tests = required(param.residual_type, "residual_type");
  require(tests > 0 && tests < 2 * QUDA_HEAVY_QUARK_RESIDUAL,
          "residual_type is {}; it must be a sum of QUDA_L2_RELATIVE_RESIDUAL, QUDA_L2_ABSOLUTE_RESIDUAL and "
          "QUDA_HEAVY_QUARK_RESIDUAL",
          tests);
  require(required(param.maxiter, "maxiter") >= 0, "maxiter is {}; it cannot be negative", param.maxiter);
  Stop stop{.max_iterations = param.maxiter};
  if ((tests & QUDA_L2_RELATIVE_RESIDUAL) != 0) stop.relative = tolerance(param.tol, "tol");
  if ((tests & QUDA_L2_ABSOLUTE_RESIDUAL) != 0) stop.absolute = tolerance(param.tol, "tol");
  if ((tests & QUDA_HEAVY_QUARK_RESIDUAL) != 0) stop.heavy_quark = tolerance(param.tol_hq, "tol_hq");
  if (param.heavy_quark_check > 0) stop.heavy_quark_interval = param.heavy_quark_check;
  return stop;
}

void refuse_unsupported(const QudaInvertParam& param) {
  const auto require_off = [](double value, const char* member) {
    require(value == 0, "{} is {}, which is not supported; leave it at 0", member, value);
  };
  require_off(param.make_resident_solution, "make_resident_solution");
  require_off(param.use_resident_solution, "use_resident_solution");
  require_off(param.chrono_make_resident, "chrono_make_resident");
  require_off(param.chrono_use_resident, "chrono_use_resident");
  require_off(param.distance_pc_alpha0, "distance_pc_alpha0");
  require(param.inv_type_precondition != QUDA_MG_INVERTER,
          "inv_type_precondition is QUDA_MG_INVERTER, which is not supported; leave it unset");
}

} // namespace

Problem problem_of(const QudaInvertParam& param) {
  const Equation equation = equation_of(param);
  const auto [route, reduced] = choose<std::pair<Route, bool>>(param.solve_type, "solve_type",
                                                               {{QUDA_DIRECT_SOLVE, {Route::direct, false}},
                                                                {QUDA_DIRECT_PC_SOLVE, {Route::direct, true}},
                                                                {QUDA_NORMOP_SOLVE, {Route::normal, false}},
                                                                {QUDA_NORMOP_PC_SOLVE, {Route::normal, true}},
                                                                {QUDA_NORMERR_SOLVE, {Route::normal_error, false}},
                                                                {QUDA_NORMERR_PC_SOLVE, {Route::normal_error, true}}});
  const auto require_pair = [&](bool fits, const char* advice) {
    if (!fits)
      fail("solution_type {} does not go with solve_type {}; {}", name_of(param.solution_type),
           name_of(param.solve_type), advice);
  };
  require_pair(reduced || !equation.one_parity, "vectors of one parity need a PC solve");
  require_pair(!reduced || equation.one_parity || !equation.squared, "choose QUDA_NORMOP_SOLVE or QUDA_DIRECT_SOLVE");
  require_pair(!equation.squared || route != Route::normal_error, "choose a NORMOP or DIRECT solve");
  require_pair(!equation.squared || route != Route::direct || guess_of(param) == Guess::zero,
               "its two passes take no initial guess, so choose a NORMOP solve or turn use_init_guess off");
  if (reduced && (equation.squared || route != Route::direct)) require_square_exists(param);
  return {.even_odd = reduced ? std::optional(even_odd_form(param)) : std::nullopt,
          .route = route,
          .squared = equation.squared,
          .dagger = equation.one_parity ? dagger_of(param) : Dagger::no};
}

Dagger action_adjoint(const QudaInvertParam& param) {
  return equation_of(param).one_parity ? Dagger::no : dagger_of(param);
}

SolverSettings solver_settings(const QudaInvertParam& param, const Problem& problem, const Log& log) {
  refuse_unsupported(param);
  SolverSettings settings{
      .method = choose<Method>(param.inv_type, "inv_type",
                               {{QUDA_CG_INVERTER, Method::cg}, {QUDA_BICGSTAB_INVERTER, Method::bicgstab}}),
      .stop = stop_of(param),
      .sloppy = std::min(device_format(param.cuda_prec, "cuda_prec"),
                         device_format(param.cuda_prec_sloppy, "cuda_prec_sloppy")),
      .reliable_delta = tolerance(param.reliable_delta, "reliable_delta")};
  const bool hermitian = problem.route != Route::direct || (problem.even_odd && is_staggered(param));
  if (settings.method == Method::cg && !hermitian)
    fail("{} needs a Hermitian operator, and {} does not give one; choose a NORMOP solve, or QUDA_BICGSTAB_INVERTER",
         name_of(param.inv_type), name_of(param.solve_type));
  if (log.shows(Verbosity::verbose))
    settings.on_iteration = [&log, method = name_of(settings.method)](int iteration, double residual) {
      log.print(Verbosity::verbose, fmt::format("{}: {} iterations, |r|/|b| = {:e}", method, iteration, residual));
    };
  return settings;
}

Guess guess_of(const QudaInvertParam& param) {
  return choose<Guess>(param.use_init_guess, "use_init_guess",
                       {{QUDA_USE_INIT_GUESS_NO, Guess::zero}, {QUDA_USE_INIT_GUESS_YES, Guess::given}});
}

void require_solver_agreement(const Communicator& comm, const QudaInvertParam& p, int sources) {
  if (comm.size() == 1) return;
  comm.require_agreement("the solver",
                         fmt::format("num_src={} residual_type={} ", sources, static_cast<int>(p.residual_type)) +
                             QUIVER_MEMBER_WORD(p, inv_type) + QUIVER_MEMBER_WORD(p, solve_type) +
                             QUIVER_MEMBER_WORD(p, tol) + QUIVER_MEMBER_WORD(p, maxiter) +
                             QUIVER_MEMBER_WORD(p, reliable_delta) + QUIVER_MEMBER_WORD(p, cuda_prec_sloppy) +
                             QUIVER_MEMBER_WORD(p, use_init_guess) + QUIVER_MEMBER_WORD(p, compute_action) +
                             QUIVER_MEMBER_WORD(p, solver_normalization) +
                             ((p.residual_type & QUDA_HEAVY_QUARK_RESIDUAL) != 0
                                  ? QUIVER_MEMBER_WORD(p, tol_hq) + QUIVER_MEMBER_WORD(p, heavy_quark_check)
                                  : ""));
}

} // namespace quiver::api
