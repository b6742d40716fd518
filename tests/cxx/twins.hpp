// The C++ API beside the plain reference, which holds the whole lattice on every rank. Ranks split t.
#pragma once

#include "reference/reference.hpp"

#include <quiver/quiver.hpp>

#include <gmock/gmock.h>

#include <cmath>

namespace quiver::test {

using Array = std::vector<std::complex<double>>;
using reference::Spinor;

inline constexpr double kappa = 0.12;
inline constexpr double csw = 1.3;
inline constexpr double mass = 0.3;
inline constexpr double twisted_mu = -0.2;

enum class Action { wilson, clover, staggered, hisq, twisted };

template <class... Parts> auto Refuses(Parts... parts) {
  return testing::ThrowsMessage<std::runtime_error>(testing::AllOf(testing::HasSubstr(parts)...));
}

// This rank's sites in the API's order, from a whole field with even sites first.
inline Array local_array(const Lattice& lattice, const std::complex<double>* whole, int per_site) {
  const reference::Lattice global(lattice.extents());
  Array array;
  for (std::size_t i = 0; i < lattice.local_sites(); i++) {
    reference::Coords x = lattice.local_origin();
    for (std::size_t mu = 0, rest = i; mu < 4; rest /= lattice.local_extents()[mu++])
      x[mu] += static_cast<int>(rest % lattice.local_extents()[mu]);
    array.insert(array.end(), whole + global.site(x) * per_site, whole + (global.site(x) + 1) * per_site);
  }
  return array;
}

inline Array local_array(const Lattice& lattice, const reference::Links& links) {
  return local_array(lattice, reinterpret_cast<const std::complex<double>*>(links.values.data()), 36);
}

// HISQ gets a rotation of unit links, on which its fat links are known: 9/8 of the thin ones.
inline reference::Links links_for(Action action, const Extents& extents) {
  const reference::Lattice whole(extents);
  if (action == Action::hisq) return reference::rotate(reference::random_rotation(whole, 1), reference::Links(whole));
  return reference::random_links(whole, 1, 0.3);
}

struct Masses {
  double kappa;
  double mass;
};

inline Operator operator_for(Action action, const Links& links, TimeBoundary time, Masses m) {
  if (action == Action::wilson) return Operator::wilson(links, m.kappa, time);
  if (action == Action::clover) return Operator::clover(links, m.kappa, csw, time);
  if (action == Action::twisted) return Operator::twisted_mass(links, m.kappa, twisted_mu, csw, time);
  return action == Action::staggered ? Operator::staggered(links, m.mass, time) : Operator::hisq(links, m.mass, time);
}

// An operator of the API and its twin in the reference.
struct Twins {
  Twins(const Context& context, const Extents& extents, Action action, TimeBoundary time = TimeBoundary::antiperiodic,
        Masses masses = {kappa, mass})
      : lattice(context, extents), background(links_for(action, extents)),
        matrix(operator_for(action, Links(lattice, local_array(lattice, background.links)), time, masses)) {
    constexpr std::array types{QUDA_WILSON_DSLASH, QUDA_CLOVER_WILSON_DSLASH, QUDA_STAGGERED_DSLASH, QUDA_ASQTAD_DSLASH,
                               QUDA_TWISTED_CLOVER_DSLASH};
    param.dslash_type = types.at(static_cast<int>(action));
    param.kappa = masses.kappa;
    param.mass = masses.mass;
    param.mu = twisted_mu;
    param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
    param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
    param.matpc_type = QUDA_MATPC_EVEN_EVEN;
    reference::Links& links = background.links;
    links = with_time_boundary(links, time == TimeBoundary::periodic ? 1 : -1);
    if (reference::is_staggered(param)) links = with_staggered_phases(links);
    if (reference::has_clover(param)) background.set_clover(compute_clover(links, masses.kappa * csw));
    if (action != Action::hisq) return;
    background.long_links = long_links(links, -1.0 / 24);
    for (auto& link : links.values)
      for (auto& entry : link.entries) entry *= 9.0 / 8;
  }

  [[nodiscard]] Spinor noise(int seed) const {
    return random_spinor(background.links.lattice, seed, reference::Sites::all, reference::is_staggered(param) ? 1 : 4);
  }

  [[nodiscard]] Spinor times(const Spinor& psi, QudaDagType dagger = QUDA_DAG_NO) const {
    QudaInvertParam chosen = param;
    chosen.dagger = dagger;
    return reference::Operator(background, chosen).mat(psi);
  }

  [[nodiscard]] Vectors batch(const std::vector<Spinor>& whole) const {
    Vectors vectors(matrix, static_cast<int>(whole.size()));
    for (int k = 0; const Spinor& psi : whole)
      vectors.set(k++, local_array(lattice, psi.values.data(), psi.per_site()));
    return vectors;
  }

  // Over this rank's sites, in units of `scale`.
  [[nodiscard]] double error(const Vectors& found, int k, const Spinor& expected, double scale = 1) const {
    const Array wanted = local_array(lattice, expected.values.data(), expected.per_site());
    const Array values = found.get(k);
    double sum = 0;
    for (std::size_t i = 0; i < wanted.size(); i++) sum += std::norm(values.at(i) / scale - wanted[i]);
    return std::sqrt(sum / static_cast<double>(wanted.size()));
  }

  Lattice lattice;
  reference::Background background;
  Operator matrix;
  QudaInvertParam param = newQudaInvertParam();
};

} // namespace quiver::test
