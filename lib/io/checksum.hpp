// The checksums of lattice files. With rotl a 32-bit left rotation, and items c_i:
//
//   MILC    c_i is the i-th 32-bit word of the data;  the sums are XOR_i rotl(c_i, i mod 29) and the same with 31
//   SciDAC  c_i is the CRC-32 of the bytes of site i; the sums are the same
//   NERSC   the sum of all 32-bit words, modulo 2^32
//
// None depends on the order in which sites are added.
#pragma once

#include "comm/shared_file.hpp"
#include "io/gauge_file.hpp"

namespace quiver {

enum class ChecksumKind { milc, scidac, nersc };

class Checksum {
public:
  Checksum(ChecksumKind kind, const SiteArray& array, std::endian order) : kind_(kind), array_(array), order_(order) {}

  // Adds consecutive local sites, as they lie in the file.
  void add(std::span<const std::byte> sites, std::int64_t first);
  // Over all ranks. Collective.
  [[nodiscard]] ChecksumWords total(const Communicator& comm) const;

private:
  ChecksumKind kind_;
  SiteArray array_;
  std::endian order_;
  ChecksumWords sums_{};
};

} // namespace quiver
