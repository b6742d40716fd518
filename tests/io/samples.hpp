// Gauge fields and files for tests, made by plain code that shares nothing with lib/io.
#pragma once

#include "io/gauge_file.hpp"
#include "support/ranks.hpp"

namespace quiver::test {

// A whole lattice, in natural order.
struct Links {
  Extents extents;
  std::vector<double> reals;

  [[nodiscard]] std::int64_t index(const Coords& x, int mu) const { return (4 * lexicographic(x, extents) + mu) * 18; }
  [[nodiscard]] double plaquette() const;
  [[nodiscard]] double link_trace() const;
};

Links random_links(const Extents& extents);

std::string bytes_of(std::uint64_t value, int count, std::endian order = std::endian::big);
std::string bytes_of(std::span<const double> reals, int bits, std::endian order = std::endian::big);
std::string lime_record(const std::string& type, const std::string& payload);
std::string nersc_file(const Links& links, int rows, int bits, std::endian order);
std::string openqcd_file(const Links& links);

// The checksum of a whole lattice's bytes.
std::array<std::uint32_t, 2> scidac_sums(const std::string& data, std::size_t site_bytes);
// The records that open a SciDAC file, and those of one field with `count` vectors of `numbers` a site.
std::string scidac_start(const Extents& extents, const std::string& file_xml);
std::string scidac_field(std::span<const double> reals, int bits, int numbers, int count);

// Replaces the first `from`, which must be there.
std::string replaced(std::string text, const std::string& from, const std::string& to);

class GaugeFiles : public testing::Test {
protected:
  // Can be split along any direction on 2 ranks, and on 3 and 4.
  static constexpr Extents lattice{4, 12, 8, 4};

  // The bytes that the library writes on one rank.
  [[nodiscard]] std::string written(OutputFormat format, std::optional<int> bits = std::nullopt) const;
  // This rank's part of the links in a file with these bytes.
  std::vector<double> read(const std::string& bytes, const std::optional<Extents>& extents = std::nullopt) const;
  [[nodiscard]] std::vector<double> my_part(const Links& whole) const {
    return part_of(whole.reals, comm.split(lattice));
  }
  // Expects the file to be refused with all these parts in the message.
  void expect_refusal(const std::string& bytes, const std::vector<std::string>& parts,
                      const std::optional<Extents>& extents = std::nullopt) const;

  Links links = random_links(lattice);
  Communicator comm = on_grid(choose_grid(lattice, job_size()));
  SharedFolder folder;
};

} // namespace quiver::test
