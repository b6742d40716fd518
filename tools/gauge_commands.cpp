// info, generate and convert.
#include "core/error.hpp"
#include "job.hpp"
#include "outputs.hpp"
#include "report.hpp"

namespace quiver::program {
namespace {

void claim(Outputs& outputs, const Job& job, const GaugeOutput& output) {
  const int most_bits = output.format == OutputFormat::milc ? 32 : 64;
  const int bits = output.bits.value_or(most_bits);
  require(bits <= most_bits, "--bits is {}, but MILC files have 32; leave it out, or choose another --format", bits);
  outputs.claim_fields(output.path, 1,
                       static_cast<double>(volume_of(job.lattice.global())) * link_reals_per_site * bits / 8);
}

void write(const Job& job, const GaugeOutput& output, std::span<const double> links, const Observables& means) {
  write_links(output.path, output.format, links, job.lattice.global(), job.comm(), means.plaquette.all,
              means.link_trace, output.bits);
  job.print(fmt::format("Wrote {}: lattice {}, plaquette {:.12f}", one_line(output.path),
                        to_string(job.lattice.global()), means.plaquette.all));
}

} // namespace

int run_info(const JobRequest& request, const GaugeInput& input, bool json) {
  const GaugeHeader header = read_gauge_header(input.path, input.extents);
  const Job job(request, header.extents);
  const Observables means = load_links(job, header).observables;
  job.print(json ? info_json(header, means) : info_text(header, means));
  return EXIT_SUCCESS;
}

int run_generate(const JobRequest& request, const Ensemble& ensemble, const GaugeOutput& output) {
  const Job job(request, ensemble.extents);
  // The tuner saves one direction while it times an update.
  job.require_memory(1.25 * link_bytes_per_site, link_bytes_per_site);
  Outputs outputs(job.comm());
  claim(outputs, job, output);
  std::vector<double> on_host(std::size_t{link_reals_per_site} * job.lattice.volume());
  const GaugeField links = generate_links(job, ensemble);
  links.download(on_host.data(), {});
  write(job, output, on_host, measure(links));
  return outputs.commit();
}

int run_convert(const JobRequest& request, const GaugeInput& input, const GaugeOutput& output) {
  const GaugeHeader header = read_gauge_header(input.path, input.extents);
  const Job job(request, header.extents);
  Outputs outputs(job.comm());
  claim(outputs, job, output);
  const Configuration links = load_links(job, header);
  write(job, output, links.on_host, links.observables);
  return outputs.commit();
}

} // namespace quiver::program
