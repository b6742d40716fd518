// bench --only call: times whole calls, with host arrays in and out, by the route that the C API takes.
#include "bench.hpp"
#include "core/error.hpp"
#include "gauge/smear_arrays.hpp"
#include "member_options.hpp"
#include "progress_line.hpp"
#include "quarks/arrays.hpp"
#include "quarks/memory.hpp"

namespace quiver::program {
namespace {

struct Call {
  const char* name;
  OperatorSpec quarks;
  SolverSpec solver;
  double heavier_mass = 0; // for which a light quark's set-up is used too
};

OperatorSpec clover_at(double kappa) { return {.kind = QuarkKind::clover, .csw = 1.769, .kappa = kappa}; }

std::vector<Call> timed_calls() {
  constexpr double mass = 0.005;
  const SolverSpec direct{
      .bound = Bound::iterated_system, .route = Route::direct, .tolerance = 1e-10, .max_iterations = 100000};
  Call cg{"clover CG", clover_at(0.1345), direct};
  cg.solver.route = Route::normal;
  Call bicgstab{"clover BiCGStab", clover_at(0.1345), direct};
  bicgstab.solver.method = Method::bicgstab;
  Call multigrid{"clover multigrid", clover_at(0.135), direct};
  use_multigrid(multigrid.solver);
  Call hisq{"hisq CG", {.kind = QuarkKind::hisq, .mass = mass}, direct};
  hisq.solver.parities = 1;
  Call shifts{"hisq CG, 9 shifts", hisq.quarks, hisq.solver};
  for (int k = 0; k < 9; k++) shifts.solver.shifts.push_back(4 * square(mass) * (std::pow(3, k) - 1));
  shifts.solver.shift_tolerances.assign(9, direct.tolerance);
  shifts.solver.polishing = Format::i16;
  return {cg, bicgstab, multigrid, hisq, shifts};
}

// Vectors in host memory.
struct HostBatch {
  HostBatch(const Field& like, int count)
      : values(count, std::vector<std::complex<double>>(std::size_t{1} * like.lattice().half_volume() *
                                                        like.shape().slices() * like.shape().cell)) {
    for (auto& vector : values) pointers.push_back(vector.data());
  }

  std::vector<std::vector<std::complex<double>>> values;
  std::vector<void*> pointers;
};

class CallTimer {
public:
  explicit CallTimer(const Job& job) : job_(job), progress_(job.prints()) {}

  [[nodiscard]] const std::vector<CallLine>& lines() const { return lines_; }

  void solves(const Call& call, const GaugeField& links, const std::vector<int>& batches) {
    const Quarks quarks(call.quarks, links);
    std::optional<Solver> solver(std::in_place, quarks, call.solver, option_name);
    if (call.solver.multigrid)
      time({std::string(call.name) + " set-up", 0}, [&] { solver.emplace(quarks, call.solver, option_name).set_up(); });
    for (const int sources : call.solver.shifts.empty() ? batches : std::vector{1})
      solve(*solver, {call.name, sources});
  }

  // Set-ups and plain CG take so long that they run once, and their times include tuning.
  void light_solves(const Call& call, const GaugeField& links, const std::vector<int>& batches) {
    const Quarks quarks(call.quarks, links);
    for (const char* method : {"CG", "auto", "mg"}) {
      SolverSpec spec = call.solver;
      if (method == std::string_view("auto")) use_two_level(spec);
      if (method == std::string_view("mg")) use_multigrid(spec);
      Solver solver(quarks, spec, option_name);
      const std::string name = fmt::format("{} {}", call.name, method);
      if (solver.spec().two_level) {
        time(
            {name + " set-up", 0}, [&] { solver.set_up(); }, Runs::once);
        lines_.back().note = fmt::format("{}; {:.1f} GB", solver.choice(), 1e-9 * static_cast<double>(solver.bytes()));
      }
      for (const int sources : batches) solve(solver, {name, sources}, spec.two_level ? Runs::twice : Runs::once);
      if (!spec.two_level || call.heavier_mass == 0) continue;
      OperatorSpec heavier = call.quarks;
      heavier.mass = call.heavier_mass;
      solver.update(Quarks(heavier, links));
      solve(solver, {fmt::format("  the same at mass {}", heavier.mass), batches.front()});
    }
  }

