// The C++ API: operators, solvers and reports.
#include "interface/cxx/states.hpp"

namespace quiver::v1 {
namespace {

using detail::Access;
using detail::on_all_ranks;

std::string cxx_name(std::string_view member) {
  return std::string(member == "action" ? "the operator" : member == "deflate" || member == "count" ? "modes" : member);
}

Operator operator_on(const Links& links, OperatorSpec spec, TimeBoundary time = TimeBoundary::periodic) {
  const detail::LinksState& plain = *Access::state(links);
  spec.time_boundary = time == TimeBoundary::periodic ? 1 : -1;
  std::optional<Operator> made;
  on_all_ranks(plain.field.context(), "Operator", [&] {
    check(spec, plain.field.context().comm, as_listed);
    made = Access::make<Operator>(detail::OperatorState{plain.owner, Quarks(spec, plain.field)});
  });
  return made.value();
}

void require_operands(const Quarks& quarks, Shape shape, const Field& out, const Field& in) {
  for (const Field* field : {&out, &in}) {
    require(&field->context() == &quarks.context(), "the vectors and the operator have different contexts");
    require(field->lattice() == quarks.lattice() && field->shape() == shape,
            "the vectors have {} numbers a site on a {} lattice, and the operator takes {} on {}",
            field->shape().cell * field->shape().cells, to_string(field->lattice().global()), shape.cell * shape.cells,
            to_string(quarks.lattice().global()));
  }
  require(out.size() == in.size(), "the output has {} vectors and the input {}", out.size(), in.size());
  require(&out != &in, "the output and the input are the same vectors; copies of a batch share its memory");
}

void multiply(const Operator& matrix, Vectors& out, const Vectors& in, Dagger dagger) {
  const Quarks& quarks = Access::state(matrix)->quarks;
  on_all_ranks(quarks.context(), "Operator::apply", [&] {
    require_operands(quarks, quarks.traits().shape, Access::state(out)->field, Access::state(in)->field);
    quarks.dirac().full(Access::state(out)->field, Access::state(in)->field, {.dagger = dagger});
  });
}

// `choose` sets the method.
Solver solver_on(const Operator& matrix, const std::function<void(SolverSpec&, quiver::Context&)>& choose) {
  const detail::OperatorState& state = *Access::state(matrix);
  std::optional<Solver> made;
  on_all_ranks(state.quarks.context(), "Solver", [&] {
    SolverSpec spec;
    choose(spec, state.quarks.context());
    quiver::Solver solver(state.quarks, spec, cxx_name);
    solver.set_up();
    made = Access::make<Solver>(detail::SolverState{state.owner, std::move(solver)});
  });
  return made.value();
}

void choose_method(SolverSpec& spec, Method method) {
  if (method == Method::multigrid) return use_multigrid(spec);
  if (method == Method::low_modes) return use_two_level(spec, {two_level::Kind::modes});
  require(method == Method::cg || method == Method::bicgstab,
          "there is no method {}; choose cg, bicgstab, multigrid or low_modes", static_cast<int>(method));
  spec.method = method == Method::cg ? quiver::Method::cg : quiver::Method::bicgstab;
}

Report solve_from(Guess guess, const Solver& handle, Vectors& x, const Vectors& b, double tolerance,
                  int max_iterations) {
  quiver::Solver& solver = Access::state(handle)->solver;
  const Quarks& quarks = solver.quarks();
  SolveReport report;
  on_all_ranks(quarks.context(), "Solver::solve", [&] {
    SolverSpec spec = solver.spec();
    spec.tolerance = tolerance;
    spec.max_iterations = max_iterations;
    spec.guess = guess;
    solver.respecify(spec, cxx_name);
    Field& solutions = Access::state(x)->field;
    const Field& sources = Access::state(b)->field;
    const bool on_walls = quarks.walls() != nullptr && sources.shape().cells == 1;
    require_operands(quarks, on_walls ? Shape::wilson(2) : quarks.traits().shape, solutions, sources);
    quarks.context().comm.require_agreement("the batch", fmt::format("count={} on_walls={}", sources.size(), on_walls));
    report = solver.solve(solutions, sources);
    if (!report.converged()) quarks.context().log.warn(describe_failure(report, tolerance, "tolerance"));
    quarks.context().tuner.save();
  });
  return Access::make<Report>(detail::ReportState{std::move(report)});
}

const Ending& ending_of(const Report& report, int k) {
  const std::vector<Ending>& endings = Access::state(report)->report.endings;
  require(k >= 0 && k < std::ssize(endings), "there is no source {} in a solve of {}", k, endings.size());
  return endings[k];
}

} // namespace

Operator Operator::wilson(const Links& links, double kappa, TimeBoundary time) {
  return operator_on(links, {.kind = QuarkKind::wilson, .kappa = kappa}, time);
}

Operator Operator::clover(const Links& links, double kappa, double csw, TimeBoundary time) {
  return operator_on(links, {.kind = QuarkKind::clover, .csw = csw, .kappa = kappa}, time);
}

Operator Operator::twisted_mass(const Links& links, double kappa, double mu, double csw, TimeBoundary time) {
  return operator_on(links, {.kind = QuarkKind::twisted_mass, .csw = csw, .kappa = kappa, .mu = mu}, time);
}

Operator Operator::staggered(const Links& links, double mass, TimeBoundary time) {
  return operator_on(links, {.kind = QuarkKind::staggered, .mass = mass}, time);
}

Operator Operator::hisq(const Links& links, double mass, TimeBoundary time) {
  return operator_on(links, {.kind = QuarkKind::hisq, .mass = mass}, time);
}

Operator Operator::mobius(const Links& links, double mass, double m5, int ls, double b5, double c5, TimeBoundary time) {
  return operator_on(links, {.kind = QuarkKind::mobius, .mass = mass, .m5 = m5, .ls = ls, .b5 = {b5}, .c5 = {c5}},
                     time);
}

Operator Operator::mobius(const Links& links, double mass, double m5, std::span<const std::complex<double>> b5,
                          std::span<const std::complex<double>> c5, TimeBoundary time) {
  return operator_on(links,
                     {.kind = QuarkKind::mobius,
                      .mass = mass,
                      .m5 = m5,
                      .ls = static_cast<int>(b5.size()),
                      .b5 = {b5.begin(), b5.end()},
                      .c5 = {c5.begin(), c5.end()}},
                     time);
}

Operator Operator::laplace(const Links& links, int directions) {
  return operator_on(links, {.kind = QuarkKind::laplace, .directions = directions});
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

Solver::Solver(const Operator& matrix, Method method)
    : Solver(solver_on(matrix, [&](SolverSpec& spec, quiver::Context&) { choose_method(spec, method); })) {}

Solver::Solver(const Operator& matrix, int sources)
    : Solver(solver_on(matrix, [&](SolverSpec& spec, quiver::Context&) {
        spec.automatic = true;
        spec.sources = sources;
      })) {}

Solver Solver::loaded(const Operator& matrix, const std::string& vector_file) {
  return solver_on(matrix, [&](SolverSpec& spec, quiver::Context&) {
    require(!vector_file.empty(), "the name of the vector file is empty");
    spec.automatic = true;
    use_vector_file(spec, Access::state(matrix)->quarks.traits(), vector_file, "vector_file");
  });
}

Solver Solver::multigrid(const Operator& matrix, const std::string& vector_file, const std::string& settings_file) {
  return solver_on(matrix, [&](SolverSpec& spec, quiver::Context& context) {
    require(settings_file.empty() || Access::state(matrix)->quarks.traits().coarsenable,
            "settings_file is '{}', but multigrid for {} quarks has no settings", settings_file,
            Access::state(matrix)->quarks.traits().name);
    MultigridSpec files{.vector_file = vector_file};
    context.comm.fail_together([&] {
      if (!settings_file.empty()) files.settings = mg::load_settings(settings_file);
    });
    use_multigrid(spec, files);
  });
}

Solver Solver::deflated(const Operator& matrix, int modes, const std::string& vector_file) {
  return solver_on(matrix, [&](SolverSpec& spec, quiver::Context& context) {
    require(modes >= 1, "modes is {}; it must be 1 or more", modes);
    use_deflation(spec, context, modes, vector_file);
  });
}

void Solver::update(const Operator& matrix) {
  quiver::Solver& solver = Access::state(*this)->solver;
  on_all_ranks(solver.quarks().context(), "Solver::update", [&] { solver.update(Access::state(matrix)->quarks); });
}

Report Solver::solve(Vectors& x, const Vectors& b, double tolerance, int max_iterations) const {
  return solve_from(Guess::zero, *this, x, b, tolerance, max_iterations);
}

Report Solver::improve(Vectors& x, const Vectors& b, double tolerance, int max_iterations) const {
  return solve_from(Guess::given, *this, x, b, tolerance, max_iterations);
}

void Solver::save_vectors(const std::string& path) const {
  const quiver::Solver& solver = Access::state(*this)->solver;
  on_all_ranks(solver.quarks().context(), "Solver::save_vectors", [&] { solver.save_vectors(path); });
}

void Solver::save_settings(const std::string& path) const {
  const quiver::Solver& solver = Access::state(*this)->solver;
  on_all_ranks(solver.quarks().context(), "Solver::save_settings", [&] {
    require(solver.kept().hierarchy != nullptr, "cannot write '{}': only multigrid has settings to save", path);
    solver.kept().hierarchy->save_settings(path);
  });
}

std::string Solver::choice() const { return Access::state(*this)->solver.choice(); }

std::size_t Solver::bytes() const { return Access::state(*this)->solver.bytes(); }

} // namespace quiver::v1
