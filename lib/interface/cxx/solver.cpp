// The C++ API: operators, solvers and reports.
#include "dirac/wilson.hpp"
#include "multigrid/multigrid.hpp"

#include "interface/cxx/states.hpp"

#include <cmath>

namespace quiver::v1 {
namespace {

using detail::Access;
using detail::on_all_ranks;

const Communicator& ranks_of(const DiracOperator& action) { return action.lattice().context().comm; }

// Collective, so that all ranks refuse together.
void require_parameter(const Links& links, const char* name, double value, bool zero_is_valid = false) {
  Access::state(links)->field.context().comm.require_agreement("the operator", fmt::format("{}={}", name, value));
  require(std::isfinite(value) && (value > 0 || (zero_is_valid && value == 0)), "{} is {}; it must be finite and {}",
          name, value, zero_is_valid ? "not negative" : "positive");
  require(value <= largest_parameter, "{} is {}; it must be at most {:g}", name, value, largest_parameter);
}

// `make` gets the links, and the sign of the time boundary. The action's hops have the length `reach`.
Operator operator_on(const Links& links, int reach, TimeBoundary time,
                     const std::function<Quarks(const GaugeField&, int)>& make) {
  const detail::LinksState& plain = *Access::state(links);
  const int sign = time == TimeBoundary::periodic ? 1 : -1;
  Quarks quarks;
  on_all_ranks(plain.field.context(), "Operator", [&] {
    plain.field.context().comm.require_agreement("the operator", fmt::format("reach={} time_boundary={}", reach, sign));
    plain.field.lattice().require_depth(reach);
    quarks = make(plain.field, sign);
  });
  return Access::make<Operator>(detail::OperatorState{plain.owner, std::move(quarks)});
}

void require_operands(const DiracOperator& action, const Field& out, const Field& in) {
  for (const Field* field : {&out, &in}) {
    require(&field->context() == &action.lattice().context(), "the vectors and the operator have different contexts");
    require(field->lattice() == action.lattice() && field->shape() == action.shape(2),
            "the vectors have {} numbers a site on a {} lattice, and the operator takes {} on {}", field->shape().cell,
            to_string(field->lattice().global()), action.shape(2).cell, to_string(action.lattice().global()));
  }
  require(out.size() == in.size(), "the output has {} vectors and the input {}", out.size(), in.size());
  require(&out != &in, "the output and the input are the same vectors; copies of a batch share its memory");
}

void multiply(const Operator& matrix, Vectors& out, const Vectors& in, Dagger dagger) {
  const DiracOperator& action = *Access::state(matrix)->quarks.action;
  on_all_ranks(action.lattice().context(), "Operator::apply", [&] {
    require_operands(action, Access::state(out)->field, Access::state(in)->field);
    action.full(Access::state(out)->field, Access::state(in)->field, {.dagger = dagger});
  });
}

Inverse inverse_for(const DiracOperator& action, Method method) {
  ranks_of(action).require_agreement("the solver", fmt::format("method={}", static_cast<int>(method)));
  switch (method) {
  case Method::cg: return krylov_inverse(action, quiver::Method::cg);
  case Method::bicgstab: return krylov_inverse(action, quiver::Method::bicgstab);
  case Method::multigrid:
    const auto* wilson = dynamic_cast<const Wilson*>(&action);
    require(wilson != nullptr, "multigrid is for Wilson and clover quarks; choose Method::cg for staggered ones");
    return multigrid_inverse(*wilson, std::make_shared<mg::Multigrid>(*wilson, mg::Settings{}));
  }
  fail("there is no method {}; choose cg, bicgstab or multigrid", static_cast<int>(method));
}

const Ending& ending_of(const Report& report, int k) {
  const std::vector<Ending>& endings = Access::state(report)->report.endings;
  require(k >= 0 && k < std::ssize(endings), "there is no source {} in a solve of {}", k, endings.size());
  return endings[k];
}

} // namespace

Operator Operator::wilson(const Links& links, double kappa, TimeBoundary time) {
  require_parameter(links, "kappa", kappa);
  return operator_on(links, 1, time, [&](const GaugeField& u, int sign) { return wilson_quarks(u, kappa, {}, sign); });
}

Operator Operator::clover(const Links& links, double kappa, double csw, TimeBoundary time) {
  require_parameter(links, "kappa", kappa);
  require_parameter(links, "csw", csw, true);
  return operator_on(links, 1, time, [&](const GaugeField& u, int sign) { return wilson_quarks(u, kappa, csw, sign); });
}

Operator Operator::twisted_mass(const Links& links, double kappa, double mu, double csw, TimeBoundary time) {
  require_parameter(links, "kappa", kappa);
  require_parameter(links, "csw", csw, true);
  Access::state(links)->field.context().comm.require_agreement("the operator", fmt::format("mu={}", mu));
  require(std::abs(mu) <= largest_parameter, "mu is {0}; it must be from -{1:g} to {1:g}", mu, largest_parameter);
  return operator_on(links, 1, time, [&](const GaugeField& u, int sign) {
    return wilson_quarks(u, kappa, csw != 0 ? std::optional(csw) : std::nullopt, sign, mu);
  });
}

Operator Operator::staggered(const Links& links, double mass, TimeBoundary time) {
  require_parameter(links, "mass", mass);
  return operator_on(links, 1, time, [&](const GaugeField& u, int sign) { return staggered_quarks(u, mass, sign); });
}

Operator Operator::hisq(const Links& links, double mass, TimeBoundary time) {
  require_parameter(links, "mass", mass);
  return operator_on(links, 3, time, [&](const GaugeField& u, int sign) { return hisq_quarks(u, mass, sign); });
}

void Operator::apply(Vectors& out, const Vectors& in) const { multiply(*this, out, in, Dagger::no); }
void Operator::apply_adjoint(Vectors& out, const Vectors& in) const { multiply(*this, out, in, Dagger::yes); }

bool Report::converged() const { return Access::state(*this)->report.converged(); }
int Report::iterations(int k) const { return ending_of(*this, k).iterations; }
double Report::residual(int k) const { return ending_of(*this, k).true_residual; }

Reason Report::reason(int k) const {
  switch (ending_of(*this, k).reason) {
  case quiver::Reason::converged: return Reason::converged;
  case quiver::Reason::iteration_limit: return Reason::iteration_limit;
  case quiver::Reason::stalled: return Reason::stalled;
  case quiver::Reason::indefinite: return Reason::indefinite;
  case quiver::Reason::breakdown: break;
  }
  return Reason::breakdown;
}

Solver::Solver(const Operator& matrix, Method method) {
  const auto& owner = Access::state(matrix);
  on_all_ranks(owner->quarks.action->lattice().context(), "Solver", [&] {
    state_ =
        std::make_shared<detail::SolverState>(detail::SolverState{owner, inverse_for(*owner->quarks.action, method)});
  });
}

Report Solver::solve(Vectors& x, const Vectors& b, double tolerance, int max_iterations) const {
  const detail::SolverState& solver = *Access::state(*this);
  const Quarks& quarks = solver.owner->quarks;
  SolveReport report;
  on_all_ranks(quarks.action->lattice().context(), "Solver::solve", [&] {
    Field& solutions = Access::state(x)->field;
    const Field& sources = Access::state(b)->field;
    ranks_of(*quarks.action)
        .require_agreement("the solve", fmt::format("tolerance={} max_iterations={}", tolerance, max_iterations));
    require(tolerance > 0 && tolerance < 1, "the tolerance is {}; it must lie between 0 and 1", tolerance);
    require(max_iterations > 0, "max_iterations is {}; it must be positive", max_iterations);
    require_operands(*quarks.action, solutions, sources);
    report = solve_to_goal(quarks, solver.inverse, solutions, sources, {tolerance, max_iterations});
    if (!report.converged()) sources.context().log.warn(describe_failure(report, tolerance, "tolerance"));
    sources.context().tuner.save();
  });
  return Access::make<Report>(detail::ReportState{std::move(report)});
}

} // namespace quiver::v1