  void smearing(const GaugeField& links) {
    const std::size_t reals = std::size_t{1} * link_reals_per_site * job_.lattice.volume();
    std::vector<double> thin(reals);
    std::vector<double> fat(reals);
    std::vector<double> three_links(reals);
    std::vector<double> unitary(reals);
    const LinkLayout layout{LinkOrder::by_site};
    links.download(thin.data(), layout);
    time({"hisq links", 0}, [&] {
      smear_arrays({.unitarised = unitary.data()}, thin.data(), job_.lattice, layout, hisq_first_step.without_phases());
      smear_arrays({fat.data(), three_links.data()}, unitary.data(), job_.lattice, layout,
                   hisq_second_step.without_phases());
    });
  }

private:
  enum class Runs { once, twice };

  void solve(Solver& solver, const CallLine& line, Runs runs = Runs::twice) {
    Field noise = solver.quarks().new_vectors(solver.spec().parities, Format::f64, 1);
    const HostBatch b(noise, line.sources);
    const HostBatch x(noise, std::max(line.sources, static_cast<int>(solver.spec().shifts.size())));
    for (int k = 0; k < line.sources; k++) {
      fill_with_noise(noise, 1, k);
      download(b.pointers[k], noise, 0, {});
    }
    SolveReport report;
    time(
        line,
        [&] {
          report = solve_arrays(solver, {{x.pointers, {}}, {b.pointers, {}}}).report;
        },
        runs);
    require(report.converged(), "{} did not converge in {} iterations", line.name, report.iterations());
    lines_.back().iterations = report.iterations();
  }

  // The first call tunes.
  void time(CallLine line, const std::function<void()>& work, Runs runs = Runs::twice) {
    progress_.show(line.name);
    for (double* seconds : {&line.first_seconds, &line.seconds}) {
      if (runs == Runs::once && seconds == &line.seconds) {
        line.seconds = line.first_seconds;
        break;
      }
      const auto start = std::chrono::steady_clock::now();
      work();
      job_.lattice.context().device.synchronize();
      *seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      job_.comm().max({seconds, 1});
    }
    lines_.push_back(std::move(line));
  }

  const Job& job_;
  ProgressLine progress_;
  std::vector<CallLine> lines_;
};

} // namespace

double call_bytes_per_site(const Job& job) {
  double peak = 0;
  for (const Call& call : timed_calls()) {
    const SolverMemory solver = solver_memory(call.quarks, call.solver, job.lattice);
    const auto solutions = static_cast<double>(std::max<std::size_t>(call.solver.shifts.size(), 1));
    peak = std::max(peak, operator_bytes_per_site(call.quarks) +
                              (solver.kept + solutions * solver.per_source) / job.lattice.volume());
  }
  return link_bytes_per_site + peak;
}

std::vector<CallLine> time_calls(const Job& job, const GaugeField& links, const std::vector<int>& batches) {
  CallTimer timer(job);
  for (const Call& call : timed_calls()) timer.solves(call, links, batches);
  timer.smearing(links);
  return timer.lines();
}

std::vector<CallLine> time_light_calls(const Job& job, const GaugeField& links, const std::vector<int>& batches,
                                       bool walls) {
  const SolverSpec reduced{
      .bound = Bound::iterated_system, .parities = 1, .tolerance = walls ? 1e-8 : 1e-10, .max_iterations = 200000};
  const Call hisq{"hisq 0.0012", {.kind = QuarkKind::hisq, .mass = 0.0012}, reduced, 0.005};
  const Call mobius{"mobius 0.005",
                    {.kind = QuarkKind::mobius, .mass = 0.005, .m5 = 1.8, .ls = 12, .b5 = {1.5}, .c5 = {0.5}},
                    reduced};
  CallTimer timer(job);
  timer.light_solves(walls ? mobius : hisq, links, batches);
  return timer.lines();
}

} // namespace quiver::program
