// Real numbers on their way between memory, where they are doubles in natural order, and a file.
#pragma once

#include "comm/shared_file.hpp"
#include "io/checksum.hpp"

namespace quiver {

// Stands where a format has a date as free text, so that equal fields give equal files.
inline constexpr std::string_view writer_stamp = "Quiver";

// The global natural-order index of a local site.
constexpr std::int64_t global_site(std::int64_t local, const Subvolume& part) {
  Coords x = coords_of(local, part.local);
  for (int mu = 0; mu < 4; mu++) x[mu] += part.origin[mu];
  return lexicographic(x, part.global);
}

// Fills `out` from stored reals of 32 or 64 bits.
void widen(std::span<double> out, const std::byte* stored, int bits, std::endian order);

// A field to be written, big-endian, with `bits` bits for each real.
struct SiteData {
  std::span<const double> reals;
  int reals_per_site;
  int bits;
  Subvolume part;
  Communicator comm;

  [[nodiscard]] SiteArray array_at(std::int64_t offset) const { return {offset, reals_per_site * bits / 8, part}; }
  [[nodiscard]] std::int64_t file_bytes() const { return array_at(0).bytes(); }
  // Throws unless `reals` covers this rank's sites. Collective.
  void check_size(const std::string& path) const;
  // Returns the checksum of what all ranks wrote. Collective.
  ChecksumWords write(OutputFile& file, std::int64_t offset, ChecksumKind kind) const;
};

} // namespace quiver
