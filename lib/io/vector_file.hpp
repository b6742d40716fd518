// Quiver's own file of vectors, which does not depend on the rank grid. docs/files.md describes it. A rank's part of a
// vector is a run of complex numbers for each site, with x fastest. Every call is collective.
#pragma once

#include "comm/shared_file.hpp"

#include <complex>
#include <optional>

namespace quiver {

inline constexpr int most_vectors_in_file = 1 << 20;

struct VectorSet {
  Extents extents;
  int numbers; // in a site
  int count;
  int bits = 32;
  std::optional<Parity> parity = {}; // if only its sites are stored

  bool operator==(const VectorSet&) const = default;
};

const char* sites_name(std::optional<Parity> parity); // "all", "even" or "odd"
std::string to_string(const VectorSet& set);

// The sites of one parity lie as those of a lattice with half the x extent.
Subvolume one_parity_of(Subvolume part);

// Either kind can come from a set of either precision.
using SiteNumbers = std::vector<std::complex<float>>;
using WideNumbers = std::vector<std::complex<double>>;

// For multigrid, whose levels have different lattices. It writes version 1: single precision on all sites.
class VectorWriter {
public:
  VectorWriter(const std::string& path, const Communicator& comm, const std::vector<VectorSet>& sets);

  // The vectors come set by set.
  void append(const SiteNumbers& vector, const Subvolume& part);
  // Only now does the file replace an old one.
  void commit() { file_.commit(); }

private:
  Communicator comm_;
  OutputFile file_;
  std::int64_t offset_;
  std::vector<VectorSet> left_; // to be written
};

class VectorReader {
public:
  // Throws if the header is not ours, or disagrees with the file's size.
  VectorReader(std::string path, Communicator comm);

  [[nodiscard]] const std::vector<VectorSet>& sets() const { return sets_; }
  // Throws if the checksum is wrong.
  [[nodiscard]] SiteNumbers next(const VectorSet& set, const Subvolume& part);
  [[nodiscard]] WideNumbers next_wide(const VectorSet& set, const Subvolume& part);

private:
  template <class T> std::vector<std::complex<T>> read(const VectorSet& set, const Subvolume& part);

  std::string path_;
  Communicator comm_;
  std::vector<VectorSet> sets_;
  std::int64_t offset_;
  int number_ = 0;
};

} // namespace quiver
