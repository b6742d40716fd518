#include "interface/to_solver.hpp"

#include "interface/member_names.hpp"
#include "interface/normalisation.hpp"
#include "interface/to_eigenproblem.hpp"
#include "interface/translate.hpp"
#include "quarks/to_settings.hpp"

namespace quiver::api {
namespace {

bool tests_heavy_quark(const QudaInvertParam& param) { return (param.residual_type & QUDA_HEAVY_QUARK_RESIDUAL) != 0; }

// What plain and shifted solves share.
SolverSpec common_spec(const QudaInvertParam& param) {
  const int tests = required(param.residual_type, "residual_type");
  require(tests > 0 && tests < 2 * QUDA_HEAVY_QUARK_RESIDUAL,
          "residual_type is {}; it must be a sum of QUDA_L2_RELATIVE_RESIDUAL, QUDA_L2_ABSOLUTE_RESIDUAL and "
          "QUDA_HEAVY_QUARK_RESIDUAL",
          tests);
  const Equation equation = equation_of(param);
  SolverSpec spec{.bound = Bound::iterated_system,
                  .parities = equation.one_parity ? 1 : 2,
                  .precision = device_format(param.cuda_prec, "cuda_prec"),
                  .squared = equation.squared,
                  .relative = (tests & QUDA_L2_RELATIVE_RESIDUAL) != 0,
                  .absolute = (tests & QUDA_L2_ABSOLUTE_RESIDUAL) != 0,
                  .unit_source = param.solver_normalization == QUDA_SOURCE_NORMALIZATION,
                  .max_iterations = param.maxiter,
                  .sloppy = device_format(param.cuda_prec_sloppy, "cuda_prec_sloppy")};
  if (tests_heavy_quark(param) && param.heavy_quark_check > 0) spec.heavy_quark_interval = param.heavy_quark_check;
  return spec;
}

void take_equation(SolverSpec& spec, const QudaInvertParam& param) {
  const bool one_parity = spec.parities == 1;
  const auto [route, reduced] = choose<std::pair<Route, bool>>(param.solve_type, "solve_type",
                                                               {{QUDA_DIRECT_SOLVE, {Route::direct, false}},
                                                                {QUDA_DIRECT_PC_SOLVE, {Route::direct, true}},
                                                                {QUDA_NORMOP_SOLVE, {Route::normal, false}},
                                                                {QUDA_NORMOP_PC_SOLVE, {Route::normal, true}},
                                                                {QUDA_NORMERR_SOLVE, {Route::normal_error, false}},
                                                                {QUDA_NORMERR_PC_SOLVE, {Route::normal_error, true}}});
  if (param.chrono_use_resident == 0) // or the history replaces the caller's guess
    spec.guess = choose<Guess>(param.use_init_guess, "use_init_guess",
                               {{QUDA_USE_INIT_GUESS_NO, Guess::zero}, {QUDA_USE_INIT_GUESS_YES, Guess::given}});
  const auto require_pair = [&](bool fits, const char* advice) {
    if (!fits)
      fail("solution_type {} does not go with solve_type {}; {}", name_of(param.solution_type),
           name_of(param.solve_type), advice);
  };
  require_pair(reduced || !one_parity, "vectors of one parity need a PC solve");
  require_pair(!reduced || one_parity || !spec.squared, "choose QUDA_NORMOP_SOLVE or QUDA_DIRECT_SOLVE");
  require_pair(!spec.squared || route != Route::normal_error, "choose a NORMOP or DIRECT solve");
  require_pair(!spec.squared || route != Route::direct || spec.guess == Guess::zero,
               "its two passes take no initial guess, so choose a NORMOP solve or turn use_init_guess off");
  if (reduced && (spec.squared || route != Route::direct)) require_square_exists(param);
  spec.even_odd = reduced ? std::optional(even_odd_form(param)) : std::nullopt;
  spec.route = route;
}

// For vectors of both parities the operator takes the dagger, so that the equation is reduced as any other. The
// even-odd operators of tm_rho and of the symmetric Hasenbusch twist are not the reductions of their M, so a solve that
// reduces M x = b takes the parameters for which they are.
void take_operator(OperatorSpec& quarks, SolverSpec& spec, const QudaInvertParam& param) {
  (spec.parities == 1 ? spec.dagger : quarks.dagger) = dagger_of(param);
  if (spec.parities == 1 || !spec.even_odd) return;
  quarks.tm_rho = 0;
  if (quarks.kind == QuarkKind::hasenbusch_twist && quarks.form.symmetric) quarks.mu /= 2;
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
                         {QUDA_GMRESDR_INVERTER, Method::gcr},
                         {QUDA_GMRESDR_PROJ_INVERTER, Method::gcr},
                         {QUDA_FGMRESDR_INVERTER, Method::gcr},
                         {QUDA_EIGCG_INVERTER, Method::cg},
                         {QUDA_INC_EIGCG_INVERTER, Method::cg},
                         {QUDA_CA_GCR_INVERTER, Method::ca_gcr},
                         {QUDA_MR_INVERTER, Method::mr}});
}

