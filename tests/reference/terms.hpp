// The two terms of M = A - K for each dslash_type, in the DeGrand-Rossi basis. K joins the two parities.
//
//                        A                                                  K
//   Wilson, clover       1, C                                               kappa D
//   twisted              those + 2 kappa (i mu gamma_5 tau_3 - epsilon tau_1)   kappa D
//   domain wall, 5-d     1                                                  kappa_5 (D + 2 H), on five-dimensional
//   parities domain wall, 4-d     1 - 2 kappa_5 H                                    kappa_5 D Moebius              1 +
//   (kappa_b / kappa_c) H                          kappa_b D (b + c H) staggered, asqtad    2 m D Laplace 1 kappa S
#pragma once

#include "reference/fifth.hpp"
#include "reference/twist.hpp"

#include <quda.h>

#include <optional>

namespace quiver::reference {

// The fields that a caller has loaded.
struct Background {
  Links links; // for asqtad, the fat ones
  std::optional<Links> long_links;
  std::optional<Clover> clover;
  std::optional<Clover> clover_inverse;

  explicit Background(Links loaded) : links(std::move(loaded)) {}
  // Also computes the inverse.
  void set_clover(Clover term);
};

bool is_staggered(const QudaInvertParam& param);
bool is_twisted(const QudaInvertParam& param);
bool is_domain_wall(const QudaInvertParam& param);
bool has_clover(const QudaInvertParam& param);
// Of the action's vectors.
int spins_of(const QudaInvertParam& param);
int slices_of(const QudaInvertParam& param);
// What matpc_type says.
Sites matpc_parity(const QudaInvertParam& param);
bool is_symmetric(const QudaInvertParam& param);

// The vectors that the caller passes.
enum class Equation { whole, one_parity };

// The background must outlive the terms.
class Terms {
public:
  Terms(const Background& background, const QudaInvertParam& param);

  // A, its inverse and K, or their adjoints.
  [[nodiscard]] Spinor diagonal(Spinor in, QudaDagType dagger) const;
  [[nodiscard]] Spinor inverse(Spinor in, QudaDagType dagger) const;
  [[nodiscard]] Spinor hop(const Spinor& in, QudaDagType dagger) const;
  // D, D + 2 H or S.
  [[nodiscard]] Spinor bare_hop(const Spinor& in, QudaDagType dagger) const;
  // C or its inverse, with no twist.
  [[nodiscard]] Spinor clover(Spinor in, bool inverted) const;
  // What the Hasenbusch twist, or tm_rho, adds on the parity of matpc_type: to M, or to the even-odd operator if
  // `reduced`. Zero for most actions.
  [[nodiscard]] Spinor hasenbusch(const Spinor& in, QudaDagType dagger, Equation equation, bool reduced) const;

private:
  [[nodiscard]] Twist twist(QudaDagType dagger) const;
  [[nodiscard]] const Clover* clover_field() const;
  [[nodiscard]] Spinor five_dimensional_hop(const Spinor& in, QudaDagType dagger) const;

  const Background& background_;
  QudaInvertParam param_;
  Fifth a_;      // of the 4-d forms of domain-wall quarks
  Fifth before_; // their K is D times this
};

} // namespace quiver::reference
