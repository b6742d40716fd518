// What each gauge format provides, and what they share. Private to this layer.
#pragma once

#include "comm/shared_file.hpp"
#include "io/gauge_file.hpp"
#include "io/site_data.hpp"

namespace quiver {

// Each returns nothing if the file is of another format, and throws if it is of this one and damaged.
std::optional<GaugeHeader> read_milc_header(const InputFile& file);
std::optional<GaugeHeader> read_ildg_header(const InputFile& file, const std::optional<Extents>& extents);
std::optional<GaugeHeader> read_nersc_header(const InputFile& file);
std::optional<GaugeHeader> read_openqcd_header(const InputFile& file);

// The only format that is not in natural order.
void read_openqcd_links(std::span<double> links, const GaugeHeader& header, const Communicator& comm);

void write_milc(OutputFile& file, const SiteData& links);
void write_ildg(OutputFile& file, const SiteData& links);
void write_nersc(OutputFile& file, const SiteData& links, double plaquette, double link_trace);

constexpr int site_bytes(const GaugeHeader& header) { return 4 * header.rows * 6 * header.bits / 8; }

// Throws unless the extents are in range and their links fill exactly `bytes` bytes.
void check_data_size(const GaugeHeader& header, std::int64_t bytes);

// How far a mean over links of this precision may lie from what the writer computed. For 32 bits, the writer may have
// used the links before they were rounded, or single-precision products; for 64, a plain sum of billions of terms.
constexpr double observable_rounding(int bits) { return bits == 32 ? 2e-6 : 1e-10; }

} // namespace quiver
