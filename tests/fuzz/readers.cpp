// libFuzzer's entry point. QUIVER_FUZZ_READER is gauge, vectors, scidac, settings or tunecache. A reader may accept its
// input or throw Error, and anything else is a finding.
#include "core/error.hpp"
#include "core/log.hpp"
#include "io/gauge_file.hpp"
#include "io/scidac_vectors.hpp"
#include "multigrid/settings.hpp"
#include "tune/cache.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>
#include <sstream>

namespace quiver {
namespace {

void insist(bool holds) {
  if (!holds) std::abort();
}

// The path of a file in memory that holds the bytes.
std::string as_file(const std::string& bytes) {
  static const int descriptor = memfd_create("input", 0);
  insist(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return fmt::format("/proc/self/fd/{}", descriptor);
}

// Some files give no extents, so the seeds' are offered too.
void read_gauge(const std::string& bytes) {
  const std::string path = as_file(bytes);
  GaugeHeader header;
  try {
    header = read_gauge_header(path);
  } catch (const Error&) {
    header = read_gauge_header(path, Extents{2, 2, 2, 2});
  }
  insist(std::ssize(read_links(header, Communicator())) == volume_of(header.extents) * link_reals_per_site);
  verify_observables(header, 0.5, 0.5);
}

void read_vectors(const std::string& bytes) {
  VectorReader reader(as_file(bytes), Communicator());
  for (const VectorSet& set : reader.sets())
    for (int k = 0; k < set.count; k++) (void)reader.next(set, {set.extents, set.extents, {}});
}

// For each lattice and parity that the file could serve.
void read_scidac(const std::string& bytes) {
  const ScidacVectors file(as_file(bytes), Communicator());
  Extents doubled = file.set().extents;
  doubled[0] *= 2;
  for (const Extents& lattice : {file.set().extents, doubled})
    for (const std::optional<Parity> parity : {std::optional<Parity>{}, {Parity::even}, {Parity::odd}})
      if (lattice[0] % 2 == 0 && file.holds(lattice, parity))
        insist(std::ssize(file.read(0, file.set().count, {lattice, lattice, {}}, parity)) == file.set().count);
}

void read_settings(const std::string& bytes) {
  const mg::Settings settings = mg::load_settings(as_file(bytes));
  insist(mg::settings_from_text(to_text(settings)) == settings);
}

// A random line never has the right checksum, so each is also tried with it.
void read_tunecache(const std::string& bytes) {
  std::string text = bytes + "\n";
  std::istringstream lines(bytes);
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.rfind('\t'));
    text += fmt::format("{}\t{:08x}\n", line, crc32_z(0, reinterpret_cast<const Bytef*>(line.data()), line.size()));
  }
  Log log;
  log.this_rank_prints = false;
  TuneCache cache("", "device", "build", log);
  cache.load(text, true);
  const CacheContents contents = parse_cache(text);
  for (const CacheEntry& entry : contents.entries) (void)cache.nearest(entry.key);
  (void)format_cache(contents.entries);
}

auto chosen_reader() {
  const std::map<std::string, void (*)(const std::string&)> readers{{"gauge", read_gauge},
                                                                    {"vectors", read_vectors},
                                                                    {"scidac", read_scidac},
                                                                    {"settings", read_settings},
                                                                    {"tunecache", read_tunecache}};
  const char* name = std::getenv("QUIVER_FUZZ_READER");
  if (name == nullptr || !readers.contains(name))
    end_job("set QUIVER_FUZZ_READER to gauge, vectors, scidac, settings or tunecache");
  return readers.at(name);
}

} // namespace
} // namespace quiver

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto reader = quiver::chosen_reader();
  try {
    reader({data, size});
  } catch (const quiver::Error& error) {
    quiver::insist(*error.what() != '\0');
  }
  return 0;
}
