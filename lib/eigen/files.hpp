// Batches of vectors on the lattice, to and from files. `parity` is that of vectors with one. Every call is collective.
#pragma once

#include "fields/field_transfer.hpp"

#include <string>

namespace quiver {

// In Quiver's own format, with 32 or 64 bits. An old file is replaced only on success.
void write_vectors(const std::string& path, const Field& vectors, Parity parity, int bits);

// The first `count` vectors of a Quiver or SciDAC file, in the shape and format of `like`. A file of both parities can
// give one. SciDAC files do not say what their spin basis is.
Field read_vectors(const std::string& path, const Field& like, Parity parity, int count,
                   GammaBasis basis = GammaBasis::degrand_rossi);

} // namespace quiver