Basis basis_of(Method method, QudaCABasis type, double lower, double upper, const char* member) {
  if (!is_s_step(method) || !choose<bool>(type, member, {{QUDA_POWER_BASIS, false}, {QUDA_CHEBYSHEV_BASIS, true}}))
    return {};
  return {true, lower, upper};
}

InnerSpec inner_spec(const QudaInvertParam& p) {
  require(!is_set(p.schwarz_type) || p.schwarz_type == QUDA_ADDITIVE_SCHWARZ,
          "schwarz_type is {}, which is not supported; choose QUDA_ADDITIVE_SCHWARZ", name_of(p.schwarz_type));
  const Method method = method_of(p.inv_type_precondition, "inv_type_precondition");
  return {method,
          p.tol_precondition,
          p.maxiter_precondition,
          device_format(p.cuda_prec_precondition, "cuda_prec_precondition"),
          basis_of(method, p.ca_basis_precondition, p.ca_lambda_min_precondition, p.ca_lambda_max_precondition,
                   "ca_basis_precondition"),
          is_set(p.schwarz_type),
          p.precondition_cycle};
}

void take_multigrid(SolverSpec& spec, const OperatorSpec& quarks, const QudaInvertParam& param) {
  require(spec.method == Method::gcr, "inv_type is {}, but multigrid needs QUDA_GCR_INVERTER", name_of(param.inv_type));
  require(spec.route == Route::direct && !spec.squared,
          "solve_type is {} and solution_type {}, but multigrid needs a DIRECT or DIRECT_PC solve and a MAT or MATPC "
          "solution",
          name_of(param.solve_type), name_of(param.solution_type));
  require_coarsenable(param, quarks);
  spec.multigrid.emplace();
}

