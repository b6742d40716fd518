// eigen: one end of the spectrum of M^dagger M, or of M itself where that is Hermitian and positive.
#include "core/error.hpp"
#include "eigen/eigensolver.hpp"
#include "eigen/files.hpp"
#include "gauge/transform.hpp"
#include "job.hpp"
#include "outputs.hpp"
#include "quarks.hpp"
#include "report.hpp"

#include <filesystem>

namespace quiver::program {

int run_eigen(const JobRequest& request, const GaugeInput& input, const SpectrumRequest& asked) {
  const ActionEntry& entry = action_for(asked.quarks);
  std::error_code missing;
  require(!asked.save || !std::filesystem::equivalent(*asked.save, input.path, missing),
          "--save '{}' would replace the gauge file; choose another name", asked.save.value_or(""));
  const GaugeHeader header = read_gauge_header(input.path, input.extents);
  const Job job(request, header.extents, entry.reach);
  job.require_memory(entry.bytes_per_site, link_bytes_per_site);
  constexpr int spare = 4; // dimensions that Lanczos needs beside the wanted ones
  const std::int64_t numbers =
      volume_of(header.extents) / (asked.even_odd ? 2 : 1) * entry.sources * slices_in(asked.quarks);
  require(asked.count <= numbers - spare, "--count is {}, but the operator has {} dimensions; the most is {}",
          asked.count, numbers, numbers - spare);
  Outputs outputs(job.comm());
  const double vector_bytes = 16.0 * static_cast<double>(numbers) * (asked.even_odd ? 2 : 1); // the file has all sites
  if (asked.save) outputs.claim_fields(*asked.save, asked.count, asked.count * vector_bytes);

  GaugeField links = load_links(job, header).on_device;
  const auto start = std::chrono::steady_clock::now();
  reunitarise(links);
  const Quarks quarks = entry.make(GaugeField(std::move(links)), asked.quarks.parameters); // frees them if it can
  const DiracOperator& action = *quarks.action;
  const FullOperator full(action);
  const ReducedOperator reduced(action, {});
  const LinearOperator& m = asked.even_odd ? static_cast<const LinearOperator&>(reduced) : full;
  const Normal normal(m);
  const bool as_it_is = entry.name == "laplace" || (asked.even_odd && action.reduced_is_hermitian());
  const std::string name = asked.even_odd ? "M_pc" : "M";

  // A GPU applies the operator to a batch at a fraction of the cost for each vector.
  const int block = job.context.device.info().is_gpu ? std::clamp(asked.count / 4, 2, 8) : 2;
  const Field like(job.lattice, action.shape(asked.even_odd ? 1 : 2), Format::f64, 0);
  const Eigenpairs pairs = lanczos(as_it_is ? m : normal, like,
                                   {.count = asked.count,
                                    .spectrum = asked.largest ? Spectrum::largest_real : Spectrum::smallest_real,
                                    .tolerance = asked.tolerance,
                                    .block = block,
                                    .max_restarts = asked.max_restarts,
                                    .acceleration = Acceleration{}});
  const SpectrumResult result{
      asked,         job.lattice.global(),
      job.machine(), as_it_is ? name : fmt::format("{0}^dagger {0}", name),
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
