// Batches of vectors on the lattice, to and from files. `parity` is that of vectors with one. Every call is collective.
#pragma once

#include "eigen/eigensolver.hpp"
#include "fields/field_transfer.hpp"
#include "io/vector_file.hpp"

#include <string>

namespace quiver {

// As a SciDAC file with 32 or 64 bits. An old file is replaced only on success.
void write_eigenpairs(const std::string& path, const Eigenpairs& pairs, Parity parity, int bits);
// Throws if that would find no folder or no room for `count` such vectors. It leaves nothing behind.
void check_can_write(const std::string& path, const Field& like, int count, int bits);

struct StoredVectors {
  VectorSet set;     // the first
  bool states_basis; // which is then DeGrand-Rossi
};

// Of a Quiver or SciDAC file. Throws if it is neither, or is damaged.
StoredVectors describe_vectors(const std::string& path, const Communicator& comm);

// `count` vectors of such a file, in the shape and format of `like`. A file of both parities can give one.
Field read_vectors(const std::string& path, const Field& like, Parity parity, int count,
                   GammaBasis basis = GammaBasis::degrand_rossi, int first = 0);

} // namespace quiver
