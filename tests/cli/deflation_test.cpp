// pion with a deflation space, and with a guess.
#include "cli/program.hpp"

namespace quiver::test {
namespace {

class PionStart : public Program {
protected:
  PionStart() { generate("a"); }

  static int iterations(const nlohmann::json& result) {
    return std::ranges::max(result.at("iterations").get<std::vector<int>>());
  }

  static void expect_same_pion(const nlohmann::json& found, const nlohmann::json& expected) {
    for (std::size_t t = 0; t < expected.at("correlator").size(); t++)
      EXPECT_NEAR(found.at("correlator").at(t).get<double>() / expected.at("correlator").at(t).get<double>(), 1, 1e-7);
  }
};

TEST_F(PionStart, DeflationSavesIterationsAndItsModesAreKept) {
  const std::string quarks = "a --action staggered --mass 0.005 --json --use block=off ";
  const nlohmann::json plain = run("pion " + quarks + "--solver cg").json();
  const nlohmann::json deflated = run("pion " + quarks + "--deflate 32 --save-modes m").json();
  EXPECT_EQ(deflated.at("deflate"), 32);
  EXPECT_GT(deflated.at("setup_seconds"), 0);
  run("eigen " + quarks + "--even-odd --count 32 --tol 1e-6 --save e").require_success();
  for (const Outcome& outcome :
       {run("pion " + quarks + "--deflate 32 --modes m", 2), run("pion " + quarks + "--deflate 32 --modes e")}) {
    EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("computing new ones")));
    EXPECT_LT(iterations(outcome.json()), 0.7 * iterations(plain));
    expect_same_pion(outcome.json(), plain);
  }
  EXPECT_LT(iterations(deflated), 0.7 * iterations(plain));
  expect_same_pion(deflated, plain);
}

TEST_F(PionStart, AGuessComesFromAPropagatorFile) {
  const std::string pion = "pion a --action wilson --kappa 0.125 --json ";
  const nlohmann::json plain = run(pion).json();
  run(pion + "--tol 1e-7 --save s").require_success();
  const nlohmann::json improved = run(pion + "--guess s --save s", 2, {"env", "QUDA_MAX_MULTI_RHS=5"}).json();
  EXPECT_LT(iterations(improved), 0.7 * iterations(plain));
  expect_same_pion(improved, plain);
  EXPECT_EQ(iterations(run(pion + "--guess s --tol 1e-11").json()), 0);
}

} // namespace
} // namespace quiver::test
