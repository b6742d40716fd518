// generate: one quenched configuration, or a chain of them.
#include "core/error.hpp"
#include "gauge/transform.hpp"
#include "outputs.hpp"
#include "records.hpp"
#include "report.hpp"

#include <zlib.h>

#include <filesystem>

namespace quiver::program {
namespace {

constexpr int most_configurations = 100000;
constexpr std::array output_names{"ildg", "nersc", "milc"};

// The sweeps from a file must not repeat the random numbers that made it.
std::uint64_t seed_after(std::uint64_t seed, const std::string& checksum) {
  const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(checksum.data()), checksum.size());
  return seed ^ (std::uint64_t{crc | 1} << 32);
}

GaugeField links_from(const Job& job, const GaugeHeader& header) {
  GaugeField links = load_links(job, header).on_device;
  if (header.bits < 64 || header.rows < 3) reunitarise(links);
  return links;
}

class QuenchedChain {
public:
  QuenchedChain(const Ensemble& ensemble, const ChainRequest& asked, const GaugeOutput& output)
      : ensemble_(ensemble), asked_(asked), output_(output) {}

  [[nodiscard]] int sweeps_at(int k) const { return ensemble_.sweeps + k * asked_.every; }
  // "chain.ildg" becomes "chain-000200.ildg".
  [[nodiscard]] GaugeOutput output_at(int k) const {
    const std::filesystem::path path(output_.path);
    const std::string name = fmt::format("{}-{:06}{}", path.stem().string(), sweeps_at(k), path.extension().string());
    return {path.parent_path() / name, output_.format, output_.bits};
  }

  // Returns how many configurations have been made.
  [[nodiscard]] int begin(const Job& job, const Json& start) {
    parameters_ = {{"dims", ensemble_.extents},
                   {"beta", ensemble_.beta},
                   {"sweeps", ensemble_.sweeps},
                   {"every", asked_.every},
                   {"seed", ensemble_.seed},
                   {"overrelax", ensemble_.overrelaxations},
                   {"from", start},
                   {"format", output_names.at(static_cast<int>(output_.format))},
                   {"bits", bits_of(output_)}};
    const std::optional<Json> record = read_record(job, record_path(), parameters_);
    for (int k = 0; !record && k < asked_.count; k++)
      require(!file_exists(job, output_at(k).path),
              "'{}' exists, but '{}' does not, so that chain cannot be taken up; choose another --out",
              output_at(k).path, record_path());
    if (!record) return 0;
    const Json made = record->value("made", Json());
    require(made.is_number_unsigned() && made <= most_configurations, "'{}' is damaged: it has made {}", record_path(),
            text_of(made));
    if (made > 0 && made < asked_.count.value_or(0))
      require(checksum_of(job, int{made} - 1) == record->value("last", Json()),
              "'{}' is not the file that this chain wrote; restore it, or go on from it with --from and another --out",
              output_at(int{made} - 1).path);
    return made;
  }

  void note(const Job& job, int made) const {
    Json record = new_record(parameters_);
    record.update({{"made", made}, {"last", made > 0 ? checksum_of(job, made - 1) : Json()}});
    write_record(job, record_path(), record);
  }

private:
  [[nodiscard]] std::string record_path() const { return output_.path + ".json"; }
  [[nodiscard]] Json checksum_of(const Job& job, int k) const {
    return identity_of(job, read_gauge_header(output_at(k).path)).at("checksum");
  }

  Ensemble ensemble_;
  ChainRequest asked_;
  GaugeOutput output_;
  Json parameters_;
};

} // namespace

int run_generate(const JobRequest& request, Ensemble ensemble, const ChainRequest& asked, const GaugeOutput& output) {
  const int count = asked.count.value_or(1);
  require(count <= most_configurations && ensemble.sweeps + (count - 1.0) * asked.every <= INT_MAX,
          "--count is {} and --every is {}; a chain may have {} configurations and {} sweeps", count, asked.every,
          most_configurations, INT_MAX);
  const bool has_extents = ensemble.extents != Extents{};
  require(has_extents || asked.from, "--dim is required, unless --from names a file; see quiver generate --help");
  std::optional<GaugeHeader> start;
  if (asked.from) start = read_gauge_header(*asked.from, has_extents ? std::optional(ensemble.extents) : std::nullopt);
  if (start) ensemble.extents = start->extents;
  const Job job(request, ensemble.extents);
  // The tuner saves one direction while it times an update.
  job.require_memory(1.25 * link_bytes_per_site, link_bytes_per_site);
  const Json checksum = start ? identity_of(job, *start).at("checksum") : Json();

  QuenchedChain chain(ensemble, asked, output);
  const double bytes = bytes_of(job, output);
  const int made = asked.count ? chain.begin(job, checksum) : 0;
  if (made > 0) job.print(fmt::format("The chain has reached sweep {}", chain.sweeps_at(made - 1)));
  if (made >= count) return EXIT_SUCCESS;
  if (start) ensemble.seed = seed_after(ensemble.seed, checksum);
  if (made > 0) start = read_gauge_header(chain.output_at(made - 1).path, ensemble.extents);
  std::optional<GaugeField> links;
  for (int k = made; k < count; k++) {
    const GaugeOutput next = asked.count ? chain.output_at(k) : output;
    Outputs outputs(job.comm());
    outputs.claim_fields(next.path, 1, bytes);
    if (!links) links = start ? links_from(job, *start) : generate_links(job, {ensemble.extents});
    run_sweeps(job, *links, ensemble, k == 0 ? 0 : chain.sweeps_at(k - 1), chain.sweeps_at(k));
    if (asked.count && k == 0) chain.note(job, 0);
    job.print(written_text(job, next, write_gauge(next, *links)));
    if (const int status = outputs.commit(); status != EXIT_SUCCESS) return status;
    if (asked.count) chain.note(job, k + 1);
  }
  return EXIT_SUCCESS;
}

} // namespace quiver::program
