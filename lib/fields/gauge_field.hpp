// Links as complete matrices in double precision: the form in which they are loaded, measured and smeared. Operators
// read the compressed copies of link_field.hpp. In each split direction the field has a border that repeats the
// neighbouring ranks' links, corners included.
//
// Every write gives the field a new version. Whatever is made from links keeps the version that it came from, and is
// made again when that is no longer the field's: the border here, and Links and CloverField.
#pragma once

#include "core/colour.hpp"
#include "fields/cell.hpp"
#include "fields/lattice.hpp"
#include "runtime/staging.hpp"

#include <optional>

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

  // The link from x one step (+1 or -1) along mu, and moves x there.
  QUIVER_INLINE Link walk(Coords& x, int mu, int step) const {
    const Coords from = x;
    x = shift(x, mu, step);
    return step > 0 ? get(from, mu) : dagger(get(x, mu));
  }
};

struct GaugeWriter : GaugeView {
  QUIVER_INLINE void set(const Coords& x, int mu, const Link& u) const {
    Vector<double, 9> v;
    QUIVER_UNROLL
    for (int k = 0; k < 9; k++) v[k] = u[k / 3][k % 3];
    Cell<Format::f64, 9>::write(data + mu * direction_bytes, index(x), v);
  }

  // For Launch::overwritten.
  [[nodiscard]] std::span<std::byte> bytes() const { return {data, 4 * direction_bytes}; }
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
  struct State;

public:
  // The contents of one field at one time. It does not keep the field alive.
  class Version {
  public:
    bool operator==(const Version& other) const { return number_ == other.number_; }
    // The field, if it still exists and has been written since.
    [[nodiscard]] std::optional<GaugeField> successor() const;

  private:
    friend class GaugeField;
    std::weak_ptr<State> field_;
    std::uint64_t number_ = 0;
  };

  // The contents are arbitrary. `border` is how far beyond a rank's edge kernels may read.
  explicit GaugeField(const Lattice& lattice, int border = 1);

  [[nodiscard]] const Lattice& lattice() const;
  [[nodiscard]] Context& context() const { return lattice().context(); }
  [[nodiscard]] int border() const;
  [[nodiscard]] Version version() const;

  // Each serves one kernel, which is to be queued next. All ranks take the same ones.
  [[nodiscard]] GaugeView read() const; // fills the border if it is stale, and is then collective
  [[nodiscard]] GaugeWriter write();    // for a kernel that reads no border of this field
  [[nodiscard]] GaugeWriter update();   // both at once

  void upload(const void* array, const LinkLayout& layout);
  void download(void* array, const LinkLayout& layout) const;

private:
  explicit GaugeField(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// The device memory of one such field, to check before reading a file.
std::size_t gauge_field_bytes(const Extents& local);

} // namespace quiver