void take_method(SolverSpec& spec, const OperatorSpec& quarks, const QudaInvertParam& param) {
  spec.method = method_of(param.inv_type, "inv_type");
  if (needs_hermitian(spec.method) && !iterates_on_hermitian(spec, traits_of(quarks)))
    fail("{} needs a Hermitian operator, and {} does not give one; choose a NORMOP solve, or QUDA_BICGSTAB_INVERTER",
         name_of(param.inv_type), name_of(param.solve_type));
  spec.reliable_delta = param.reliable_delta;
  spec.krylov_size = param.gcrNkrylov;
  if (spec.method == Method::gcr && param.inv_type != QUDA_GCR_INVERTER) {
    require(param.n_ev >= 1 && param.n_ev < param.max_search_dim && param.max_search_dim <= longest_restart,
            "n_ev is {} and max_search_dim is {}; {} needs 1 <= n_ev < max_search_dim <= {}", text_of(param.n_ev),
            text_of(param.max_search_dim), name_of(param.inv_type), longest_restart);
    spec.krylov_size = param.max_search_dim;
    spec.recycled = param.n_ev;
  }
  spec.basis = basis_of(spec.method, param.ca_basis, param.ca_lambda_min, param.ca_lambda_max, "ca_basis");
  spec.omega = param.omega;
  if (param.inv_type == QUDA_EIGCG_INVERTER || param.inv_type == QUDA_INC_EIGCG_INVERTER) {
    require(!spec.squared || spec.route != Route::direct, "{} takes a squared equation only with a NORMOP solve",
            name_of(param.inv_type));
    spec.two_level = {two_level::Kind::modes};
    spec.automatic = true;
    spec.sources = param.deflation_op != nullptr ? param.deflation_grid : 0;
  }
  if (param.inv_type_precondition == QUDA_MG_INVERTER)
    take_multigrid(spec, quarks, param);
  else if ((spec.method == Method::gcr || spec.method == Method::pcg) && is_set(param.inv_type_precondition))
    spec.inner = inner_spec(param);
}

void take_history(SolverSpec& spec, const QudaInvertParam& param) {
  if (param.chrono_use_resident == 0 && param.chrono_make_resident == 0) return;
  if (spec.route == Route::normal_error)
    fail("chrono_use_resident and chrono_make_resident do not go with solve_type {}; choose a DIRECT or NORMOP solve",
         name_of(param.solve_type));
  require(param.chrono_index >= 0, "chrono_index is {}; it cannot be negative", param.chrono_index);
  spec.guess_from_history = param.chrono_use_resident != 0;
  if (param.chrono_make_resident != 0)
    spec.keep_in_history = {.most = param.chrono_max_dim,
                            .format = device_format(param.chrono_precision, "chrono_precision"),
                            .replace_newest = param.chrono_replace_last != 0};
}

void take_deflation(SolverSpec& spec, const QudaInvertParam& param, bool has_space) {
  const auto* const eig = static_cast<const QudaEigParam*>(param.eig_param);
  if (eig == nullptr || eig->n_ev_deflate == 0) return;
  require(needs_hermitian(spec.method),
          "eig_param is set, but {} cannot be deflated; choose QUDA_CG_INVERTER, or leave eig_param null",
          name_of(param.inv_type));
  spec.deflation = deflation_spec(*eig, eigen_format(param.cuda_prec_eigensolver), param.tol_restart, has_space);
}

// The weights serve to make distant time slices accurate, which a test of each slice does at any rate of decay.
void take_distance(SolverSpec& spec, const QudaInvertParam& param) {
  if (required(param.distance_pc_alpha0, "distance_pc_alpha0") == 0) return;
  require(
      param.solution_type == QUDA_MAT_SOLUTION && spec.precision == Format::f64 &&
          param.residual_type == QUDA_L2_RELATIVE_RESIDUAL && !spec.guess_from_history && !spec.keep_in_history,
      "distance_pc_alpha0 is {}, which needs QUDA_MAT_SOLUTION, a double cuda_prec, QUDA_L2_RELATIVE_RESIDUAL alone "
      "and no chronological guess",
      param.distance_pc_alpha0);
  spec.bound = Bound::whole_equation;
}

