// eigen: one end of the spectrum of M^dagger M, or of M itself where that is Hermitian and positive.
#include "core/error.hpp"
#include "eigen/files.hpp"
#include "gauge/transform.hpp"
#include "job.hpp"
#include "outputs.hpp"
#include "quarks/memory.hpp"
#include "quarks/spectrum.hpp"
#include "report.hpp"

#include <filesystem>

namespace quiver::program {

int run_eigen(const JobRequest& request, const GaugeInput& input, const SpectrumRequest& asked) {
  const OperatorTraits traits = traits_of(asked.quarks);
  std::error_code missing;
  require(!asked.save || !std::filesystem::equivalent(*asked.save, input.path, missing),
          "--save '{}' would replace the gauge file; choose another name", asked.save.value_or(""));
  const GaugeHeader header = read_gauge_header(input.path, input.extents);
  const Job job(request, header.extents, traits.reach);
  job.require_memory(operator_bytes_per_site(asked.quarks), link_bytes_per_site);
  constexpr int spare = 4; // dimensions that Lanczos needs beside the wanted ones
  const std::int64_t numbers =
      volume_of(header.extents) / (asked.even_odd ? 2 : 1) * traits.shape.cell * traits.shape.cells;
  require(asked.count <= numbers - spare, "--count is {}, but the operator has {} dimensions; the most is {}",
          asked.count, numbers, numbers - spare);
  Outputs outputs(job.comm());
  const double vector_bytes = 16.0 * static_cast<double>(numbers) * (asked.even_odd ? 2 : 1); // the file has all sites
  if (asked.save) outputs.claim_fields(*asked.save, asked.count, asked.count * vector_bytes);

  GaugeField links = load_links(job, header).on_device;
  const auto start = std::chrono::steady_clock::now();
  reunitarise(links);
  const Quarks quarks(asked.quarks, GaugeField(std::move(links))); // frees them if it can
  EigenSpec spec = usual_eigen_spec(quarks, asked.even_odd, asked.count, asked.tolerance);
  spec.request.settings.spectrum = asked.largest ? Spectrum::largest_real : Spectrum::smallest_real;
  spec.request.settings.max_restarts = asked.max_restarts;
  const Eigenpairs pairs = find_eigenpairs(quarks, spec);
  const std::string name = asked.even_odd ? "M_pc" : "M";
  const SpectrumResult result{
      asked,         job.lattice.global(),
      job.machine(), spec.normal ? fmt::format("{0}^dagger {0}", name) : name,
      pairs,         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  job.print(asked.json ? spectrum_json(result) : spectrum_text(result));
  if (!pairs.converged) {
    if (job.prints()) std::fprintf(stderr, "quiver: %s\n", spectrum_failure(result).c_str());
    return EXIT_FAILURE;
  }
  if (asked.save) write_eigenpairs(*asked.save, pairs, Parity::even, 64);
  return outputs.commit();
}

} // namespace quiver::program
