// The reference judges the library, so it is itself held to identities that no other code went into.
#include "reference/reference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace quiver::reference {
namespace {

constexpr double tiny = 1e-13;
constexpr Complex i{0, 1};
const Lattice lattice({4, 6, 2, 8});
constexpr std::array matpc_types{QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD, QUDA_MATPC_EVEN_EVEN_ASYMMETRIC,
                                 QUDA_MATPC_ODD_ODD_ASYMMETRIC};

template <int n> double distance(const Square<n>& a, const Square<n>& b) {
  return std::sqrt(trace(adjoint(a - b) * (a - b)).real());
}

QudaInvertParam parameters(QudaDslashType type) {
  QudaInvertParam param{};
  param.dslash_type = type;
  param.kappa = 0.12;
  param.mass = 0.3;
  param.gamma_basis = QUDA_UKQCD_GAMMA_BASIS;
  return param;
}

Background background_of(const Links& links) {
  Background background(links);
  background.long_links = long_links(links, -1.0 / 24);
  background.set_clover(compute_clover(links, 0.15));
  return background;
}

// A constant spinor times exp(i p.x), and p. The momentum fits an antiperiodic time boundary.
std::pair<Spinor, std::array<double, 4>> plane_wave(int spins) {
  std::array<double, 4> p{1, 2, 0, 1.5};
  for (int mu = 0; mu < 4; mu++) p[mu] *= 2 * std::numbers::pi / lattice.extents()[mu];
  Spinor psi(lattice, Sites::all, spins);
  for (Index site = 0; site < lattice.volume(); site++) {
    const Coords x = lattice.coords(site);
    const Complex wave = std::polar(1.0, p[0] * x[0] + p[1] * x[1] + p[2] * x[2] + p[3] * x[3]);
    for (int k = 0; k < psi.per_site(); k++) psi.at(site)[k] = wave * Complex(k + 1, k * k - 4);
  }
  return {psi, p};
}

TEST(Lattice, OrdersEvenSitesFirst) {
  EXPECT_EQ(lattice.site({1, 1, 0, 0}), 2);
  EXPECT_EQ(lattice.site({0, 1, 0, 0}), lattice.half_volume() + 2);
  for (Index site = 0; site < lattice.volume(); site++) ASSERT_EQ(lattice.site(lattice.coords(site)), site);
  EXPECT_EQ(lattice.shift({0, 0, 0, 0}, 2, -3), (Coords{0, 0, 1, 0}));
  EXPECT_THROW(Lattice({4, 5, 4, 4}), std::invalid_argument);
}

TEST(Gamma, EveryBasisIsACliffordAlgebraThatItsChangeReaches) {
  for (const QudaGammaBasis basis : gamma_bases) {
    const SpinMatrix s = basis_change(basis, degrand_rossi);
    for (int mu = 0; mu < 4; mu++) {
      const SpinMatrix a = gamma(mu, basis);
      EXPECT_LT(distance(a, adjoint(a)), tiny);
      EXPECT_LT(distance(a, s * gamma(mu) * adjoint(s)), tiny) << "basis " << basis << ", direction " << mu;
      for (int nu = 0; nu < 4; nu++)
        EXPECT_LT(
            distance(a * gamma(nu, basis) + gamma(nu, basis) * a, (mu == nu ? 2.0 : 0.0) * SpinMatrix::identity()),
            tiny);
    }
  }
}

TEST(Gamma, DeGrandRossiHasItsUsualEntries) {
  EXPECT_EQ(gamma(0)(0, 3), i);
  EXPECT_EQ(gamma(1)(0, 3), -1.0);
  EXPECT_EQ(gamma(2)(0, 2), i);
  EXPECT_EQ(gamma(3)(0, 2), 1.0);
  EXPECT_LT(distance(gamma5(), SpinMatrix{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1}}), tiny);
}

TEST(Fields, RandomLinksAreSpecialUnitary) {
  const Links links = random_links(lattice, 1);
  for (const ColourMatrix& u : links.values) {
    ASSERT_LT(distance(u * adjoint(u), ColourMatrix::identity()), tiny);
    const Complex determinant = (std::pow(trace(u), 3) - 3.0 * trace(u) * trace(u * u) + 2.0 * trace(u * u * u)) / 6.0;
    ASSERT_LT(std::abs(determinant - 1.0), tiny);
  }
}

