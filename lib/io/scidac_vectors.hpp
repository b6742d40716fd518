// Vectors in a SciDAC file, as QIO writes them: QUDA's have one record with all vectors side by side in each site, and
// MILC's and ours a record for each vector. A propagator counts as its solutions. Every call is collective.
#pragma once

#include "io/lime.hpp"
#include "io/vector_file.hpp"

namespace quiver {

[[nodiscard]] bool is_lime_file(const std::string& path, const Communicator& comm);

// MILC's file of eigenvectors. It has all sites, so those of the other parity are zero. Spinors must be in the
// DeGrand-Rossi basis.
class ScidacVectorWriter {
public:
  // A site has `slices` colour vectors or spinors, which are flavours or a fifth dimension. Claims the disk space.
  ScidacVectorWriter(const std::string& path, const Communicator& comm, const VectorSet& set, int slices);

  // `vector` has this rank's sites of the set's parity.
  void append(const WideNumbers& vector, const Subvolume& part, std::complex<double> eigenvalue, double residual);
  // Only now does the file replace an old one.
  void commit() { file_.commit(); }

private:
  Communicator comm_;
  VectorSet set_;
  ScidacType type_;
  OutputFile file_;
  ScidacWriter writer_;
};

class ScidacVectors {
public:
  // Throws if the file is damaged, or its records are not all vectors of one kind.
  ScidacVectors(std::string path, Communicator comm);

  // The extents are those of the file. One with a single parity may have half the lattice's in x.
  [[nodiscard]] const VectorSet& set() const { return set_; }
  // Whether the file says that its spinors are in the DeGrand-Rossi basis.
  [[nodiscard]] bool states_basis() const { return states_basis_; }
  // Whether it has the sites of this parity of a lattice, or those of both.
  [[nodiscard]] bool holds(const Extents& lattice, std::optional<Parity> parity) const;

  // Vectors `first` to `first + count - 1` on this rank's sites of that parity. A record is read whole, however few of
  // its vectors are wanted. Throws if a checksum is wrong.
  [[nodiscard]] std::vector<WideNumbers> read(int first, int count, const Subvolume& part,
                                              std::optional<Parity> parity) const;

private:
  struct Record {
    std::int64_t offset;
    int bits;
    int count;
    std::optional<ChecksumWords> checksum;
  };

  void read_header();
  void read_file_xml(const XmlRecord& xml);
  void add_record(const XmlRecord& description, const LimeRecord& data);
  // Hands over the wanted sites: the place of each in a vector of the result, and its bytes.
  void visit(const Record& record, const Subvolume& part, std::optional<Parity> parity,
             const std::function<void(std::int64_t, const std::byte*)>& take) const;

  std::string path_;
  Communicator comm_;
  VectorSet set_{};
  int slices_ = 1;
  bool states_basis_ = false;
  bool has_scalar_source_ = false; // as a propagator's first record
  bool packed_ = false;            // MILC's way: the later half's even sites lie in the odd sites of the earlier half
  std::vector<Record> records_;
};

} // namespace quiver
