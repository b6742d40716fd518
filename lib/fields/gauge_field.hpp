// Links as complete matrices in double precision: the form in which they are loaded, measured and smeared. Operators
// read the compressed copies of link_field.hpp. In each split direction the field has a border that repeats the
// neighbouring ranks' links, corners included.
#pragma once

#include "core/colour.hpp"
#include "fields/cell.hpp"
#include "fields/lattice.hpp"
#include "runtime/staging.hpp"

namespace quiver {

using Link = ColourMatrix<double>;

// Coordinates are local, and may lie in the border.
struct GaugeView {
  std::byte* data;
  std::size_t direction_bytes;
  Extents extent;
  Extents border;

  [[nodiscard]] QUIVER_INLINE Coords shift(Coords x, int mu, int steps) const {
    QUIVER_UNROLL
    for (int nu = 0; nu < 4; nu++) {
      if (nu != mu) continue;
      x[nu] += steps;
      if (border[nu] > 0) continue;
      while (x[nu] >= extent[nu]) x[nu] -= extent[nu];
      while (x[nu] < 0) x[nu] += extent[nu];
    }
    return x;
  }

  [[nodiscard]] QUIVER_INLINE int index(const Coords& x) const {
    int n = 0;
    QUIVER_UNROLL
    for (int mu = 3; mu >= 0; mu--) n = n * (extent[mu] + 2 * border[mu]) + x[mu] + border[mu];
    return n;
  }

  [[nodiscard]] QUIVER_INLINE Link get(const Coords& x, int mu) const {
    const auto v = Cell<Format::f64, 9>::read({data + mu * direction_bytes}, index(x), ReadPath::direct);
    Link u;
    QUIVER_UNROLL
    for (int k = 0; k < 9; k++) u[k / 3][k % 3] = v[k];
    return u;
  }

  QUIVER_INLINE void set(const Coords& x, int mu, const Link& u) const {
    Vector<double, 9> v;
    QUIVER_UNROLL
    for (int k = 0; k < 9; k++) v[k] = u[k / 3][k % 3];
    Cell<Format::f64, 9>::write(data + mu * direction_bytes, index(x), v);
  }

  // The link from x one step (+1 or -1) along mu, and moves x there.
  QUIVER_INLINE Link walk(Coords& x, int mu, int step) const {
    const Coords from = x;
    x = shift(x, mu, step);
    return step > 0 ? get(from, mu) : dagger(get(x, mu));
  }
};

enum class LinkOrder {
  natural,      // lexicographic sites, four links each: the order of files
  by_site,      // even sites, then odd, four links each
  by_direction, // four pointers, each to one link for every site, even then odd
};

struct LinkLayout {
  LinkOrder order = LinkOrder::natural;
  Format format = Format::f64; // f64 or f32
  Location location = Location::host;
  // For links that are members of a larger site structure: its size and their offset, in bytes.
  std::size_t site_bytes = 0;
  std::size_t offset = 0;
};

// A handle: copies share their memory.
class GaugeField {
public:
  // The contents are arbitrary. `border` is how far beyond a rank's edge kernels may read.
  explicit GaugeField(const Lattice& lattice, int border = 1);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] Context& context() const { return lattice_.context(); }
  [[nodiscard]] int border() const { return border_; }
  [[nodiscard]] const GaugeView& view() const { return view_; }
  [[nodiscard]] std::span<std::byte> bytes() const { return buffer_.bytes(); }

  // Collective; it fills the border too.
  void upload(const void* array, const LinkLayout& layout);
  void download(void* array, const LinkLayout& layout) const;
  // Call after changing links, before reading across a rank's edge. Collective.
  void refresh_border();

private:
  Lattice lattice_;
  int border_;
  Buffer buffer_;
  GaugeView view_;
};

// The device memory of one such field, to check before reading a file.
std::size_t gauge_field_bytes(const Extents& local);

} // namespace quiver
