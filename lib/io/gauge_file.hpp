// Gauge configuration files. docs/files.md describes the formats.
//
// In memory a rank's links, those of comm.split(extents), are in natural order: sites with x fastest, at each site
// U_x, U_y, U_z, U_t, each link row by row, each element real part first. They carry no phases or boundary signs.
// The plaquette and the link trace are normalised to 1 on unit links, and are means over all sites.
#pragma once

#include "comm/communicator.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace quiver {

inline constexpr int reals_per_link = 18;
inline constexpr int link_reals_per_site = 4 * reals_per_link;

enum class GaugeFormat { milc_v5, ildg, scidac, nersc_3x3, nersc_2row, openqcd };

// The enumerator's own name.
std::string_view name_of(GaugeFormat format);

// NERSC has only the first word.
using ChecksumWords = std::array<std::uint32_t, 2>;

// A number in a header, with the error that its printed digits and the links' precision allow.
struct StoredValue {
  double value;
  double tolerance;
};

struct GaugeHeader {
  std::string path;
  GaugeFormat format = GaugeFormat::ildg;
  Extents extents{};
  int bits = 64;
  int rows = 3; // stored for each link
  std::endian byte_order = std::endian::big;
  std::int64_t data_offset = 0;
  std::optional<ChecksumWords> checksum;
  std::optional<StoredValue> plaquette;
  std::optional<StoredValue> link_trace;
};

// Recognises the format by content, and checks the extents against the file's size. `extents` are needed if the file
// does not give them, and must agree if it does. Not collective: each rank calls it, before or after the grid is
// chosen.
GaugeHeader read_gauge_header(const std::string& path, const std::optional<Extents>& extents = std::nullopt);

// This rank's links as stored, widened to double and not projected. Throws on every rank if the checksum is wrong, or
// if a link is neither in SU(3) up to rounding nor one of the zero links of an open boundary. Collective.
std::vector<double> read_links(const GaugeHeader& header, const Communicator& comm);

// Throws if values computed from the links contradict those in the header.
void verify_observables(const GaugeHeader& header, double plaquette, double link_trace);

enum class OutputFormat { ildg, nersc, milc };

// By the ending .ildg, .lime, .nersc or .milc, in either case.
std::optional<OutputFormat> format_named_by(const std::string& path);

// Replaces `path` in one step, or throws and leaves it as it was. `bits` is 32 or 64, by default the most that the
// format holds (32 for MILC). Links that read_links would refuse are refused. Collective.
void write_links(const std::string& path, OutputFormat format, std::span<const double> links, const Extents& extents,
                 const Communicator& comm, double plaquette, double link_trace, std::optional<int> bits = std::nullopt);

} // namespace quiver
