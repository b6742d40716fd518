// pion and demo: C(t) is the sum of |S(x, t)|^2 over space and all components, for unit sources at the origin.
#include "core/error.hpp"
#include "eigen/files.hpp"
#include "gauge/transform.hpp"
#include "io/propagator_file.hpp"
#include "member_options.hpp"
#include "progress_line.hpp"
#include "quarks/time_slices.hpp"
#include "report.hpp"
#include "solver_files.hpp"

namespace quiver::program {
namespace {

constexpr SpinorLayout as_in_files{.order = SiteOrder::natural};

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
  const int sources = traits_of(request.quarks).shape.cell;
  reunitarise(links);
  Solver solver(Quarks(request.quarks, GaugeField(std::move(links))), request.solver, option_name);
  const double before_setup = elapsed();
  solver.set_up();

  PionResult result{.request = request,
                    .extents = job.lattice.global(),
                    .machine = job.machine(),
                    .correlator = std::vector<double>(job.lattice.global()[3]),
                    .report = {},
                    .seconds = 0,
                    .setup_seconds = elapsed() - before_setup};
  std::vector<double> host(std::size_t{2} * sources * job.lattice.volume());
  ProgressLine progress(job.prints());
  for (int first = 0; first < sources; first += batch) {
    Field b(job.lattice, Shape{sources, 2}, Format::f64, std::min(batch, sources - first));
    set_point_sources(b, first, host);
    const std::optional<std::string>& guess = request.files.guess;
    Field x = guess ? read_vectors(*guess, b, Parity::even, b.size(), GammaBasis::degrand_rossi, first) : b.like();
    const Watch record = recording_in(result.histories.emplace_back());
    const SolveReport report = solver.solve(x, b, [&](int iteration, double residual) {
      record(iteration, residual);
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
  result.choice = solver.choice();
  if (const auto& hierarchy = solver.kept().hierarchy) result.multigrid_settings = to_text(hierarchy->settings());
  const int status = conclude(job, result);
  if (status != EXIT_SUCCESS) return status;
  if (writer != nullptr) writer->commit();
  save_files(solver, request.files);
  return status;
}

} // namespace

int run_pion(const JobRequest& request, const GaugeInput& input, PionRequest pion) {
  require(pion.quarks.kind != QuarkKind::laplace,
          "--action laplace is not a quark, and has no pion; it is for quiver eigen");
  check(pion.solver, pion.quarks, option_name);
  check_files(pion, input);
  pion.solver.sources = traits_of(pion.quarks).shape.cell;
  const GaugeHeader header = read_gauge_header(input.path, input.extents);
  const Job job(request, header.extents, traits_of(pion.quarks).reach);
  Outputs outputs(job.comm());
  prepare_files(pion, job, outputs);
  const int batch = batch_size(job, pion.quarks, pion.solver);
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
  pion.quarks = {.kind = QuarkKind::clover, .csw = 1.57, .kappa = 0.13};
  pion.solver.method = traits_of(pion.quarks).usual_method;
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
