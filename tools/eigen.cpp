// eigen: one end of the spectrum of M^dagger M, or of M itself where that is Hermitian and positive.
#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "eigen/eigensolver.hpp"
#include "eigen/files.hpp"
#include "gauge/transform.hpp"
#include "job.hpp"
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
  if (asked.save) const OutputFile can_be_written(*asked.save, job.comm());

  GaugeField links = load_links(job, header, entry.reach).on_device;
  const auto start = std::chrono::steady_clock::now();
  reunitarise(links);
  const Quarks quarks = entry.make(std::move(links), asked.quarks.parameters);
  const Action& action = *quarks.action;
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
    if (job.prints())
      std::fprintf(stderr, "quiver: %s; raise %s\n", pairs.ending.c_str(), pairs.stalled ? "--tol" : "--max-restarts");
    return EXIT_FAILURE;
  }
  if (asked.save) write_vectors(*asked.save, pairs.vectors, Parity::even, 64);
  return EXIT_SUCCESS;
}

} // namespace quiver::program
