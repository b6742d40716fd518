// quiver eigen, on unit links, whose spectra are known.
#include "cli/program.hpp"

#include <cmath>

namespace quiver::test {
namespace {

class EigenCommand : public Program {
protected:
  EigenCommand() { run("generate --dim 4 2 2 4 --beta 6 --sweeps 0 --out unit").require_success(); }

  void expect_values(const std::string& options, const std::vector<double>& expected, int ranks = 1) const {
    const std::vector<double> found =
        run("eigen unit --json --count " + std::to_string(expected.size()) + " " + options, ranks)
            .json()
            .at("eigenvalues");
    EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-9), expected)) << options;
  }
};

TEST_F(EigenCommand, GivesTheFreeSpectra) {
  expect_values("--action laplace", {0, 0, 0, 0.25, 0.25});
  expect_values("--action laplace --largest", {2, 2, 2, 1.75});
  // The lowest momentum is pi / 4, in time.
  expect_values("--action staggered --mass 0.1 --even-odd", {2.04, 2.04, 2.04}, 2);
  const double lowest = std::pow(1 - 0.2 * (3 + std::sqrt(0.5)), 2) + 0.02;
  expect_values("--action wilson --kappa 0.1", {lowest, lowest});
}

TEST_F(EigenCommand, SavesOnlyWhatHasConverged) {
  const std::string command = "eigen unit --action wilson --kappa 0.1 --count 2 ";
  const Outcome stalled = run(command + "--save modes --tol 1e-30");
  EXPECT_EQ(stalled.status, 1);
  EXPECT_THAT(stalled.out, testing::HasSubstr("NOT CONVERGED"));
  EXPECT_THAT(stalled.err, testing::HasSubstr("0 of 2 eigenpairs"));
  EXPECT_THAT(run(command + "--save ./unit").err, testing::HasSubstr("would replace the gauge file"));
  EXPECT_THAT(run("eigen unit --action laplace --count 500").err, testing::HasSubstr("192 dimensions"));
  EXPECT_EQ(files(), std::set<std::string>{"unit"});
  EXPECT_THAT(run(command + "--save modes").out, testing::HasSubstr("M^dagger M"));
  EXPECT_THAT(read("modes"), testing::HasSubstr("<Nvecs>2</Nvecs><sites>all</sites>"));
}

} // namespace
} // namespace quiver::test
