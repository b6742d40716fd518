#include "interface/solver_settings.hpp"

#include "interface/action.hpp"
#include "interface/translate.hpp"
#include "solvers/preconditioner.hpp"

namespace quiver::api {
namespace {

double tolerance(double value, const char* member) {
  require(required(value, member) >= 0, "{} is {}; it cannot be negative", member, value);
  return value;
}

// With the tolerances that `l2` and `heavy_quark` give, if their tests are asked for.
Stop stop_of(const QudaInvertParam& param, const std::function<Scalars()>& l2,
             const std::function<Scalars()>& heavy_quark) {
  const int tests = required(param.residual_type, "residual_type");
  require(tests > 0 && tests < 2 * QUDA_HEAVY_QUARK_RESIDUAL,
          "residual_type is {}; it must be a sum of QUDA_L2_RELATIVE_RESIDUAL, QUDA_L2_ABSOLUTE_RESIDUAL and "
          "QUDA_HEAVY_QUARK_RESIDUAL",
          tests);
  require(required(param.maxiter, "maxiter") >= 0, "maxiter is {}; it cannot be negative", param.maxiter);
  Stop stop{.max_iterations = param.maxiter};
  if ((tests & QUDA_L2_RELATIVE_RESIDUAL) != 0) stop.relative = l2();
  if ((tests & QUDA_L2_ABSOLUTE_RESIDUAL) != 0) stop.absolute = l2();
  if ((tests & QUDA_HEAVY_QUARK_RESIDUAL) != 0) stop.heavy_quark = heavy_quark();
  if (param.heavy_quark_check > 0) stop.heavy_quark_interval = param.heavy_quark_check;
  return stop;
}

void refuse_unsupported(const QudaInvertParam& param) {
  const auto require_off = [](double value, const char* member) {
    require(value == 0, "{} is {}, which is not supported; leave it at 0", member, value);
  };
  require_off(param.make_resident_solution, "make_resident_solution");
  require_off(param.use_resident_solution, "use_resident_solution");
  require_off(param.distance_pc_alpha0, "distance_pc_alpha0");
}

Method method_of(QudaInverterType type, const char* member) {
  return choose<Method>(type, member,
                        {{QUDA_CG_INVERTER, Method::cg},
                         {QUDA_PCG_INVERTER, Method::pcg},
                         {QUDA_CGNE_INVERTER, Method::cgne},
                         {QUDA_CGNR_INVERTER, Method::cgnr},
                         {QUDA_CA_CG_INVERTER, Method::ca_cg},
                         {QUDA_CA_CGNE_INVERTER, Method::ca_cgne},
                         {QUDA_CA_CGNR_INVERTER, Method::ca_cgnr},
                         {QUDA_BICGSTAB_INVERTER, Method::bicgstab},
                         {QUDA_BICGSTABL_INVERTER, Method::bicgstab_l},
                         {QUDA_GCR_INVERTER, Method::gcr},
                         {QUDA_CA_GCR_INVERTER, Method::ca_gcr},
                         {QUDA_MR_INVERTER, Method::mr}});
}

constexpr int longest_restart = 512;
constexpr int longest_polynomial = 16;

bool is_s_step(Method m) {
  return m == Method::ca_cg || m == Method::ca_cgne || m == Method::ca_cgnr || m == Method::ca_gcr;
}

// 0 for a method that has no use for gcrNkrylov.
int largest_krylov_size(Method m) {
  return m == Method::gcr ? longest_restart : m == Method::bicgstab_l || is_s_step(m) ? longest_polynomial : 0;
}

Basis basis_of(QudaCABasis type, double lower, double upper, const std::string& suffix) {
  if (!choose<bool>(type, "ca_basis" + suffix, {{QUDA_POWER_BASIS, false}, {QUDA_CHEBYSHEV_BASIS, true}})) return {};
  const Basis basis{true, required(lower, "ca_lambda_min" + suffix), required(upper, "ca_lambda_max" + suffix)};
  require(upper < 0 || lower < upper,
          "ca_lambda_min{0} is {1} and ca_lambda_max{0} is {2}; the second must be larger, or negative to have it "
          "estimated",
          suffix, lower, upper);
  return basis;
}

double relaxation_of(const QudaInvertParam& param) {
  require(required(param.omega, "omega") > 0 && param.omega < 2, "omega is {}; MR needs it between 0 and 2",
          param.omega);
  return param.omega;
}

bool is_hermitian(const QudaInvertParam& param, const Problem& problem) {
  return problem.route != Route::direct || (problem.even_odd && is_staggered(param)) ||
         family_of(param) == Family::laplace;
}

Format sloppy_format(const QudaInvertParam& param, QudaPrecision precision, const char* member) {
  return std::min(device_format(param.cuda_prec, "cuda_prec"), device_format(precision, member));
}

bool has_inner_solver(const QudaInvertParam& param) {
  return (param.inv_type == QUDA_GCR_INVERTER || param.inv_type == QUDA_PCG_INVERTER) &&
         is_set(param.inv_type_precondition) && param.inv_type_precondition != QUDA_MG_INVERTER;
}

int schwarz_sweeps(const QudaInvertParam& param) {
  if (!is_set(param.schwarz_type)) return 0;
  require(param.schwarz_type == QUDA_ADDITIVE_SCHWARZ,
          "schwarz_type is {}, which is not supported; choose QUDA_ADDITIVE_SCHWARZ", name_of(param.schwarz_type));
  require(required(param.precondition_cycle, "precondition_cycle") > 0, "precondition_cycle is {}; it must be positive",
          param.precondition_cycle);
  return param.precondition_cycle;
}

std::shared_ptr<Preconditioner> inner_solver(const QudaInvertParam& param, const Problem& problem) {
  const int iterations = required(param.maxiter_precondition, "maxiter_precondition");
  require(iterations > 0, "maxiter_precondition is {}; it must be positive", iterations);
  SolverSettings inner{
      .method = method_of(param.inv_type_precondition, "inv_type_precondition"),
      .stop = {.relative = tolerance(param.tol_precondition, "tol_precondition"), .max_iterations = iterations},
      .sloppy = sloppy_format(param, param.cuda_prec_precondition, "cuda_prec_precondition"),
      .krylov_size = std::min(iterations, longest_polynomial)};
  require(param.tol_precondition < 1, "tol_precondition is {}; it must be below 1", param.tol_precondition);
  // CG is a common choice under a direct solve, where only its normal form can work.
  if (!is_hermitian(param, problem) && needs_hermitian(inner.method))
    inner.method = inner.method == Method::ca_cg ? Method::ca_cgnr : Method::cgnr;
  if (inner.method == Method::bicgstab_l) inner.krylov_size = 2;
  if (inner.method == Method::mr) inner.relaxation = relaxation_of(param);
  if (is_s_step(inner.method))
    inner.basis = basis_of(param.ca_basis_precondition, param.ca_lambda_min_precondition,
                           param.ca_lambda_max_precondition, "_precondition");
  return std::make_shared<InnerSolve>(inner, schwarz_sweeps(param));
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
      .method = method_of(param.inv_type, "inv_type"),
      .stop = stop_of(
          param, [&] { return tolerance(param.tol, "tol"); }, [&] { return tolerance(param.tol_hq, "tol_hq"); }),
      .sloppy = sloppy_format(param, param.cuda_prec_sloppy, "cuda_prec_sloppy"),
      .reliable_delta = tolerance(param.reliable_delta, "reliable_delta")};
  if (needs_hermitian(settings.method) && !is_hermitian(param, problem))
    fail("{} needs a Hermitian operator, and {} does not give one; choose a NORMOP solve, or QUDA_BICGSTAB_INVERTER",
         name_of(param.inv_type), name_of(param.solve_type));
  if (const int most = largest_krylov_size(settings.method); most > 0) {
    settings.krylov_size = required(param.gcrNkrylov, "gcrNkrylov");
    require(param.gcrNkrylov > 0 && param.gcrNkrylov <= most, "gcrNkrylov is {}; for {} it must be from 1 to {}",
            param.gcrNkrylov, name_of(param.inv_type), most);
  }
  if (is_s_step(settings.method))
    settings.basis = basis_of(param.ca_basis, param.ca_lambda_min, param.ca_lambda_max, "");
  if (settings.method == Method::mr) settings.relaxation = relaxation_of(param);
  if (has_inner_solver(param)) settings.preconditioner = inner_solver(param, problem);
  if (log.shows(Verbosity::verbose))
    settings.on_iteration = [&log, method = name_of(settings.method)](int iteration, double residual) {
      log.print(Verbosity::verbose, fmt::format("{}: {} iterations, |r|/|b| = {:e}", method, iteration, residual));
    };
  return settings;
}

ShiftSettings shift_settings(const QudaInvertParam& param) {
  refuse_unsupported(param);
  require(param.eig_param == nullptr, "eig_param is set, but a multi-shift solve cannot be deflated; leave it null");
  const auto each = [&](const double* values, const char* member) {
    Scalars tolerances(param.num_offset, 0);
    for (int i = 0; i < param.num_offset; i++)
      tolerances[i] = tolerance(values[i], fmt::format("{}[{}]", member, i).c_str());
    return tolerances;
  };
  return {.stop = stop_of(
              param, [&] { return each(param.tol_offset, "tol_offset"); },
              [&] { return each(param.tol_hq_offset, "tol_hq_offset"); }),
          .sloppy = sloppy_format(param, param.cuda_prec_sloppy, "cuda_prec_sloppy"),
          .polishing = sloppy_format(param, param.cuda_prec_refinement_sloppy, "cuda_prec_refinement_sloppy"),
          .reliable_delta = tolerance(param.reliable_delta_refinement, "reliable_delta_refinement")};
}

Guess guess_of(const QudaInvertParam& param) {
  if (param.chrono_use_resident != 0) return Guess::zero; // the history replaces the caller's guess
  return choose<Guess>(param.use_init_guess, "use_init_guess",
                       {{QUDA_USE_INIT_GUESS_NO, Guess::zero}, {QUDA_USE_INIT_GUESS_YES, Guess::given}});
}

void require_solver_agreement(const Communicator& comm, const QudaInvertParam& p, int sources) {
  if (comm.size() == 1) return;
  std::string words = fmt::format("num_src={} residual_type={} has_eig_param={} ", sources,
                                  static_cast<int>(p.residual_type), p.eig_param != nullptr) +
                      QUIVER_MEMBER_WORD(p, inv_type) + QUIVER_MEMBER_WORD(p, solve_type) + QUIVER_MEMBER_WORD(p, tol) +
                      QUIVER_MEMBER_WORD(p, maxiter) + QUIVER_MEMBER_WORD(p, reliable_delta) +
                      QUIVER_MEMBER_WORD(p, cuda_prec_sloppy) + QUIVER_MEMBER_WORD(p, use_init_guess) +
                      QUIVER_MEMBER_WORD(p, compute_action) + QUIVER_MEMBER_WORD(p, solver_normalization) +
                      QUIVER_MEMBER_WORD(p, gcrNkrylov) + QUIVER_MEMBER_WORD(p, omega) +
                      QUIVER_MEMBER_WORD(p, ca_basis) + QUIVER_MEMBER_WORD(p, ca_lambda_min) +
                      QUIVER_MEMBER_WORD(p, ca_lambda_max) + QUIVER_MEMBER_WORD(p, inv_type_precondition) +
                      QUIVER_MEMBER_WORD(p, chrono_use_resident) + QUIVER_MEMBER_WORD(p, chrono_make_resident);
  if ((p.residual_type & QUDA_HEAVY_QUARK_RESIDUAL) != 0)
    words += QUIVER_MEMBER_WORD(p, tol_hq) + QUIVER_MEMBER_WORD(p, heavy_quark_check);
  if (has_inner_solver(p))
    words += QUIVER_MEMBER_WORD(p, tol_precondition) + QUIVER_MEMBER_WORD(p, maxiter_precondition) +
             QUIVER_MEMBER_WORD(p, cuda_prec_precondition) + QUIVER_MEMBER_WORD(p, schwarz_type) +
             QUIVER_MEMBER_WORD(p, precondition_cycle) + QUIVER_MEMBER_WORD(p, ca_basis_precondition) +
             QUIVER_MEMBER_WORD(p, ca_lambda_min_precondition) + QUIVER_MEMBER_WORD(p, ca_lambda_max_precondition);
  if (p.chrono_use_resident != 0 || p.chrono_make_resident != 0)
    words += QUIVER_MEMBER_WORD(p, chrono_index) + QUIVER_MEMBER_WORD(p, chrono_max_dim) +
             QUIVER_MEMBER_WORD(p, chrono_replace_last) + QUIVER_MEMBER_WORD(p, chrono_precision);
  comm.require_agreement("the solver", words);
}

} // namespace quiver::api
