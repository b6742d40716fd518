// The solver calls: move the vectors in, solve, move the solutions out, and report.
#include "blas/blas.hpp"
#include "interface/action.hpp"
#include "interface/chrono.hpp"
#include "interface/deflation.hpp"
#include "interface/guard.hpp"
#include "interface/meter.hpp"
#include "interface/multi_source.hpp"
#include "interface/multigrid.hpp"
#include "interface/outcome.hpp"
#include "interface/solver_settings.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

void invert(Session& session, void* const* solution_array, void* const* source_array, int count,
            QudaInvertParam& param) {
  const Meter meter(session.context);
  require_solver_agreement(session.context.comm, param, count);
  const std::unique_ptr<DiracOperator> action = make_dirac_operator(session, as_solved(param), action_adjoint(param));
  const Equation equation = equation_of(param);
  const Problem problem = with_history(problem_of(param), session, param);
  SolverSettings settings = solver_settings(param, problem, session.context.log);
  settings.deflation = deflation_of(session, param, settings.method);
  const Guess guess = guess_of(param);
  const double normalisation = source_normalisation(param, equation);
  const auto solutions = pointers_of(solution_array, count, "solution");
  const auto sources = pointers_of(source_array, count, "source");
  const SpinorLayout from = input_layout(param);
  const SpinorLayout to = output_layout(param);

  Field b = new_vectors(*action, param, equation.one_parity ? 1 : 2, count);
  Field x = b.like();
  for (int k = 0; k < count; k++) {
    upload(b, k, sources[k], from, normalisation);
    if (guess == Guess::given) upload(x, k, solutions[k], to);
  }
  // Solves do not depend on the scale of b, so all that a source of norm 1 changes is the absolute test.
  if (param.solver_normalization == QUDA_SOURCE_NORMALIZATION)
    settings.stop.absolute = settings.stop.absolute * blas::norm2(b).map([](double n) { return std::sqrt(n); });

  const SolveReport report = solve_as_asked(session, param, *action, x, b, problem, settings, guess);

  session.confirm_links();
  param.iter = report.iterations();
  for (int k = 0; k < count; k++) {
    download(solutions[k], x, k, to);
    param.true_res[k] = report.endings[k].true_residual;
    param.true_res_hq[k] = report.endings[k].heavy_quark;
  }
  if (param.compute_action != 0) {
    const std::complex<double> bilinear = blas::dot(b[0], x[0])[0];
    param.action[0] = bilinear.real();
    param.action[1] = bilinear.imag();
  }
  last_outcome().endings = report.endings;
  meter.report(param);
}

} // namespace
} // namespace quiver::api

using namespace quiver::api;

void invertQuda(void* solution, void* source, QudaInvertParam* param) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) { invert(session, &solution, &source, 1, p); });
}

void invertMultiSrcQuda(void** solutions, void** sources, QudaInvertParam* param) {
  in_session(__func__, param,
             [&](Session& session, QudaInvertParam& p) { invert_in_parts(session, solutions, sources, p, invert); });
}
