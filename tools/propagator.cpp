#include "propagator.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "multigrid_solver.hpp"
#include "runtime/context.hpp"
#include "solvers/dirac_solve.hpp"

#include <cmath>

namespace quiver::program {
namespace {

// CG takes the normal error rather than the normal equations, whose residual says little about that of M.
template <Method method> PreparedSolver by_krylov(const Quarks& quarks, const SolverRequest& /*request*/) {
  const Action& action = *quarks.action;
  const Route route = needs_hermitian(method) && !action.reduced_is_hermitian() ? Route::normal_error : Route::direct;
  return {[&action, route](Field& x, const Field& b, SolverSettings settings) {
    settings.method = method;
    return solve_dirac(action, x, b, {.even_odd = EvenOdd{}, .route = route}, settings);
  }};
}

const SolverEntry& entry_for(const std::string& name) {
  const auto solver = std::ranges::find(solver_table(), name, &SolverEntry::name);
  require(solver != solver_table().end(), "there is no solver '{}'", name);
  return *solver;
}

Scalars roots(const Scalars& squares) {
  return squares.map([](double square) { return std::sqrt(square); });
}

} // namespace

const std::vector<SolverEntry>& solver_table() {
  static const std::vector<SolverEntry> table{
      {"cg", 10, by_krylov<Method::cg>},
      {"bicgstab", 10, by_krylov<Method::bicgstab>},
      {"block-cg", 10, by_krylov<Method::block_cg>},
      {std::string(multigrid_name), 20, prepare_multigrid},
  };
  return table;
}

Propagator::Propagator(const Quarks& quarks, const SolverRequest& request)
    : quarks_(quarks), request_(request), solver_(entry_for(request.name).prepare(quarks, request)) {}

// Four vectors of both parities here, and the solver's.
double Propagator::bytes_per_site(const std::string& solver, int components) {
  return (4 + entry_for(solver).vectors / 2.0) * components * 2 * sizeof(double);
}

// One pass is nearly always enough. If rounding or the even-odd reduction leaves too much, further ones solve for the
// correction, for as long as each at least halves the residual.
SolveReport Propagator::solve(Field& x, const Field& b, const Watcher& watch) const {
  constexpr double margin = 0.5;
  const Scalars size = roots(blas::norm2(b));
  SolveReport report{std::vector<Ending>(b.size(), {.true_residual = 1})};
  Field r = b.like();
  Mask open = Mask::first(b.size());
  for (bool first = true; open; first = false) {
    const int done = report.iterations();
    double worst = 0;
    SolverSettings settings{.sloppy =
                                request_.sloppy.value_or(b.context().device.info().is_gpu ? Format::i16 : Format::f32)};
    settings.stop.max_iterations = request_.max_iterations - done;
    settings.stop.absolute = Scalars(open.size(), 0);
    for (int i = 0; i < open.size(); i++) {
      settings.stop.absolute[i] = margin * request_.tolerance * size[open[i]] * quarks_.residual_ratio;
      worst = std::max(worst, report.endings[open[i]].true_residual);
    }
    settings.on_iteration = [&](int iteration, double residual) { watch(done + iteration, worst * residual); };

    Field solution = x.select(open);
    Field step = first ? solution : solution.like();
    const SolveReport pass = solver_.inverse(step, first ? b : r.select(open), settings);
    if (!first) blas::axpy(solution, 1, step);
    quarks_.action->full(r, x, {open});
    const Scalars residuals = roots(blas::axpbyz_norm(r, 1, b, -1, r, open)) / size;

    Mask gaining;
    for (int i = 0; i < open.size(); i++) {
      Ending& ending = report.endings[open[i]];
      const double before = std::exchange(ending.true_residual, residuals[open[i]]);
      const Reason reason = pass.endings[i].reason;
      ending.iterations += pass.endings[i].iterations;
      ending.reason = ending.true_residual <= request_.tolerance ? Reason::converged
                      : reason == Reason::converged              ? Reason::stalled
                                                                 : reason;
      if (ending.reason == Reason::stalled && ending.true_residual < before / 2) gaining.add(open[i]);
    }
    open = report.iterations() < request_.max_iterations ? gaining : Mask{};
  }
  return report;
}

} // namespace quiver::program
