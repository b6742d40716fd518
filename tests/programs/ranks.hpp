// Moves between the global fields of the host reference and the local ones that the library takes. With one rank
// nothing here calls MPI; with more, it uses MPI_COMM_WORLD, which the library starts.
#pragma once

#include "reference/fields.hpp"

#include <mpi.h>
#include <quda.h>

#include <algorithm>

namespace quiver::reference {

enum class RankOrder { t_fastest, x_fastest };

class Ranks {
public:
  // Declares the grid to the library.
  explicit Ranks(const Extents& grid, RankOrder order = RankOrder::t_fastest) : grid_(grid), order_(order) {
    initCommsGridQuda(4, grid_.data(), rank_at, this);
    if (several()) MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    for (int k = 0, rest = rank_; k < 4; rest /= grid_[axis(k++)]) position_[axis(k)] = rest % grid_[axis(k)];
  }
  Ranks(const Ranks&) = delete; // the library may keep `this`
  Ranks& operator=(const Ranks&) = delete;

  [[nodiscard]] int rank() const { return rank_; }

  [[nodiscard]] Lattice global_lattice(Extents local) const {
    for (int mu = 0; mu < 4; mu++) local[mu] *= grid_[mu];
    return Lattice(local);
  }

  // This rank's part of a spinor, of links or of a clover term.
  template <class Field> [[nodiscard]] Field local(const Field& global) const {
    Extents extents = global.lattice.extents();
    for (int mu = 0; mu < 4; mu++) extents[mu] /= grid_[mu];
    return local_part(global, extents, origin(extents));
  }

  // The global spinor, on every rank, bit for bit. Collective.
  [[nodiscard]] Spinor gather(Spinor part) const {
    if (!several()) return part;
    Spinor global(global_lattice(part.lattice.extents()), part.sites, part.spins, part.slices);
    place_part(global, part, origin(part.lattice.extents()));
    constexpr Index chunk = 1 << 26; // MPI counts in ints
    for (Index start = 0; start < std::ssize(global.values); start += chunk) {
      const int words = 2 * static_cast<int>(std::min(chunk, std::ssize(global.values) - start));
      MPI_Allreduce(MPI_IN_PLACE, &global.values[start], words, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
    }
    return global;
  }

private:
  [[nodiscard]] bool several() const { return grid_ != Extents{1, 1, 1, 1}; }
  // The direction that runs k-th fastest.
  [[nodiscard]] int axis(int k) const { return order_ == RankOrder::x_fastest ? k : 3 - k; }

  [[nodiscard]] Coords origin(Extents extents) const {
    for (int mu = 0; mu < 4; mu++) extents[mu] *= position_[mu];
    return extents;
  }

  static int rank_at(const int* position, void* self) {
    const auto& ranks = *static_cast<const Ranks*>(self);
    int rank = 0;
    for (int k = 3; k >= 0; k--) rank = rank * ranks.grid_[ranks.axis(k)] + position[ranks.axis(k)];
    return rank;
  }

  Extents grid_;
  RankOrder order_;
  int rank_ = 0;
  Coords position_{};
};

} // namespace quiver::reference
