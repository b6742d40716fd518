#include "io/gauge_file.hpp"

#include "core/error.hpp"
#include "io/formats.hpp"
#include "io/link_check.hpp"
#include "io/text.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>

namespace quiver {
namespace {

constexpr std::array<std::string_view, 6> format_names{"milc_v5",   "ildg",       "scidac",
                                                       "nersc_3x3", "nersc_2row", "openqcd"};

ChecksumKind checksum_kind(GaugeFormat format) {
  if (format == GaugeFormat::milc_v5) return ChecksumKind::milc;
  return format == GaugeFormat::ildg || format == GaugeFormat::scidac ? ChecksumKind::scidac : ChecksumKind::nersc;
}

std::string to_text(const ChecksumWords& sums, ChecksumKind kind) {
  return kind == ChecksumKind::nersc ? fmt::format("{:08x}", sums[0]) : fmt::format("{:08x} {:08x}", sums[0], sums[1]);
}

GaugeHeader recognise(const InputFile& file, const std::optional<Extents>& extents) {
  require(file.size() > 0, "'{}' is empty", file.path());
  if (auto header = read_milc_header(file)) return *header;
  if (auto header = read_ildg_header(file, extents)) return *header;
  if (auto header = read_nersc_header(file)) return *header;
  if (auto header = read_openqcd_header(file)) return *header; // last: it has no magic number
  fail(
      "'{}' is not a MILC, ILDG, SciDAC, NERSC or openQCD gauge file, or is truncated: it has {} bytes and starts with "
      "'{}'",
      file.path(), file.size(), printable(file.read_up_to(16, 0)));
}

std::vector<double> allocate_links(const GaugeHeader& header, const Subvolume& part, int ranks_on_host) {
  const std::size_t reals = volume_of(part.local) * link_reals_per_site;
  const std::size_t bytes = reals * sizeof(double);
  const std::size_t page = sysconf(_SC_PAGESIZE);
  const std::size_t installed = sysconf(_SC_PHYS_PAGES) * page;
  const OutOfMemory too_large(fmt::format("'{}': the {} lattice is too large for memory: its links need {:.2f} GB on "
                                          "this host, which has {:.2f} GB in all; "
                                          "use more hosts",
                                          header.path, to_string(header.extents), 1e-9 * bytes * ranks_on_host,
                                          1e-9 * installed));
  if (bytes > installed / ranks_on_host) throw OutOfMemory(too_large);
  std::vector<double> links;
  try {
    links.reserve(reals);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(too_large);
  }
  // Faulting in small pages takes longer than reading the file. This is only a hint.
  const auto start = reinterpret_cast<std::uintptr_t>(links.data());
  madvise(reinterpret_cast<void*>(start - start % page), bytes, MADV_HUGEPAGE);
  links.resize(reals);
  return links;
}

void read_natural_order(std::span<double> links, const GaugeHeader& header, const Communicator& comm) {
  const SiteArray array{header.data_offset, site_bytes(header), comm.split(header.extents)};
  const ChecksumKind kind = checksum_kind(header.format);
  const std::size_t link_bytes = array.site_bytes / 4;
  Checksum checksum(kind, array, header.byte_order);
  read_sites(header.path, array, comm, [&](std::span<const std::byte> sites, std::int64_t first) {
    if (header.checksum) checksum.add(sites, first);
    double* link = &links[first * link_reals_per_site];
    for (std::size_t at = 0; at < sites.size(); at += link_bytes, link += reals_per_link) {
      widen(std::span(link, 6 * header.rows), &sites[at], header.bits, header.byte_order);
      if (header.rows == 2) complete_third_row(link);
    }
  });
  if (!header.checksum) return;
  const ChecksumWords found = checksum.total(comm);
  require(found == *header.checksum, "'{}' is damaged: its stored checksum is {}, but its links give {}", header.path,
          to_text(*header.checksum, kind), to_text(found, kind));
}

void verify(const GaugeHeader& header, std::string_view name, const std::optional<StoredValue>& stored, double found) {
  if (stored)
    require(std::abs(found - stored->value) <= stored->tolerance,
            "'{}': the header's {} is {:.12g}, but the links give {:.12g}; rounding explains a difference of {:.1e}",
            header.path, name, stored->value, found, stored->tolerance);
}

} // namespace

std::string_view name_of(GaugeFormat format) { return format_names.at(static_cast<std::size_t>(format)); }

void check_data_size(const GaugeHeader& header, std::int64_t bytes) {
  for (int mu = 0; mu < 4; mu++)
    require(header.extents[mu] >= 1 && header.extents[mu] <= max_extent,
            "'{}': lattice {}: the {} extent {} is not between 2 and {}", header.path, to_string(header.extents),
            axis_name(mu), header.extents[mu], max_extent);
  const auto needed = static_cast<__int128_t>(volume_of(header.extents)) * site_bytes(header);
  require(needed == bytes, "'{}' {}: the {}-bit links of a {} lattice need {} bytes, and the file has {} for them",
          header.path,
          needed > bytes ? "is truncated, or its extents disagree with its size"
                         : "has extents that disagree with its size",
          header.bits, to_string(header.extents), needed, bytes);
}

GaugeHeader read_gauge_header(const std::string& path, const std::optional<Extents>& extents) {
  if (extents) check_extents(*extents, "the given lattice");
  GaugeHeader header = recognise(InputFile(path), extents);
  check_extents(header.extents, fmt::format("'{}': lattice", path));
  if (extents)
    require(*extents == header.extents, "'{}' holds a {} lattice, but {} was given; leave out --dim", path,
            to_string(header.extents), to_string(*extents));
  return header;
}

std::vector<double> read_links(const GaugeHeader& header, const Communicator& comm) {
  const ChecksumWords sums = header.checksum.value_or(ChecksumWords{});
  comm.require_agreement("the gauge file", fmt::format("format={} lattice={} bits={} offset={} checksum={:x},{:x}",
                                                       name_of(header.format), to_string(header.extents), header.bits,
                                                       header.data_offset, sums[0], sums[1]));
  const Subvolume part = comm.split(header.extents);
  std::vector<double> links;
  comm.fail_together([&] { links = allocate_links(header, part, comm.ranks_on_host()); });
  (header.format == GaugeFormat::openqcd ? read_openqcd_links : read_natural_order)(links, header, comm);
  check_links(links, header.bits, part, comm, fmt::format("'{}'", header.path));
  return links;
}

void verify_observables(const GaugeHeader& header, double plaquette, double link_trace) {
  verify(header, "plaquette", header.plaquette, plaquette);
  verify(header, "link trace", header.link_trace, link_trace);
}

std::optional<OutputFormat> format_named_by(const std::string& path) {
  const std::string name = upper_case(path);
  if (name.ends_with(".ILDG") || name.ends_with(".LIME")) return OutputFormat::ildg;
  if (name.ends_with(".NERSC")) return OutputFormat::nersc;
  if (name.ends_with(".MILC")) return OutputFormat::milc;
  return std::nullopt;
}

void write_links(const std::string& path, OutputFormat format, std::span<const double> links, const Extents& extents,
                 const Communicator& comm, double plaquette, double link_trace, std::optional<int> bits) {
  const int most_bits = format == OutputFormat::milc ? 32 : 64;
  const SiteData data{links, link_reals_per_site, bits.value_or(most_bits), comm.split(extents), comm};
  require(data.bits == 32 || data.bits == most_bits,
          "cannot write '{}' with {} bits; MILC files have 32, and ILDG and NERSC files 32 or 64", path, data.bits);
  data.check_size(path);
  check_links(links, data.bits, data.part, comm, fmt::format("cannot write '{}'", path));

  OutputFile file(path, comm);
  switch (format) {
  case OutputFormat::ildg: write_ildg(file, data); break;
  case OutputFormat::nersc: write_nersc(file, data, plaquette, link_trace); break;
  case OutputFormat::milc: write_milc(file, data); break;
  }
  file.commit();
}

} // namespace quiver
