// The clover term C on both parities, and the copies of it and of its inverse that operators have asked for.
#pragma once

#include "core/format.hpp"
#include "fields/gauge_field.hpp"

#include <map>

namespace quiver {

enum class CloverPart { term, inverse };

// 72 reals a site, even sites first, as in clover_codec.hpp.
struct CloverLayout {
  Format format = Format::f64; // f64 or f32
  Location location = Location::host;
};

class CloverField {
public:
  // Both are collective, and throw if the term is not finite or cannot be inverted.
  CloverField(const Lattice& lattice, const void* array, const CloverLayout& layout);
  // C = 1 - coefficient * sum over mu < nu of gamma_mu gamma_nu (Q - Q^dagger) / 8, with Q the four plaquettes at the
  // site. The coefficient is kappa times c_sw. A boundary sign in the links drops out.
  CloverField(const GaugeField& links, double coefficient);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  // The sum of log |det C| over all sites of a parity.
  [[nodiscard]] double trace_log(Parity parity) const { return trace_log_[index_of(parity)]; }
  // Made at first use.
  [[nodiscard]] const std::byte* data(CloverPart part, Format format, Parity parity) const;
  void download(void* array, CloverPart part, const CloverLayout& layout) const;

private:
  explicit CloverField(const Lattice& lattice);
  [[nodiscard]] Buffer allocate(Format format) const;
  void invert();

  Lattice lattice_;
  std::array<double, 2> trace_log_{};
  mutable std::map<std::pair<CloverPart, Format>, Buffer> copies_;
};

} // namespace quiver
