// Links as complete matrices in double precision: the form in which they are loaded, measured and smeared. Operators
// read the compressed copies of fermion_links.hpp.
#pragma once

#include "fields/site_field.hpp"
#include "runtime/staging.hpp"

namespace quiver {

using GaugeView = SiteView<MatrixElement>;
using GaugeWriter = SiteWriter<MatrixElement>;

enum class LinkOrder {
  natural,      // lexicographic sites, four links each: the order of files
  by_site,      // even sites, then odd, four links each
  by_direction, // four pointers, each to one link for every site, even then odd
  planes,       // as in QDP-JIT: the same on the device, with a plane for each real part and then each imaginary part
};

struct LinkLayout {
  LinkOrder order = LinkOrder::natural;
  Format format = Format::f64; // f64 or f32
  Location location = Location::host;
  // For links that are members of a larger site structure: its size and their offset, in bytes.
  std::size_t site_bytes = 0;
  std::size_t offset = 0;
};

class GaugeField : public SiteField<MatrixElement, 4> {
public:
  using SiteField::SiteField;

  void upload(const void* array, const LinkLayout& layout);
  void download(void* array, const LinkLayout& layout) const;
};

// A caller's momentum is ten reals: the three entries above the diagonal, the imaginary parts of the diagonal, and one
// of padding. Its trace is dropped.
void upload(MomentumField& p, const void* array, const LinkLayout& layout);
void download(void* array, const MomentumField& p, const LinkLayout& layout);

} // namespace quiver
