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
    const int shifts = static_cast<int>(call.solver.shifts.size());
    for (const int sources : shifts > 0 ? std::vector{1} : batches) {
      Field noise = quarks.new_vectors(call.solver.parities, Format::f64, 1);
      const HostBatch b(noise, sources);
      const HostBatch x(noise, std::max(sources, shifts));
      for (int k = 0; k < sources; k++) {
        fill_with_noise(noise, 1, k);
        download(b.pointers[k], noise, 0, {});
      }
      SolveReport report;
      time({call.name, sources}, [&] { report = solve_arrays(*solver, {{x.pointers, {}}, {b.pointers, {}}}).report; });
      require(report.converged(), "{} did not converge in {} iterations", call.name, report.iterations());
      lines_.back().iterations = report.iterations();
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
  // The first call tunes.
  void time(CallLine line, const std::function<void()>& work) {
    progress_.show(line.name);
    for (double* seconds : {&line.first_seconds, &line.seconds}) {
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

} // namespace quiver::program
