// Fields in the layouts that the C API takes, and their linear algebra.
#pragma once

#include "reference/lattice.hpp"
#include "reference/matrix.hpp"

#include <vector>

namespace quiver::reference {

enum class Sites { even, odd, all };

// Where a hop from these sites lands.
inline Sites neighbours_of(Sites sites) {
  if (sites == Sites::all) return Sites::all;
  return sites == Sites::even ? Sites::odd : Sites::even;
}

// A quark field in QUDA_DIRAC_ORDER, with 4 spins or, for staggered quarks, 1. Each parity holds its slices in turn:
// two flavours, or the fifth dimension.
struct Spinor {
  Lattice lattice;
  Sites sites;
  int spins;
  int slices;
  std::vector<Complex> values;

  // Zero.
  explicit Spinor(const Lattice& on, Sites subset = Sites::all, int spin_count = 4, int slice_count = 1);

  // The field holds the sites from first_site() up to, but not including, end_site().
  [[nodiscard]] Index first_site() const { return sites == Sites::odd ? lattice.half_volume() : 0; }
  [[nodiscard]] Index end_site() const { return sites == Sites::even ? lattice.half_volume() : lattice.volume(); }
  [[nodiscard]] int per_site() const { return 3 * spins; }
  // The three colours of one spin.
  Complex* at(Index site, int spin = 0, int slice = 0) { return &values[place(site, spin, slice)]; }
  [[nodiscard]] const Complex* at(Index site, int spin = 0, int slice = 0) const {
    return &values[place(site, spin, slice)];
  }
  [[nodiscard]] Index place(Index site, int spin, int slice) const {
    const Index half = lattice.half_volume();
    const Index here = site - first_site();
    return (here + (slice + (here < half ? 0 : slices - 1)) * half) * per_site() + 3 * spin;
  }
  void* data() { return values.data(); }
};

// Links in QUDA_MILC_GAUGE_ORDER.
struct Links {
  Lattice lattice;
  std::vector<ColourMatrix> values;

  // Unit matrices.
  explicit Links(const Lattice& on) : lattice(on), values(4 * on.volume(), ColourMatrix::identity()) {}

  ColourMatrix& operator()(const Coords& x, int mu) { return values[4 * lattice.site(x) + mu]; }
  const ColourMatrix& operator()(const Coords& x, int mu) const { return values[4 * lattice.site(x) + mu]; }
  void* data() { return values.data(); }
};

// A copy of links in QUDA_QDP_GAUGE_ORDER.
class QdpLinks {
public:
  explicit QdpLinks(const Links& links);
  // The four pointers.
  void* data();
  [[nodiscard]] Links in_milc_order() const;

private:
  Lattice lattice_;
  std::vector<ColourMatrix> values_;
  std::array<ColourMatrix*, 4> directions_{};
};

// A clover term in QUDA_PACKED_CLOVER_ORDER.
struct Clover {
  Lattice lattice;
  std::vector<double> values;

  // Zero.
  explicit Clover(const Lattice& on) : lattice(on), values(72 * on.volume()) {}
  void* data() { return values.data(); }
};

// The block of extents `local` that starts at `origin`, whose coordinates are even, as a field of its own.
Spinor local_part(const Spinor& global, const Extents& local, const Coords& origin);
Links local_part(const Links& global, const Extents& local, const Coords& origin);
Clover local_part(const Clover& global, const Extents& local, const Coords& origin);
// Puts such a block back.
void place_part(Spinor& global, const Spinor& part, const Coords& origin);

Spinor parity_part(const Spinor& full, Sites parity);
// One even and one odd field, in either order.
Spinor join(const Spinor& a, const Spinor& b);

// Exchanges the two parities of every odd slice. That takes a field of both parities from the four-dimensional
// checkerboard to the five-dimensional one, and back.
Spinor exchange_odd_slices(Spinor full);

// Fields that meet must have the same lattice, sites, spins and slices; otherwise these throw.
Spinor operator+(Spinor a, const Spinor& b);
Spinor operator-(Spinor a, const Spinor& b);
Spinor operator*(Complex factor, Spinor a);
// The sum of conj(a) b.
Complex dot(const Spinor& a, const Spinor& b);
double norm2(const Spinor& a);
// |a - expected| / |expected|, or 0 if they are equal.
double relative_distance(const Spinor& a, const Spinor& expected);
// The largest error of a component, over the largest component of `expected`.
double max_deviation(const Spinor& a, const Spinor& expected);
// The root of the mean over sites of |r|^2 / |x|^2, each with all its slices. A site where x vanishes counts as 1.
double heavy_quark_residual(const Spinor& r, const Spinor& x);

} // namespace quiver::reference
