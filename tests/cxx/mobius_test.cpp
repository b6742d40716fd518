// Moebius quarks in the C++ API.
#include "cxx/twins.hpp"

#include <cstring>

namespace quiver::test {
namespace {

class CxxMobius : public testing::Test {
protected:
  static constexpr int slices = 3;
  static constexpr double height = 1.4;
  static constexpr double b5 = 1.5;
  static constexpr double c5 = 0.5;

  CxxMobius() {
    QudaInvertParam& param = wilson.param;
    param.dslash_type = QUDA_MOBIUS_DWF_DSLASH;
    param.Ls = slices;
    param.m5 = -height;
    const std::array<std::complex<double>, 2> b_and_c{b5, c5};
    for (int s = 0; s < slices; s++) {
      std::memcpy(&param.b_5[s], &b_and_c[0], sizeof b_and_c[0]);
      std::memcpy(&param.c_5[s], &b_and_c[1], sizeof b_and_c[1]);
    }
  }

  [[nodiscard]] Array array_of(const Spinor& psi) const {
    Array array;
    for (int s = 0; s < psi.slices; s++) {
      Spinor slice(psi.lattice);
      for (reference::Index site = 0; site < psi.lattice.volume(); site++)
        std::copy_n(psi.at(site, 0, s), 12, slice.at(site));
      std::ranges::copy(local_array(wilson.lattice, slice.values.data(), 12), std::back_inserter(array));
    }
    return array;
  }

  void expect_close(const Vectors& found, const Spinor& expected, double bound) const {
    const Array wanted = array_of(expected);
    const Array values = found.get(0);
    ASSERT_EQ(values.size(), wanted.size());
    for (std::size_t i = 0; i < wanted.size(); i++) ASSERT_LT(std::abs(values[i] - wanted[i]), bound) << i;
  }

  [[nodiscard]] Operator with_mass(double m) const { return Operator::mobius(links, m, height, slices, b5, c5); }

  Twins wilson{Context(), {4, 2, 2, 8}, Action::wilson};
  Links links{wilson.lattice, local_array(wilson.lattice, links_for(Action::wilson, wilson.lattice.extents()))};
  Operator matrix = with_mass(mass);
};

TEST_F(CxxMobius, IsTheReferenceOperatorAndIsSolved) {
  const Spinor psi = random_spinor(wilson.background.links.lattice, 1, reference::Sites::all, 4, slices);
  Vectors x(matrix, 1);
  Vectors b(matrix, 1);
  x.set(0, array_of(psi));
  matrix.apply(b, x);
  expect_close(b, wilson.times(psi), 1e-13);
  EXPECT_TRUE(Solver(matrix, Method::cg).solve(x, b, 1e-12).converged());
  expect_close(x, psi, 1e-9);
}

// The propagator on the walls is 1 / (m + X), where X does not depend on m. So S(m) - S(m') = (m' - m) S(m) S(m').
TEST_F(CxxMobius, OnTheWallsObeysTheResolventIdentity) {
  const auto propagate = [&](double m, const Vectors& source) {
    Vectors x(wilson.lattice, 1);
    EXPECT_TRUE(Solver(with_mass(m), Method::cg).solve(x, source, 1e-12).converged());
    return x;
  };
  const Vectors eta = wilson.batch({wilson.noise(1)});
  const Vectors heavy = propagate(0.5, eta);
  const Array s_heavy = heavy.get(0);
  const Array s_light = propagate(0.25, eta).get(0);
  const Array s_both = propagate(0.25, heavy).get(0);
  double size = 0;
  for (std::size_t i = 0; i < s_both.size(); i++) {
    ASSERT_LT(std::abs(s_light[i] - s_heavy[i] - 0.25 * s_both[i]), 1e-9) << i;
    size = std::max(size, std::abs(s_both[i]));
  }
  EXPECT_GT(size, 1e-2);
}

TEST_F(CxxMobius, RefusesByName) {
  EXPECT_THAT([&] { Operator::mobius(links, mass, height, 1, b5, c5); }, Refuses("ls is 1", "2 to 64"));
  EXPECT_THAT([&] { Operator::mobius(links, mass, 5, 12, 1, 0); }, Refuses("m5 5", "cannot be inverted"));
  Vectors flat(wilson.lattice, 1);
  const Vectors whole(matrix, 1);
  const Solver solver(matrix, Method::cg);
  EXPECT_THAT([&] { (void)solver.solve(flat, whole, 1e-8); }, Refuses("12 numbers a site", "takes 36"));
  EXPECT_THAT([&] { (void)solver.improve(flat, Vectors(wilson.lattice, 1), 1e-8); }, Refuses("walls", "no guess"));
}

} // namespace
} // namespace quiver::test
