// How a site kernel (cells.hpp) reads and writes.
#pragma once

#include "dirac/cells.hpp"
#include "dirac/chiral.hpp"
#include "fields/cell.hpp"
#include "target/compile.hpp"

namespace quiver {

// The cells of one site of one vector.
template <Format format> class CellsOfSite {
public:
  using T = Real<format>;

  QUIVER_INLINE CellsOfSite(const CellOperands& operands, int site, int vector)
      : operands_(operands), vectors_(operands.vectors[vector]), site_(site) {}

  [[nodiscard]] QUIVER_INLINE Spinor<T> read(int cell) const {
    return Cell<format, 12>::read({vectors_.in}, place(cell), ReadPath::readonly);
  }

  // Writes the Blend of v.
  QUIVER_INLINE void finish(int cell, Spinor<T> v) const {
    v = static_cast<T>(operands_.a) * v;
    if (vectors_.x != nullptr)
      v = mad(static_cast<T>(operands_.b), Cell<format, 12>::read({vectors_.x}, place(cell), ReadPath::direct), v);
    Cell<format, 12>::write(vectors_.out, place(cell), v);
  }

private:
  [[nodiscard]] QUIVER_INLINE int place(int cell) const { return cell * operands_.stride + site_; }

  const CellOperands& operands_;
  CellOperands::Vectors vectors_;
  int site_;
};

} // namespace quiver
