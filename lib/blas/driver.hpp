// The host side of the element-wise and reducing kernels: checks the operands, picks the compiled version, launches.
#pragma once

#include "core/complex.hpp"
#include "fields/field.hpp"
#include "runtime/on_device.hpp"
#include "runtime/reduction.hpp"
#include "runtime/table.hpp"
#include "targets/kernel.hpp"

namespace quiver::blas {

inline constexpr int most_operands = 5;
// Sets of operands.
enum Operand : unsigned { X = 1, Y = 2, Z = 4, W = 8, V = 16 };

struct Usage {
  const char* name;
  unsigned reads;
  unsigned writes;
  unsigned precise; // may have a more precise format than the others
  int flops;        // for each real number
  int sums = 0;
};

// Which cells of a vector are sites, and not padding.
struct Padding {
  Divisor slice;
  int sites;

  explicit Padding(const Lattice& lattice) : slice(padded(lattice.half_volume())), sites(lattice.half_volume()) {}
  // Cells that go together are all sites or all padding.
  [[nodiscard]] QUIVER_INLINE bool holds_site(auto cell) const {
    return sites == slice.value() || slice.remainder(of_site(cell, 0)) < sites;
  }
};

struct ElementRow {
  std::byte* field[most_operands];
  Complex<double> coefficient[3];
  const Complex<double>* on_device; // in their place, if not null
};

struct ElementArgs {
  Padding padding;
  Table<ElementRow, 12> rows;
  const double* step;
};

// One operation's kernel for a format of the operands that are not `precise`, one of those that are, and a cell size.
using KernelChoice = Kernel<ElementArgs> (*)(Format common, Format precise, int cell);

struct Call {
  std::array<const Field*, most_operands> fields;
  std::array<Complexes, 3> coefficients = {};
  const double* step = nullptr;
  OnDevice on_device = {};
};

Reduction run(const Usage& usage, KernelChoice choose, const Call& call, const Live& live);

// Throws unless `other` has the lattice, shape and batch size of `first`.
void require_alike(const Field& first, const Field& other, const char* what);
// The part of a tuning key that describes the operands.
std::string describe(const Field& field, Format second_format);

} // namespace quiver::blas
