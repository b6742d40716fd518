// Four-dimensional extents and coordinates. Directions 0, 1, 2, 3 are x, y, z, t, and x runs fastest.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace quiver {

using Extents = std::array<int, 4>;
using Coords = std::array<int, 4>;

enum class Parity { even, odd };

constexpr Parity opposite(Parity p) { return p == Parity::even ? Parity::odd : Parity::even; }
constexpr int index_of(Parity p) { return p == Parity::even ? 0 : 1; }
constexpr Parity parity_of(const Coords& x) {
  return ((x[0] + x[1] + x[2] + x[3]) & 1) != 0 ? Parity::odd : Parity::even;
}
constexpr char axis_name(int mu) { return "xyzt"[mu]; }

constexpr std::int64_t volume_of(const Extents& e) { return std::int64_t{e[0]} * e[1] * e[2] * e[3]; }

constexpr std::int64_t lexicographic(const Coords& x, const Extents& e) {
  return x[0] + e[0] * (x[1] + e[1] * (x[2] + std::int64_t{e[2]} * x[3]));
}

constexpr Coords coords_of(std::int64_t index, const Extents& e) {
  Coords x{};
  for (int mu = 0; mu < 4; mu++) {
    x[mu] = static_cast<int>(index % e[mu]);
    index /= e[mu];
  }
  return x;
}

// The part of a global lattice that one rank holds.
struct Subvolume {
  Extents global;
  Extents local;
  Coords origin;
};

inline constexpr int max_extent = 1 << 14;
// Sites on one rank are counted in 32 bits, halos included. Offsets into memory and global indices have 64.
inline constexpr std::int64_t max_local_volume = std::int64_t{1} << 30;

// "4x6x8x10"
std::string to_string(const Extents& e);

// Throws unless every extent is even and from 2 to max_extent. `what` names the lattice in the message.
void check_extents(const Extents& e, const std::string& what);

} // namespace quiver
