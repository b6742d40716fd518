#include "job.hpp"

#include "comm/grid_choice.hpp"
#include "core/error.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/transform.hpp"
#include "progress_line.hpp"
#include "quarks/link_files.hpp"
#include "quarks/memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace quiver::program {
namespace {

Options options_for(const JobRequest& request) {
  Options options = Options::from_environment();
  options.use.apply(request.use);
  return options;
}

Communicator ranks_for(const JobRequest& request, const Extents& extents, int reach) {
  if (request.grid) check_grid_for(extents, *request.grid, job_size(), reach);
  GridRequest layout;
  layout.grid = request.grid ? *request.grid : choose_grid_for_reach(extents, job_size(), reach);
  Communicator comm(layout);
  comm.require_agreement("the command line", request.command_line);
  return comm;
}

Log log_for(const JobRequest& request) {
  Log log;
  log.verbosity = request.verbose ? Verbosity::verbose : Verbosity::silent;
  log.stream = stderr;
  return log;
}

} // namespace

Job::Job(const JobRequest& request, const Extents& extents, int reach)
    : context(options_for(request), ranks_for(request, extents, reach), -1, log_for(request)),
      lattice(context, extents) {
  lattice.require_depth(reach);
  comm().fail_together([&] {
    require(!prints() || (fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY,
            "cannot write to standard output: it is closed; to discard it, send it to /dev/null");
  });
}

void Job::print(std::string_view line) const {
  comm().fail_together([&] {
    if (prints() && (std::fputs(fmt::format("{}\n", line).c_str(), stdout) < 0 || std::fflush(stdout) != 0))
      fail("cannot write to standard output: {}", std::strerror(errno));
  });
}

std::string Job::machine() const {
  const std::string& device = context.device.info().name;
  return comm().size() == 1 ? device
                            : fmt::format("{}, {} ranks as {}", device, comm().size(), to_string(comm().grid()));
}

double Job::require_memory(double device_bytes, double host_bytes) const {
  constexpr double usable = 0.9; // the rest is for halos, buffers and the driver
  const DeviceInfo& device = context.device.info();
  const double sites = static_cast<double>(lattice.volume()) * context.ranks_on_device;
  const double needed = (device_bytes + (device.is_gpu ? 0 : host_bytes)) / usable;
  const auto memory = static_cast<double>(device.memory) * context.ranks_on_device;
  comm().fail_together([&] {
    require(needed * sites <= memory,
            "the {} lattice is too large for memory: this command needs {:.2f} GB on a {} that has {:.2f} GB; use more "
            "{}s",
            to_string(lattice.global()), 1e-9 * needed * sites, device.is_gpu ? "GPU" : "host", 1e-9 * memory,
            device.is_gpu ? "GPU" : "host");
  });
  double shortfall = (needed - memory / sites) * usable;
  comm().max({&shortfall, 1});
  return -shortfall;
}

int batch_size(const Job& job, const OperatorSpec& quarks, const SolverSpec& spec, double other_bytes) {
  const int sources = traits_of(quarks).shape.cell;
  const SolverMemory solver = solver_memory(quarks, spec, job.lattice);
  const double per_source = solver.per_source / job.lattice.volume();
  const double spare = job.require_memory(operator_bytes_per_site(quarks) + solver.kept / job.lattice.volume() +
                                              per_source + other_bytes,
                                          link_bytes_per_site);
  const int limit = job.context.options.max_batch;
  const int most = static_cast<int>(std::min<double>(1 + spare / per_source, limit > 0 ? limit : sources));
  const int batches = (sources + most - 1) / most;
  return (sources + batches - 1) / batches;
}

Observables measure(const GaugeField& links) { return {plaquette(links), link_trace(links)}; }

Configuration load_links(const Job& job, const GaugeHeader& header) {
  job.require_memory(link_bytes_per_site, link_bytes_per_site);
  Configuration links{read_links(header, job.comm()), GaugeField(job.lattice), {}};
  links.on_device.upload(links.on_host.data(), {});
  links.observables = measure(links.on_device);
  verify_observables(header, links.observables.plaquette.all, links.observables.link_trace);
  return links;
}

void run_sweeps(const Job& job, GaugeField& links, const Ensemble& ensemble, int first, int end) {
  ProgressLine progress(job.prints());
  for (int sweep = first; sweep < end; sweep++) {
    progress.show(fmt::format("sweep {} of {}", sweep + 1, end));
    heatbath_sweep(links, ensemble.beta, ensemble.seed, sweep);
    for (int n = 0; n < ensemble.overrelaxations; n++) overrelaxation_sweep(links);
    links.context().device.synchronize(); // or the line would count sweeps that are only queued
  }
}

GaugeField generate_links(const Job& job, const Ensemble& ensemble) {
  GaugeField links(job.lattice);
  set_to_identity(links);
  run_sweeps(job, links, ensemble, 0, ensemble.sweeps);
  return links;
}

int bits_of(const GaugeOutput& output) {
  const int most_bits = output.format == OutputFormat::milc ? 32 : 64;
  const int bits = output.bits.value_or(most_bits);
  require(bits <= most_bits, "--bits is {}, but MILC files have 32; leave it out, or choose another --format", bits);
  return bits;
}

double bytes_of(const Job& job, const GaugeOutput& output) {
  return static_cast<double>(volume_of(job.lattice.global())) * link_reals_per_site * bits_of(output) / 8;
}

Observables write_gauge(const GaugeOutput& output, const GaugeField& links) {
  write_links(output.path, output.format, links, output.bits);
  return measure(links);
}

} // namespace quiver::program
