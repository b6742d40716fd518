// The calls of a MILC that was built with WANT_MULTIGRID.
#include "milc/staggered_fixture.hpp"
#include "support/ranks.hpp"

#include <filesystem>
#include <fstream>

namespace quiver::test::milc_multigrid_tests {
namespace {

constexpr double light = 0.01;

class MilcMultigrid : public MilcStaggered {
protected:
  void* create(const std::string& text) {
    const std::string path = folder.path("mg.txt");
    std::ofstream(path) << text;
    return qudaMultigridCreate(2, 2, light, args(Sites::even, 2), my_fat.data(), my_long.data(), path.c_str());
  }

  // By the plain reference, which must agree with what the call reports.
  Outcome solve(void* handle, double m, int signal, double tol = 1e-10, double tol_hq = 0) {
    const Spinor b = noise(3);
    Spinor x = mine(zero());
    Outcome out{.iterations = signal};
    qudaInvertMG(2, 2, m, args(Sites::even, 2), tol, tol_hq, my_fat.data(), my_long.data(), handle, 1, mine(b).data(),
                 x.data(), &out.residual, &out.heavy_quark, &out.iterations);
    x = gathered(x);
    EXPECT_NEAR(relative_distance(2 * m * x + hop(x), b), out.residual, 1e-13);
    EXPECT_LT(tol > 0 ? out.residual : out.heavy_quark, tol > 0 ? tol : tol_hq);
    return out;
  }

  SharedFolder folder;
};

TEST_F(MilcMultigrid, ServesEveryMassAndFollowsTheLinks) {
  Spinor x = zero();
  const int plain = invert(x, noise(3), args(Sites::even), changed, 1e-10, 0, light).iterations;
  void* handle = create("# for light quarks\r\nmg_levels 4\r\n\r\nnvec\t1 64\ngeo_block_size 1 4 4\ncolour blue\n");
  EXPECT_LT(solve(handle, light, changed).iterations, plain / 4);
  solve(handle, 0.5, unchanged);
  solve(handle, -light, unchanged, 0, 1e-9);
  EXPECT_LT(solve(handle, light, unchanged, 1e-4, 1e-8).heavy_quark, 1e-8);
  make_links(2);
  solve(handle, light, unchanged);
  EXPECT_LT(solve(handle, light, unchanged).iterations, plain / 4);
  qudaMultigridDestroy(handle);
  qudaMultigridDestroy(nullptr);
}

TEST_F(MilcMultigrid, WritesItsVectorsAndReadsThem) {
  const std::string vectors = folder.path("modes");
  const int fresh =
      solve(create("mg_vec_infile 1 " + vectors + "\nmg_vec_outfile 1 " + vectors), light, changed).iterations;
  EXPECT_TRUE(std::filesystem::exists(vectors));
  EXPECT_NEAR(solve(create("mg_vec_infile 1 " + vectors), light, changed).iterations, fresh, 1);
}

TEST_F(MilcMultigrid, TakesABatchWithAZeroSource) {
  std::array b{mine(zero()), mine(noise(1))};
  std::array x{mine(noise(2)), mine(zero())};
  std::array sources{static_cast<void*>(b[0].data()), static_cast<void*>(b[1].data())};
  std::array solutions{static_cast<void*>(x[0].data()), static_cast<void*>(x[1].data())};
  Outcome out;
  qudaInvertMsrcMG(2, 2, light, args(Sites::even), 1e-9, 0, my_fat.data(), my_long.data(), create(""), 0,
                   sources.data(), solutions.data(), &out.residual, &out.heavy_quark, &out.iterations, 2);
  EXPECT_EQ(norm2(x[0]), 0);
  EXPECT_LT(relative_distance(2 * light * gathered(x[1]) + hop(gathered(x[1])), noise(1)), 1e-9);
}

} // namespace
} // namespace quiver::test::milc_multigrid_tests
