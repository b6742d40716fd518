// The program leaves the choice of block CG to the solver, as the C API does.
#include "cli/program.hpp"

namespace quiver::test {
namespace {

TEST_F(Program, C31SolvesLightHisqSourcesAsABlock) {
  run("generate --dim 4 4 4 8 --beta 0 --sweeps 1 --out a").require_success();
  const auto iterations = [&](const std::string& options, int ranks) -> double {
    return run("pion a --action hisq --mass 0.005 --tol 1e-8 --json " + options, ranks).json().at("iterations").at(0);
  };
  const double as_block = iterations("--solver block-cg", 1);
  for (const int ranks : {1, 2}) EXPECT_LT(iterations("", ranks), 1.2 * as_block) << ranks;
}

} // namespace
} // namespace quiver::test
