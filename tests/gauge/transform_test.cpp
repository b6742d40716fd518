#include "gauge/fixture.hpp"
#include "gauge/observables.hpp"
#include "gauge/transform.hpp"

namespace quiver::test::transform_tests {
namespace {

const Extents extents{4, 2, 6, 8};
const reference::Lattice whole(extents);

TEST(Observables, EqualThePlainSums) {
  const reference::Links u = reference::with_noise(reference::random_links(whole, 1, 0.5), 2, 0.1);
  const auto [all, spatial, temporal] = reference::plaquette(u);
  const std::array expected{all, spatial, temporal};
  double traces = 0;
  for (const Matrix& link : u.values) traces += trace(link).real();
  on_every_split(extents, [&](const Lattice& lattice) {
    const GaugeField links = to_device(lattice, u);
    const Plaquette found = plaquette(links);
    EXPECT_THAT((std::array{found.all, found.spatial, found.temporal}),
                testing::Pointwise(testing::DoubleNear(1e-14), expected));
    EXPECT_NEAR(link_trace(links), traces / (12.0 * whole.volume()), 1e-14);
  });
}

TEST(Transform, ReunitarisesAndKeepsZeroLinks) {
  const reference::Links u = reference::with_noise(reference::random_links(whole, 3), 4, 1e-6);
  reference::Links open = u;
  open({3, 1, 5, 7}, 3) = {};
  on_every_split(extents, [&](const Lattice& lattice) {
    GaugeField links = to_device(lattice, open);
    reunitarise(links);
    EXPECT_LT(distance(links, reference::reunitarise(open)), 1e-14);
  });
}

using SingularValues = std::array<double, 3>;

// V = A S B, with A in U(3) and B in SU(3), whose closest unitary matrix is A B.
class Projection : public testing::TestWithParam<SingularValues> {
protected:
  Projection() {
    const reference::Links left = reference::random_links(whole, 6);
    const reference::Links right = reference::random_links(whole, 7);
    Matrix s;
    for (int k = 0; k < 3; k++) s(k, k) = GetParam()[k];
    for (std::size_t i = 0; i < v.values.size(); i++) {
      // The first few have zero entries, and rows that are orthogonal already.
      const Matrix a = std::polar(1.0, static_cast<double>(i)) * (i < 4 ? Matrix::identity() : left.values[i]);
      const Matrix b = i % 2 == 0 && i < 8 ? Matrix::identity() : right.values[i];
      v.values[i] = a * s * b;
      closest.values[i] = a * b;
    }
  }

  reference::Links v{whole};
  reference::Links closest{whole};
};

TEST_P(Projection, FindsAClosestUnitaryMatrix) {
  Context context{Options{}};
  GaugeField links = to_device(Lattice(context, extents), v);
  project_to_u3(links);
  const auto [least, largest] = std::ranges::minmax(GetParam());
  const reference::Links w = to_host(links);
  for (std::size_t i = 0; i < w.values.size(); i++) {
    ASSERT_LT(distance(adjoint(w.values[i]) * w.values[i], Matrix::identity()), 1e-14) << "link " << i;
    // Only a closest matrix brings this trace up to the sum of the singular values.
    ASSERT_NEAR(trace(adjoint(w.values[i]) * v.values[i]).real(), GetParam()[0] + GetParam()[1] + GetParam()[2],
                1e-14 * largest);
  }
  if (least > 0) { // rounding V moves the answer in proportion to the condition number
    EXPECT_LT(distance(links, closest), 1e-14 * largest / least);
  }
}

INSTANTIATE_TEST_SUITE_P(SingularOrNot, Projection,
                         testing::ValuesIn(std::vector<SingularValues>{{1.3, 0.7, 0.2},
                                                                       {1, 1, 1},
                                                                       {1, 1 + 1e-9, 1 - 1e-12},
                                                                       {0.5, 2, 2},
                                                                       {1, 1e-6, 0.5},
                                                                       {1e-11, 1, 1e-7},
                                                                       {1, 0, 0.3},
                                                                       {0, 0, 1},
                                                                       {1e-200, 2e-200, 3e-200},
                                                                       {1e200, 2e200, 3e200}}));

TEST(Transform, ProjectionKeepsUnitAndZeroLinks) {
  reference::Links u(whole);
  u({1, 1, 1, 1}, 2) = {};
  on_every_split(extents, [&](const Lattice& lattice) {
    GaugeField links = to_device(lattice, u);
    project_to_u3(links);
    EXPECT_LT(distance(links, u), 1e-15);
  });
}

} // namespace
} // namespace quiver::test::transform_tests
