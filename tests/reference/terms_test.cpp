// The twisted, domain-wall and Laplace terms of the reference, against closed forms.
#include "reference/reference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numbers>

namespace quiver::reference {
namespace {

class HostTerms : public testing::Test {
protected:
  static constexpr double bound = 1e-13;

  HostTerms() {
    background.set_clover(compute_clover(background.links, 0.15));
    param.kappa = 0.12;
    param.mu = 0.7;
    param.epsilon = 0.4;
    param.mass = 0.3;
    param.m5 = -1.4;
    param.Ls = 4;
    param.laplace3D = 3;
    param.twist_flavor = QUDA_TWIST_SINGLET;
    for (int s = 0; s < param.Ls; s++) set_coefficients(s, {1.5 + 0.2 * s, 0.3 - 0.1 * s}, {0.5 - 0.1 * s, 0.2 * s});
  }

  void set_coefficients(int s, Complex b, Complex c) {
    std::memcpy(&param.b_5[s], &b, sizeof b);
    std::memcpy(&param.c_5[s], &c, sizeof c);
    b_5.at(s) = b;
    c_5.at(s) = c;
  }

  Operator of(QudaDslashType type) {
    param.dslash_type = type;
    return {background, param};
  }

  [[nodiscard]] Spinor noise(int seed, Sites sites = Sites::all) const {
    return random_spinor(grid, seed, sites, spins_of(param), slices_of(param));
  }

  const Lattice grid{{4, 2, 2, 6}};
  Background background{random_links(grid, 1)};
  QudaInvertParam param{};
  std::array<Complex, 4> b_5{}, c_5{};
};

TEST_F(HostTerms, HaveAdjointsAndSchurComplements) {
  for (const QudaDslashType type :
       {QUDA_TWISTED_MASS_DSLASH, QUDA_TWISTED_CLOVER_DSLASH, QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH,
        QUDA_DOMAIN_WALL_DSLASH, QUDA_DOMAIN_WALL_4D_DSLASH, QUDA_MOBIUS_DWF_DSLASH, QUDA_LAPLACE_DSLASH})
    for (const QudaTwistFlavorType flavours : {QUDA_TWIST_SINGLET, QUDA_TWIST_NONDEG_DOUBLET})
      for (const QudaMatPCType form : {QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD_ASYMMETRIC}) {
        SCOPED_TRACE(testing::Message() << "type " << type << ", flavours " << flavours << ", form " << form);
        param.twist_flavor = flavours;
        param.matpc_type = form;
        param.solve_type = QUDA_DIRECT_PC_SOLVE;
        param.dagger = QUDA_DAG_NO;
        const Operator m = of(type);
        param.dagger = QUDA_DAG_YES;
        const Operator adjoint = of(type);
        for (const Sites sites : {Sites::all, matpc_parity(param)}) {
          const Spinor psi = noise(1, sites);
          const Spinor phi = noise(2, sites);
          EXPECT_LT(std::abs(dot(phi, m.mat(psi)) - dot(adjoint.mat(phi), psi)), bound * norm2(psi));
        }
        // A solution of the whole equation solves the reduced one.
        for (const Operator* k : {&m, &adjoint}) EXPECT_LT(k->residuals(noise(1), k->mat(noise(1))).iterated, bound);
      }
}

// M^dagger M = W^dagger W + (2 kappa mu)^2, because gamma_5 W is Hermitian.
TEST_F(HostTerms, ATwistedMassShiftsTheSquaredOperator) {
  for (const auto& [twisted, plain] : {std::pair{QUDA_TWISTED_MASS_DSLASH, QUDA_WILSON_DSLASH},
                                       {QUDA_TWISTED_CLOVER_DSLASH, QUDA_CLOVER_WILSON_DSLASH}}) {
    const Spinor psi = noise(1);
    const Spinor expected = of(plain).mat_dag_mat(psi) + std::pow(2 * param.kappa * param.mu, 2) * psi;
    EXPECT_LT(relative_distance(of(twisted).mat_dag_mat(psi), expected), bound);
  }
}

// Row s of (b D_W + 1) + (c D_W - 1) H, from projectors, is that of M over 2 kappa_b.
TEST_F(HostTerms, MoebiusIsTheTextbookOperatorWithScaledRows) {
  const Operator m = of(QUDA_MOBIUS_DWF_DSLASH);
  const Spinor psi = noise(1);
  const auto slice = [&](const Spinor& field, int s) {
    Spinor part(grid);
    for (Index site = 0; site < grid.volume(); site++) std::copy_n(field.at(site, 0, s), 12, part.at(site));
    return part;
  };
  const auto d_w = [&](const Spinor& v) { return (4 + param.m5) * v - 0.5 * wilson_hop(background.links, v); };
  const SpinMatrix plus = 0.5 * (SpinMatrix::identity() + gamma5());
  const SpinMatrix minus = SpinMatrix::identity() - plus;
  for (int s = 0; s < 4; s++) {
    const Spinor h = (s == 3 ? -param.mass : 1) * (minus * slice(psi, (s + 1) % 4)) +
                     (s == 0 ? -param.mass : 1) * (plus * slice(psi, (s + 3) % 4));
    const Spinor row = b_5.at(s) * d_w(slice(psi, s)) + slice(psi, s) + c_5.at(s) * d_w(h) - h;
    EXPECT_LT(relative_distance((b_5.at(s) * (4 + param.m5) + 1.0) * slice(m.mat(psi), s), row), bound) << s;
  }
}

TEST_F(HostTerms, TheThreeShamirOperatorsAgree) {
  for (int s = 0; s < 4; s++) set_coefficients(s, 1, 0);
  const Operator moebius = of(QUDA_MOBIUS_DWF_DSLASH);
  const Spinor psi = noise(1);
  EXPECT_LT(relative_distance(of(QUDA_DOMAIN_WALL_4D_DSLASH).mat(psi), moebius.mat(psi)), bound);
  EXPECT_LT(relative_distance(of(QUDA_DOMAIN_WALL_DSLASH).mat(exchange_odd_slices(psi)),
                              exchange_odd_slices(moebius.mat(psi))),
            bound);
}

TEST_F(HostTerms, PlaneWavesAreEigenvectorsOfTheFreeLaplacian) {
  background.links = Links(grid);
  const double p_x = std::numbers::pi / 2;
  const double p_t = std::numbers::pi / 3;
  Spinor wave(grid, Sites::all, 1);
  for (Index site = 0; site < grid.volume(); site++)
    wave.at(site)[1] = std::polar(1.0, p_x * grid.coords(site)[0] + p_t * grid.coords(site)[3]);
  for (const int dimensions : {3, 4}) {
    param.laplace3D = dimensions;
    const double value = 1 - 2 * param.kappa * (std::cos(p_x) + 2 + (dimensions == 4 ? std::cos(p_t) : 0));
    EXPECT_LT(relative_distance(of(QUDA_LAPLACE_DSLASH).mat(wave), value * wave), bound);
  }
}

} // namespace
} // namespace quiver::reference