TEST(Fields, LocalPartsTileTheLattice) {
  const Extents local{2, 6, 2, 4};
  const Spinor psi = random_spinor(lattice, 1, Sites::odd);
  EXPECT_EQ(psi.values, parity_part(random_spinor(lattice, 1), Sites::odd).values);
  Spinor rebuilt(lattice, Sites::odd);
  for (const int x : {0, 2})
    for (const int t : {0, 4}) place_part(rebuilt, local_part(psi, local, {x, 0, 0, t}), {x, 0, 0, t});
  EXPECT_EQ(rebuilt.values, psi.values);

  const Coords origin{2, 0, 0, 4};
  const Links links = random_links(lattice, 2);
  EXPECT_EQ(local_part(links, local, origin)({1, 3, 0, 1}, 2).entries, links({3, 3, 0, 5}, 2).entries);
  const Clover clover = random_clover(lattice, 3);
  EXPECT_EQ((local_part(clover, local, origin) * local_part(psi, local, origin)).values,
            local_part(clover * psi, local, origin).values);
}

TEST(Fields, QdpOrderHasOneArrayForEachDirection) {
  const Links links = random_links(lattice, 1);
  QdpLinks qdp(links);
  EXPECT_EQ(static_cast<ColourMatrix**>(qdp.data())[2][5].entries, links.values[4 * 5 + 2].entries);
  EXPECT_EQ(qdp.in_milc_order()({1, 2, 1, 5}, 3).entries, links({1, 2, 1, 5}, 3).entries);
}

TEST(Fields, MeasuresOfDistance) {
  Spinor x = random_spinor(lattice, 1, Sites::even);
  EXPECT_NEAR(relative_distance(1.25 * x, x), 0.25, tiny);
  EXPECT_NEAR(max_deviation(1.25 * x, x), 0.25, tiny);
  EXPECT_NEAR(heavy_quark_residual(0.5 * x, x), 0.5, tiny);
  EXPECT_EQ(heavy_quark_residual(x, 0.0 * x), 1);
  EXPECT_THROW(x - Spinor(lattice, Sites::odd), std::invalid_argument);
  x.values[7] = NAN;
  EXPECT_FALSE(max_deviation(x, random_spinor(lattice, 1, Sites::even)) < 1);
}

TEST(Plaquette, OfARotatedAnisotropicUnitField) {
  const auto mean = plaquette(rotate(random_rotation(lattice, 1), with_anisotropy(Links(lattice), 2)));
  EXPECT_NEAR(mean[0], 5.0 / 32, tiny);
  EXPECT_NEAR(mean[1], 1.0 / 16, tiny);
  EXPECT_NEAR(mean[2], 1.0 / 4, tiny);
}

TEST(FreeField, WilsonHopOnAPlaneWave) {
  const auto [psi, p] = plane_wave(4);
  const Links links = with_time_boundary(Links(lattice), -1);
  for (const QudaGammaBasis basis : gamma_bases) {
    SpinMatrix symbol;
    for (int mu = 0; mu < 4; mu++)
      symbol = symbol + 2 * std::cos(p[mu]) * SpinMatrix::identity() - 2 * std::sin(p[mu]) * i * gamma(mu, basis);
    EXPECT_LT(relative_distance(wilson_hop(links, psi, QUDA_DAG_NO, basis), symbol * psi), tiny);
  }
}

TEST(FreeField, AsqtadDispersion) {
  const auto [psi, p] = plane_wave(1);
  const Background background = background_of(with_staggered_phases(with_time_boundary(Links(lattice), -1)));
  const QudaInvertParam param = parameters(QUDA_ASQTAD_DSLASH);
  double eigenvalue = 4 * param.mass * param.mass;
  for (int mu = 0; mu < 4; mu++) eigenvalue += std::pow(2 * std::sin(p[mu]) - std::sin(3 * p[mu]) / 12, 2);
  const Operator m(background, param);
  EXPECT_LT(relative_distance(m.mat_dag_mat(psi), eigenvalue * psi), tiny);
  const Spinor even = parity_part(psi, Sites::even);
  EXPECT_LT(relative_distance(m.mat(even), eigenvalue * even), tiny);
}

// Every x-y plaquette is diag(e^{ib}, e^{-ib}, 1), so F_xy = i sin(b) diag(1, -1, 0); and gamma_x gamma_y = -i sigma_3.
TEST(Clover, InAConstantMagneticField) {
  const double b = 2 * std::numbers::pi / lattice.extents()[0];
  Links links(lattice);
  for (Index site = 0; site < lattice.volume(); site++) {
    const Coords x = lattice.coords(site);
    links(x, 1)(0, 0) = std::polar(1.0, b * x[0]);
    links(x, 1)(1, 1) = std::polar(1.0, -b * x[0]);
  }
  const Clover clover = compute_clover(links, 0.2);
  const double d = 0.2 * std::sin(b);
  const std::array<double, 36> block{1 - d, 1 + d, 1, 1 + d, 1 - d, 1};
  for (std::size_t k = 0; k < clover.values.size(); k++) ASSERT_NEAR(clover.values[k], block[k % 36], tiny) << k;
  for (const double sum : trace_log(clover)) EXPECT_NEAR(sum / lattice.half_volume(), 4 * std::log(1 - d * d), tiny);
}

