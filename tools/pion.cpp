// pion and demo: C(t) is the sum of |S(x, t)|^2 over space and all components, for unit sources at the origin.
#include "core/error.hpp"
#include "fields/field_transfer.hpp"
#include "gauge/transform.hpp"
#include "io/propagator_file.hpp"
#include "job.hpp"
#include "multigrid_solver.hpp"
#include "progress_line.hpp"
#include "propagator.hpp"
#include "quarks/time_slices.hpp"
#include "report.hpp"

#include <filesystem>

namespace quiver::program {
namespace {

constexpr SpinorLayout as_in_files{.order = SiteOrder::natural};

// All sources at once if the device's total memory and QUDA_MAX_MULTI_RHS allow it, or else equal batches. Throws if
// not even one fits. `hierarchy` is multigrid's memory for each site.
int batch_size(const Job& job, const QuarkRequest& quarks, const SolverRequest& solver, double hierarchy = 0) {
  const ActionEntry& action = action_for(quarks);
  const double per_source = Propagator::bytes_per_site(solver.name, action.sources * slices_in(quarks));
  const double spare = job.require_memory(action.bytes_per_site + hierarchy + per_source, link_bytes_per_site);
  const int limit = job.context.options.max_batch;
  const int most = static_cast<int>(std::min<double>(1 + spare / per_source, limit > 0 ? limit : action.sources));
  const int batches = (action.sources + most - 1) / most;
  return (action.sources + batches - 1) / batches;
}

// `host` is one vector's worth of memory.
void set_point_sources(Field& b, int first_component, std::vector<double>& host) {
  const double at_origin = b.lattice().geometry().origin == Coords{} ? 1 : 0;
  std::ranges::fill(host, 0);
  for (int k = 0; k < b.size(); k++) {
    double& entry = host[2 * (first_component + k)];
    entry = at_origin;
    upload(b, k, host.data(), as_in_files);
    entry = 0;
  }
}

// Prints the result, and returns the exit status.
int conclude(const Job& job, const PionResult& result) {
  job.print(result.request.json ? pion_json(result) : pion_text(result));
  if (result.report.converged()) return EXIT_SUCCESS;
  if (job.prints()) std::fprintf(stderr, "quiver: %s\n", pion_failure(result).c_str());
  return EXIT_FAILURE;
}

// Computes, prints and writes, and returns the exit status. Takes over the links. The writer may be null.
int compute_pion(const Job& job, GaugeField links, const PionRequest& request, int batch, PropagatorWriter* writer) {
  const auto elapsed = [&, start = std::chrono::steady_clock::now()] {
    job.lattice.context().device.synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const ActionEntry& action = action_for(request.quarks);
  reunitarise(links);
  const Quarks quarks = action.make(GaugeField(std::move(links)), request.quarks.parameters);
  const double before_setup = elapsed();
  const Propagator propagator(quarks, request.solver);

  PionResult result{
      request, job.lattice.global(),         job.machine(),           std::vector<double>(job.lattice.global()[3]), {},
      0,       propagator.solver().settings, elapsed() - before_setup};
  std::vector<double> host(std::size_t{2} * action.sources * job.lattice.volume());
  ProgressLine progress(job.prints());
  for (int first = 0; first < action.sources; first += batch) {
    Field b(job.lattice, Shape{action.sources, 2}, Format::f64, std::min(batch, action.sources - first));
    set_point_sources(b, first, host);
    Field x = b.like();
    const SolveReport report = propagator.solve(x, b, [&](int iteration, double residual) {
      progress.show(fmt::format("sources {} to {}: iteration {}, residual {:.1e}", first, first + b.size() - 1,
                                iteration, residual));
    });
    std::ranges::copy(report.endings, std::back_inserter(result.report.endings));
    for (const TimeProfile& norms : time_slice_norms(x))
      for (std::size_t t = 0; t < norms.size(); t++) result.correlator[t] += square(norms[t]);
    for (int k = 0; writer != nullptr && result.report.converged() && k < x.size(); k++) {
      download(host.data(), x, k, as_in_files);
      writer->append(host);
    }
  }
  // Below this a double has too few digits.
  std::ranges::replace_if(
      result.correlator, [](double c) { return c < std::numeric_limits<double>::min(); }, 0);
  result.seconds = elapsed();
  const int status = conclude(job, result);
  if (status != EXIT_SUCCESS) return status;
  if (writer != nullptr) writer->commit();
  propagator.solver().save();
  return status;
}

bool same_file(const std::string& a, const std::string& b) {
  std::error_code missing;
  const auto whole = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), missing);
  };
  return std::filesystem::equivalent(a, b, missing) || (whole(a) == whole(b) && !missing);
}

