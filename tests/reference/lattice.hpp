// A periodic lattice. Fields hold the even sites, then the odd ones, each with x running fastest.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace quiver::reference {

using Extents = std::array<int, 4>;
using Coords = std::array<int, 4>;
using Index = std::int64_t;

inline int parity_of(const Coords& x) { return (x[0] + x[1] + x[2] + x[3]) % 2; }

class Lattice {
public:
  explicit Lattice(const Extents& extents) : extents_(extents) {
    for (int mu = 0; mu < 4; mu++)
      if (extents[mu] < 2 || extents[mu] % 2 != 0)
        throw std::invalid_argument(std::string("the ") + "xyzt"[mu] + " extent is " + std::to_string(extents[mu]) +
                                    "; it must be even and positive");
  }

  bool operator==(const Lattice&) const = default;
  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] Index volume() const { return Index{extents_[0]} * extents_[1] * extents_[2] * extents_[3]; }
  [[nodiscard]] Index half_volume() const { return volume() / 2; }

  [[nodiscard]] Index lexicographic(const Coords& x) const {
    return x[0] + extents_[0] * (x[1] + extents_[1] * (x[2] + Index{extents_[2]} * x[3]));
  }

  // The place of x in a field of both parities.
  [[nodiscard]] Index site(const Coords& x) const { return parity_of(x) * half_volume() + lexicographic(x) / 2; }

  [[nodiscard]] Coords coords(Index site) const {
    Coords x{};
    Index rest = 2 * (site % half_volume());
    for (int mu = 0; mu < 4; rest /= extents_[mu++]) x[mu] = static_cast<int>(rest % extents_[mu]);
    if (parity_of(x) != site / half_volume()) x[0]++;
    return x;
  }

  [[nodiscard]] Coords shift(Coords x, int mu, int steps) const {
    x[mu] = (x[mu] + steps) % extents_[mu];
    if (x[mu] < 0) x[mu] += extents_[mu];
    return x;
  }

private:
  Extents extents_;
};

} // namespace quiver::reference