void require_shiftable(const QudaInvertParam& param) {
  const auto is = [&](QudaSolutionType solution, QudaSolveType solve) {
    return param.solution_type == solution && param.solve_type == solve;
  };
  const bool staggered = is_staggered(param);
  const bool fits = staggered ? is(QUDA_MATPC_SOLUTION, QUDA_DIRECT_PC_SOLVE)
                              : is(QUDA_MATPCDAG_MATPC_SOLUTION, QUDA_NORMOP_PC_SOLVE) ||
                                    is(QUDA_MATDAG_MAT_SOLUTION, QUDA_NORMOP_SOLVE);
  if (!fits)
    fail("solution_type {} with solve_type {} cannot be shifted; choose {}", text_of(param.solution_type),
         text_of(param.solve_type),
         staggered ? "QUDA_MATPC_SOLUTION with QUDA_DIRECT_PC_SOLVE"
                   : "QUDA_MATPCDAG_MATPC_SOLUTION with QUDA_NORMOP_PC_SOLVE, or QUDA_MATDAG_MAT_SOLUTION with "
                     "QUDA_NORMOP_SOLVE");
  require(param.num_offset >= 1 && param.num_offset <= QUDA_MAX_MULTI_SHIFT,
          "num_offset is {}; it must be from 1 to {}", param.num_offset, QUDA_MAX_MULTI_SHIFT);
  require(param.eig_param == nullptr, "eig_param is set, but a multi-shift solve cannot be deflated; leave it null");
  require(param.distance_pc_alpha0 == 0, "distance_pc_alpha0 is {}, but a multi-shift solve needs 0",
          param.distance_pc_alpha0);
}

std::vector<double> for_each_shift(const QudaInvertParam& param, const double* values, const char* member) {
  std::vector<double> all(param.num_offset);
  for (int i = 0; i < param.num_offset; i++) all[i] = required(values[i], fmt::format("{}[{}]", member, i));
  return all;
}

} // namespace

SolveSpecs solve_specs(const QudaInvertParam& param, OperatorSpec quarks, bool has_space) {
  SolverSpec spec = common_spec(param);
  spec.tolerance = param.tol;
  if (tests_heavy_quark(param)) spec.heavy_quark_tolerance = param.tol_hq;
  take_equation(spec, param);
  take_operator(quarks, spec, param);
  take_method(spec, quarks, param);
  take_history(spec, param);
  take_distance(spec, param);
  take_deflation(spec, param, has_space);
  require_set(members_of(spec));
  return {std::move(quarks), std::move(spec), source_normalisation(param, equation_of(param))};
}

SolveSpecs shifted_specs(QudaInvertParam param, OperatorSpec quarks) {
  require_shiftable(param);
  SolverSpec spec = common_spec(param);
  spec.even_odd = spec.parities == 1 ? std::optional(even_odd_form(param)) : std::nullopt;
  spec.route = spec.squared ? Route::normal : Route::direct;
  spec.shifts = for_each_shift(param, param.offset, "offset");
  if (spec.relative || spec.absolute) spec.shift_tolerances = for_each_shift(param, param.tol_offset, "tol_offset");
  if (tests_heavy_quark(param))
    spec.shift_heavy_quark_tolerances = for_each_shift(param, param.tol_hq_offset, "tol_hq_offset");
  spec.polishing = device_format(param.cuda_prec_refinement_sloppy, "cuda_prec_refinement_sloppy");
  spec.reliable_delta = required(param.reliable_delta_refinement, "reliable_delta_refinement");
  require(spec.reliable_delta >= 0, "reliable_delta_refinement is {}; it must be 0 or more", spec.reliable_delta);
  require_set(members_of(spec));

  if (is_staggered(param)) param.mass = std::sqrt(std::max(spec.shifts[0], 0.0) / 4);
  const double scale = source_normalisation(param, equation_of(param));
  if (is_staggered(param)) {
    make_least_shift_the_mass(quarks, spec);
  } else {
    spec.dagger = dagger_of(param);
    for (double& shift : spec.shifts) shift *= scale;
  }
  return {std::move(quarks), std::move(spec), scale};
}

void require_coarsenable(const QudaInvertParam& param, const OperatorSpec& quarks) {
  if (!traits_of(quarks).coarsenable)
    fail("multigrid works for Wilson and clover quarks, their twisted singlets and the Laplacian, and dslash_type is "
         "{}{}",
         name_of(param.dslash_type), quarks.kind == QuarkKind::twisted_doublet ? " with a doublet" : "");
}

} // namespace quiver::api
