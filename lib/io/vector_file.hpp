// Quiver's own file of vectors, which does not depend on the rank grid. docs/files.md describes it. A rank's part of a
// vector is a run of complex numbers for each site, with x fastest. Every call is collective.
#pragma once

#include "comm/shared_file.hpp"

#include <complex>

namespace quiver {

struct VectorSet {
  Extents extents;
  int numbers; // in a site
  int count;

  bool operator==(const VectorSet&) const = default;
};

std::string to_string(const VectorSet& set);

using SiteNumbers = std::vector<std::complex<float>>;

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
};

class VectorReader {
public:
  // Throws if the header is not ours, or disagrees with the file's size.
  VectorReader(std::string path, Communicator comm);

  [[nodiscard]] const std::vector<VectorSet>& sets() const { return sets_; }
  // Throws if the checksum is wrong.
  [[nodiscard]] SiteNumbers next(const VectorSet& set, const Subvolume& part);

private:
  std::string path_;
  Communicator comm_;
  std::vector<VectorSet> sets_;
  std::int64_t offset_;
  int number_ = 0;
};

} // namespace quiver
