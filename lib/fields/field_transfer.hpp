// Spinor fields to and from a caller's arrays, which hold each parity in turn with no padding.
#pragma once

#include "core/random.hpp"
#include "fields/field.hpp"
#include "runtime/staging.hpp"

#include <cstdint>

namespace quiver {

enum class GammaBasis { degrand_rossi, ukqcd, chiral, dirac_pauli };

// From a caller's basis to ours (core/spin.hpp). All are real and orthogonal.
using BasisChange = std::array<std::array<double, 4>, 4>;
BasisChange into_our_basis(GammaBasis basis);

enum class SiteOrder {
  even_odd,
  odd_even,
  natural // lexicographic, for fields of both parities. Cells run slowest
};

struct SpinorLayout {
  Format format = Format::f64; // f64 or f32
  Location location = Location::host;
  GammaBasis basis = GammaBasis::degrand_rossi; // of four-spin fields
  SiteOrder order = SiteOrder::even_odd;
  bool spin_fastest = false; // within a site; otherwise colour is
  // As in QDP-JIT: a plane of all sites for each real part, and then for each imaginary part. A vector of one parity is
  // on the odd sites. The array is on the device.
  bool planes = false;
};

// Vector k of a field, multiplied by `scale` on the way. Sites of several cells lie cell by cell within a parity.
void upload(Field& field, int k, const void* array, const SpinorLayout& layout, double scale = 1);
void download(void* array, const Field& field, int k, const SpinorLayout& layout, double scale = 1);

// Gaussian noise that depends on the seed, the global site and the vector's number alone. The numbers start at
// `first`, so a batch can be filled in parts. A field of one parity is taken as even.
void fill_with_noise(Field& field, std::uint64_t seed, int first = 0, RandomUse use = RandomUse::noise);

} // namespace quiver