// An output may replace the input of its own kind, and no other file of this run.
void check_outputs(const PionRequest& pion, const GaugeInput& input, const ActionEntry& action) {
  require(!pion.save || action.sources == PropagatorWriter::solutions,
          "--save does not apply to --action {}: a propagator file holds {} solutions with four spins", action.name,
          PropagatorWriter::solutions);
  struct Kind {
    const char* name;
    const char* option;
    std::optional<std::string> read, written;
  };
  const MultigridRequest& mg = pion.solver.multigrid;
  const std::array kinds{Kind{"gauge", "", input.path, {}}, Kind{"propagator", "--save", {}, pion.save},
                         Kind{"settings", "--mg-save-settings", mg.settings, mg.save_settings},
                         Kind{"vector", "--mg-save-vectors", mg.vectors, mg.save_vectors}};
  for (const Kind& kind : kinds)
    for (const Kind& other : kinds)
      for (const auto& path : {other.read, other.written})
        if (&kind != &other && kind.written && path && same_file(*kind.written, *path))
          fail("{} '{}' would replace the {} file; choose another name", kind.option, *kind.written, other.name);
}

} // namespace

int run_pion(const JobRequest& request, const GaugeInput& input, PionRequest pion) {
  const ActionEntry& action = action_for(pion.quarks);
  require(action.name != "laplace", "--action laplace is not a quark, and has no pion; it is for quiver eigen");
  if (pion.solver.name.empty()) pion.solver.name = action.solver;
  check_multigrid_options(pion.solver, action);
  check_outputs(pion, input, action);
  const GaugeHeader header = read_gauge_header(input.path, input.extents);
  const Job job(request, header.extents, action.reach);
  Outputs outputs(job.comm());
  const double hierarchy = pion.solver.name == multigrid_name ? plan_multigrid(job, pion.solver.multigrid, outputs) : 0;
  const int batch = batch_size(job, pion.quarks, pion.solver, hierarchy);
  std::unique_ptr<PropagatorWriter> writer;
  if (pion.save) {
    constexpr int reals = 2 + PropagatorWriter::solutions * PropagatorWriter::reals_per_site; // with the source
    outputs.claim_fields(*pion.save, 1 + PropagatorWriter::solutions,
                         8.0 * reals * static_cast<double>(volume_of(header.extents)));
    writer = std::make_unique<PropagatorWriter>(
        *pion.save, header.extents, job.comm(), Coords{},
        fmt::format("{}, antiperiodic in time, tolerance {}", describe(pion.quarks), pion.solver.tolerance));
  }

  GaugeField links = load_links(job, header).on_device;
  const int status = compute_pion(job, std::move(links), pion, batch, writer.get());
  return status == EXIT_SUCCESS ? outputs.commit() : status;
}

int run_demo(const JobRequest& request) {
  const Ensemble ensemble{.extents = {6, 6, 6, 16}, .beta = 5.7, .sweeps = 20, .overrelaxations = 1};
  PionRequest pion;
  pion.quarks = {"clover", {{"kappa", 0.13}, {"csw", 1.57}}};
  pion.solver.name = action_for(pion.quarks).solver;
  pion.solver.tolerance = 1e-10;

  const Job job(request, ensemble.extents);
  const int batch = batch_size(job, pion.quarks, pion.solver);
  job.print(fmt::format("Generating a quenched {} lattice: beta {}, {} sweeps", to_string(ensemble.extents),
                        ensemble.beta, ensemble.sweeps));
  GaugeField links = generate_links(job, ensemble);
  job.print(fmt::format("Plaquette {:.6f}. Solving for a quark propagator\n", plaquette(links).all));
  return compute_pion(job, std::move(links), pion, batch, nullptr);
}

} // namespace quiver::program
