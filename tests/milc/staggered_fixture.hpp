// HISQ-like links, and the staggered calls as MILC makes them.
#pragma once

#include "milc/fixture.hpp"

namespace quiver::test {

inline constexpr int changed = -1;
inline constexpr int unchanged = 0;
inline constexpr double mass = 0.3;
inline constexpr std::array parities{Sites::even, Sites::odd};

struct Outcome {
  double residual = -1;
  double heavy_quark = -1;
  int iterations = unchanged;
};

class MilcStaggered : public Milc {
protected:
  void SetUp() override {
    Milc::SetUp();
    make_links(1);
  }

  // New contents behind the same pointers.
  void make_links(std::uint64_t seed, double naik_epsilon = 0) {
    const HostLinks links = phased(reference::random_links(whole, seed, 0.4));
    fat = reference::with_noise(links, seed, 0.05);
    three_link = reference::long_links(links, -(1 + naik_epsilon) / 24);
    epsilon = naik_epsilon;
    publish();
  }

  void publish() {
    for (const auto& [to, from] : {std::pair{&my_fat, &fat}, {&my_long, &three_link}}) {
      const HostLinks part = mine(*from);
      to->assign(part.values.begin(), part.values.end());
    }
  }

  // With only the members that MILC sets.
  [[nodiscard]] QudaInvertArgs_t args(Sites parity, int mixed_precision = 0) const {
    auto result = uninitialised<QudaInvertArgs_t>();
    result.max_iter = 2000;
    result.evenodd = parity == Sites::even ? QUDA_EVEN_PARITY : QUDA_ODD_PARITY;
    result.mixed_precision = mixed_precision;
    result.tadpole = 1;
    result.naik_epsilon = epsilon;
    return result;
  }

  [[nodiscard]] Spinor noise(std::uint64_t seed) const { return reference::random_spinor(whole, seed, Sites::all, 1); }
  [[nodiscard]] Spinor zero() const { return Spinor(whole, Sites::all, 1); }

  [[nodiscard]] Spinor hop(const Spinor& x) const {
    return reference::staggered_hop(fat, x) + reference::staggered_hop(three_link, x, 3);
  }

  [[nodiscard]] Spinor residual(const Spinor& x, const Spinor& b, Sites parity, double shift) const {
    const Spinor half = parity_part(x, parity);
    return parity_part(b, parity) - (shift * half - hop(hop(half)));
  }

  [[nodiscard]] double relative_residual(const Spinor& x, const Spinor& b, Sites parity,
                                         double shift = 4 * mass * mass) const {
    return std::sqrt(norm2(residual(x, b, parity, shift)) / norm2(parity_part(b, parity)));
  }

  Outcome invert(Spinor& x, const Spinor& b, const QudaInvertArgs_t& how, int signal, double tol = 1e-10,
                 double tol_hq = 0, double m = mass) {
    Spinor my_x = mine(x);
    Outcome out{.iterations = signal};
    qudaInvert(2, 2, m, how, tol, tol_hq, my_fat.data(), my_long.data(), mine(b).data(), my_x.data(), &out.residual,
               &out.heavy_quark, &out.iterations);
    x = gathered(my_x);
    return out;
  }

  // The error of qudaDslash, on both parities in turn.
  double dslash_error(int signal) {
    const Spinor source = noise(7);
    Spinor result = mine(zero());
    for (const Sites parity : parities) {
      auto how = args(parity);
      how.max_iter = how.mixed_precision = -1;
      qudaDslash(2, 2, how, my_fat.data(), my_long.data(), mine(source).data(), result.data(), &signal);
    }
    return relative_distance(gathered(result), hop(source));
  }

  HostLinks fat{whole};
  HostLinks three_link{whole};
  std::vector<reference::ColourMatrix> my_fat;
  std::vector<reference::ColourMatrix> my_long;
  double epsilon = 0;
};

} // namespace quiver::test
