// The sites of a level, and the vectors of a coarse one.
#pragma once

#include "dirac/stencil_args.hpp"
#include "fields/field.hpp"
#include "multigrid/block_product.hpp"
#include "multigrid/settings.hpp"

namespace quiver::mg {

// One rank's sites. They are split by parity if all their extents are even; otherwise all count as even.
struct Sites {
  Subvolume part;
  std::array<bool, 4> split; // whether hops along mu use halos

  explicit Sites(const Geometry& g) : part{g.global, g.extent, g.origin}, split(g.split) {}
  // Those whose sites are the blocks of these.
  [[nodiscard]] Sites coarsened(const Extents& block) const;

  [[nodiscard]] std::vector<Parity> parities() const;
  [[nodiscard]] int parity_count() const {
    return std::ranges::all_of(part.local, [](int n) { return n % 2 == 0; }) ? 2 : 1;
  }
  [[nodiscard]] int volume() const { return static_cast<int>(volume_of(part.local)); }
  // The parity that hops onto `p` come from.
  [[nodiscard]] Parity other(Parity p) const { return parity_count() == 2 ? opposite(p) : p; }
  [[nodiscard]] Parity parity(const Coords& x) const { return parity_count() == 2 ? parity_of(x) : Parity::even; }
  // Within its parity.
  [[nodiscard]] int index(const Coords& x) const {
    return static_cast<int>(lexicographic(x, part.local)) / parity_count();
  }
  // One parity of a field on all sites.
  [[nodiscard]] Field half(const Field& whole, Parity p) const { return parity_count() == 2 ? whole.parity(p) : whole; }
};

// A coarse vector is a plain array of single-precision numbers: parity slowest, then site, chirality and colour.
// Colours are padded to whole tiles of a matrix, and sites to whole tiles of a field. The padding is zero.
class CoarseGrid {
public:
  // To vector kernels it is a field of these cells on a line.
  static constexpr int cell = 12;

  CoarseGrid(Context& context, const Sites& sites, int chiralities, int colours);

  [[nodiscard]] Context& context() const { return line_.context(); }
  [[nodiscard]] const Sites& sites() const { return sites_; }
  [[nodiscard]] int chiralities() const { return chiralities_; }
  [[nodiscard]] int colours() const { return colours_; }
  [[nodiscard]] SiteShape padded_site() const { return {chiralities_, round_up(colours_, tile)}; }
  [[nodiscard]] int numbers() const { return padded_site().numbers(); }
  [[nodiscard]] int slots() const { return slots_; } // padded sites of one parity
  [[nodiscard]] int all_slots() const { return slots_ * sites_.parity_count(); }
  [[nodiscard]] int slot(const Coords& x) const { return index_of(sites_.parity(x)) * slots_ + sites_.index(x); }

  [[nodiscard]] Field new_half(int count) const { return {line_, Shape{cell, 1}, Format::f32, count}; }
  [[nodiscard]] Field new_whole(int count) const {
    return {line_, Shape{cell, sites_.parity_count()}, Format::f32, count};
  }

  // The table of a Product for hops onto a parity, or for a part of them.
  [[nodiscard]] Buffer neighbours(Parity to, const std::optional<HopPart>& part = {}) const;
  [[nodiscard]] int face_sites(int mu) const;
  // The sites of a parity that the ranks along the legs need, leg after leg, each in the order of its halo.
  [[nodiscard]] Buffer faces(Parity from) const;

private:
  [[nodiscard]] int face_index(Coords x, int mu) const;

  Sites sites_;
  int chiralities_;
  int colours_;
  int slots_;
  Lattice line_;
};

// The complex numbers of a coarse vector of one parity, on all ranks and without padding.
inline std::int64_t reduced_dimension(const Sites& sites, int numbers_in_site) {
  return volume_of(sites.part.global) / sites.parity_count() * numbers_in_site;
}

inline std::size_t bytes_of(const Field& batch) { return batch.vector_bytes() * batch.size(); }

inline Number* numbers_of(const Field& coarse, int k) { return reinterpret_cast<Number*>(coarse.data(k)); }

} // namespace quiver::mg