TEST(Clover, PacksTheLowerTriangleByColumns) {
  Clover clover(lattice);
  clover.values[36 + 6 + 2 * 6 + 1] = 1; // the imaginary part of entry (3, 1) of the second block
  Spinor psi(lattice);
  psi.at(0, 2)[1] = 1;
  EXPECT_EQ((clover * psi).at(0, 3)[0], i);
}

TEST(Clover, InverseUndoesIt) {
  const Clover clover = random_clover(lattice, 1, 0.3, 4.1);
  const Spinor psi = random_spinor(lattice, 2);
  EXPECT_LT(relative_distance(inverse(clover) * (clover * psi), psi), tiny);
}

class EveryAction : public testing::TestWithParam<QudaDslashType> {
protected:
  [[nodiscard]] Spinor noise(int seed, Sites sites = Sites::all) const {
    return random_spinor(lattice, seed, sites, is_staggered(param) ? 1 : 4);
  }
  [[nodiscard]] Operator m() const { return {background, param}; }

  QudaInvertParam param = parameters(GetParam());
  Background background = background_of(random_links(lattice, 1));
};

INSTANTIATE_TEST_SUITE_P(, EveryAction,
                         testing::Values(QUDA_WILSON_DSLASH, QUDA_CLOVER_WILSON_DSLASH, QUDA_STAGGERED_DSLASH,
                                         QUDA_ASQTAD_DSLASH));

TEST_P(EveryAction, IsGaugeCovariant) {
  const Rotation g = random_rotation(lattice, 2);
  const Background rotated = background_of(rotate(g, background.links));
  EXPECT_LT(relative_distance(Operator(rotated, param).mat(rotate(g, noise(3))), rotate(g, m().mat(noise(3)))), tiny);
}

TEST_P(EveryAction, IsGamma5Hermitian) {
  const auto times_gamma5 = [&](const Spinor& psi) {
    if (psi.spins == 4) return gamma5(param.gamma_basis) * psi;
    return join(parity_part(psi, Sites::even), -1.0 * parity_part(psi, Sites::odd));
  };
  const Spinor expected = times_gamma5(m().mat(times_gamma5(noise(2))));
  param.dagger = QUDA_DAG_YES;
  EXPECT_LT(relative_distance(m().mat(noise(2)), expected), tiny);
}

TEST_P(EveryAction, DaggerIsTheAdjointOfEachEvenOddForm) {
  param.solution_type = QUDA_MATPC_SOLUTION;
  param.mass_normalization = QUDA_MASS_NORMALIZATION;
  for (const QudaMatPCType matpc : matpc_types) {
    param.matpc_type = matpc;
    const Spinor a = noise(2, vector_sites(param));
    const Spinor b = noise(3, vector_sites(param));
    param.dagger = QUDA_DAG_NO;
    const Spinor mb = m().mat(b);
    EXPECT_NEAR(dot(b, m().mat_dag_mat(b)).real() / norm2(mb), 1, tiny);
    param.dagger = QUDA_DAG_YES;
    EXPECT_LT(std::abs(dot(m().mat(a), b) / dot(a, mb) - 1.0), 1e-11);
  }
}

// If M x = b, the reduced and the normal systems hold too; with another x none does.
TEST_P(EveryAction, EverySystemHasTheSameSolution) {
  const Spinor x = noise(2);
  for (const QudaDagType dagger : {QUDA_DAG_NO, QUDA_DAG_YES})
    for (const QudaMatPCType matpc : matpc_types)
      for (const QudaSolveType solve : {QUDA_NORMOP_SOLVE, QUDA_DIRECT_PC_SOLVE, QUDA_NORMOP_PC_SOLVE}) {
        param.dagger = dagger;
        param.matpc_type = matpc;
        param.solve_type = solve;
        param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
        const Spinor b = (is_staggered(param) ? 1 : 0.5 / param.kappa) * m().mat(x);
        param.mass_normalization = QUDA_MASS_NORMALIZATION;
        const Residuals exact = m().residuals(x, b);
        EXPECT_LT(exact.iterated + exact.heavy_quark + exact.full, tiny);
        const Residuals off = m().residuals(1.01 * x, b);
        EXPECT_NEAR(off.iterated, 0.01, tiny);
        EXPECT_NEAR(off.full, 0.01, tiny);
      }
}

TEST_P(EveryAction, ShiftedSystem) {
  const Spinor x = noise(2, Sites::even);
  const bool staggered = is_staggered(param);
  if (!staggered) param.mass_normalization = QUDA_MASS_NORMALIZATION;
  const double offset = 4 * param.mass * param.mass;
  const Spinor b = staggered ? m().mat(x) : m().mat_dag_mat(x) + offset * x;
  EXPECT_LT(m().shifted_residuals(x, b, offset).iterated, tiny);
  EXPECT_GT(m().shifted_residuals(x, b, 2 * offset).iterated, 1e-4);
}

} // namespace
} // namespace quiver::reference
