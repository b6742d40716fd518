// Link algebra against plain loops.
#include "core/matrix_functions.hpp"
#include "dirac/shift.hpp"
#include "dirac/staggered.hpp"
#include "fields/field_transfer.hpp"
#include "gauge/fixture.hpp"
#include "gauge/formulas.hpp"
#include "gauge/smearing.hpp"
#include "reference/hop.hpp"

namespace quiver::test::algebra_tests {
namespace {

constexpr Extents extents{4, 2, 6, 4};
const reference::Lattice whole(extents);

Matrix algebra_part(const Matrix& m) {
  const Matrix antihermitian = 0.5 * (m - adjoint(m));
  return antihermitian - trace(antihermitian) / 3.0 * Matrix::identity();
}

Matrix power_series(const Matrix& x) {
  Matrix sum = Matrix::identity();
  for (int k = 60; k > 0; k--) sum = Matrix::identity() + 1.0 / k * (x * sum);
  return sum;
}

Matrix library_exponential(const Matrix& m) {
  return std::bit_cast<Matrix>(exponential(traceless_antihermitian(std::bit_cast<Link>(m))));
}

Field vector_on(const Lattice& lattice, const reference::Spinor& psi) {
  Field field(lattice, {3 * psi.spins, 2}, Format::f64, 1);
  upload(field, 0, reference::local_part(psi, lattice.local(), lattice.geometry().origin).data(), {});
  return field;
}

double error_of(const Field& field, const reference::Spinor& expected) {
  const reference::Spinor mine =
      reference::local_part(expected, field.lattice().local(), field.lattice().geometry().origin);
  reference::Spinor found = mine;
  download(found.data(), field, 0, {});
  return relative_distance(found, mine);
}

TEST(Exponential, IsThePowerSeries) {
  for (const Matrix& m : reference::with_noise(reference::random_links(whole, 1), 2, 0.3).values)
    for (const double size : {0.0, 1e-9, 0.3, 2.0})
      ASSERT_LT(distance(library_exponential(size * m), power_series(algebra_part(size * m))), 2e-14) << size;
}

TEST(Exponential, TakesLargeArgumentsAndEqualEigenvalues) {
  const Matrix g = reference::random_links(whole, 3).values[0];
  for (const double angle : {0.5, 40.0}) {
    Matrix x;
    Matrix expected;
    for (int i = 0; i < 3; i++) expected(i, i) = std::exp(x(i, i) = {0, i < 2 ? angle : -2 * angle});
    EXPECT_LT(distance(library_exponential(g * x * adjoint(g)), g * expected * adjoint(g)), 2e-14 * (1 + angle));
  }
}

TEST(Stout, IsThePlainFormula) {
  constexpr double rho = 0.15;
  const reference::Links u = reference::random_links(whole, 4);
  reference::Links expected = u;
  for (reference::Index site = 0; site < whole.volume(); site++)
    for (int mu = 0; mu < 4; mu++) {
      const Coords x = whole.coords(site);
      Matrix loops;
      for (int nu = 0; nu < 4; nu++)
        if (nu != mu) loops = loops + square_loop(u, x, nu, 1, mu, 1) + square_loop(u, x, nu, -1, mu, 1);
      expected(x, mu) = power_series(rho * algebra_part(loops)) * u(x, mu);
    }
  on_every_split(extents, [&](const Lattice& lattice) {
    GaugeField smeared(lattice, 0);
    stout_step(smeared, to_device(lattice, u), rho);
    EXPECT_LT(distance(smeared, expected), 1e-14);
  });
}

TEST(SiteFields, OfMatricesAndNumbersHaveBordersAndSumsByTime) {
  const reference::Links u = reference::random_links(whole, 5);
  for (const auto& [mu, nu] : {std::pair{0, 3}, {3, 2}}) {
    std::vector<double> expected(extents[3]);
    for (reference::Index site = 0; site < whole.volume(); site++) {
      const Coords ahead = whole.shift(whole.coords(site), mu, 1);
      expected[whole.coords(site)[3]] +=
          (trace(u(whole.shift(ahead, nu, 1), 0)) * std::conj(trace(u(whole.shift(ahead, nu, -1), 0)))).real();
    }
    on_every_split(extents, [&, a = mu, b = nu](const Lattice& lattice) {
      EXPECT_THAT(diagonal_correlator(to_device(lattice, u), a, b),
                  testing::Pointwise(testing::DoubleNear(1e-12), expected));
    });
  }
}

TEST(SiteFields, NumberTheirSitesAsSpinorsDo) {
  on_every_split(extents, [](const Lattice& lattice) {
    const NumberField field(lattice);
    for (const Parity parity : {Parity::even, Parity::odd})
      for (int i = 0; i < lattice.half_volume(); i++)
        ASSERT_EQ(field.read_own_sites().index(lattice.geometry().site(i, parity).x),
                  index_of(parity) * padded(lattice.half_volume()) + i);
  });
}

TEST(CovariantShift, TakesOneLeg) {
  const reference::Links u = reference::random_links(whole, 6);
  on_every_split(extents, [&](const Lattice& lattice) {
    const FermionLinks links(to_device(lattice, u), {});
    for (const int spins : {1, 4})
      for (int n = 0; n < 8; n++) {
        const Leg leg{n / 2, n % 2 == 0 ? 1 : -1};
        const reference::Spinor psi = reference::random_spinor(whole, 7, reference::Sites::all, spins);
        reference::Spinor expected = psi;
        for (reference::Index site = 0; site < whole.volume(); site++) {
          const Coords far = whole.shift(whole.coords(site), leg.mu, leg.dir);
          const Matrix link = leg.dir > 0 ? u(whole.coords(site), leg.mu) : adjoint(u(far, leg.mu));
          for (int s = 0; s < spins; s++) std::ranges::copy(link * psi.at(whole.site(far), s), expected.at(site, s));
        }
        const Field in = vector_on(lattice, psi);
        Field out = in.like();
        covariant_shift(out, in, links, leg);
        EXPECT_LT(error_of(out, expected), 1e-15) << spins << " spins, leg " << n;
      }
  });
}

// With two times, three links in a row can cross the boundary twice.
TEST(LinkSigns, GoIntoTheCopiesAndLeaveTheField) {
  for (const Extents& size : {Extents{4, 4, 4, 16}, Extents{16, 4, 4, 2}}) {
    const reference::Lattice sites(size);
    const reference::Links u = reference::random_links(sites, 8);
    const reference::Links phased = with_time_boundary(with_staggered_phases(u), -1);
    const reference::Spinor psi = reference::random_spinor(sites, 9, reference::Sites::all, 1);
    Options options;
    options.tuning = false;
    options.partition = size[3] > 2 ? 15 : 0;
    Context context(options, on_grid(size[3] > 2 ? Extents{1, 1, 1, job_size()} : Extents{job_size(), 1, 1, 1}));
    const Lattice lattice(context, size);
    const GaugeField plain = to_device(lattice, u);
    const FermionLinks fat = FermionLinks::with_signs(plain, {-1, true});
    FermionLinks three = FermionLinks::with_signs(to_device(lattice, long_links(u, -0.04), 3), {-1, true}, 3);
    three.prefer(Format::f64, Recon::r13);
    const Field in = vector_on(lattice, psi);
    Field out = in.like();
    Staggered(fat, {0, &three}).full(out, in, {.dagger = Dagger::yes});
    EXPECT_LT(error_of(out, staggered_hop(phased, psi) + staggered_hop(long_links(phased, -0.04), psi, 3)), 1e-14);
    EXPECT_EQ(distance(plain, u), 0);
  }
}

} // namespace
} // namespace quiver::test::algebra_tests
