// When the automatic solver sets up, and what it says.
#include "two_level/fixture.hpp"

namespace quiver::test::automatic_tests {
namespace {

using testing::HasSubstr;
using Automatic = TwoLevels;

SolverSpec for_sources(int sources) { return {.tolerance = 1e-9, .automatic = true, .sources = sources}; }

TEST_F(Automatic, StaysWithThePlainMethodAndItsBitsForAHeavyQuark) {
  for (const OperatorSpec& heavy : {staggered_at(0.5), OperatorSpec{.kind = QuarkKind::wilson, .kappa = 0.1}}) {
    const Quarks quarks(heavy, links);
    Solver solver(quarks, for_sources(1000), as_listed);
    Solver plain(quarks, {.tolerance = 1e-9, .method = quarks.traits().usual_method}, as_listed);
    EXPECT_EQ(solve_noise(solver).checksum, solve_noise(plain).checksum);
    EXPECT_EQ(solver.bytes(), 0);
    EXPECT_THAT(solver.choice(), HasSubstr("would not have paid"));
  }
}

TEST_F(Automatic, SetsUpForALightQuarkOnlyIfEnoughSourcesAreToCome) {
  for (const auto& [light, method] :
       {std::pair{staggered_at(0.02), "low modes"}, {{.kind = QuarkKind::wilson, .kappa = 0.165}, "multigrid"}}) {
    const Quarks quarks(light, links);
    Solver few(quarks, for_sources(1), as_listed);
    const int plain = solve_noise(few).iterations;
    EXPECT_EQ(few.bytes(), 0) << few.choice();
    Solver many(quarks, for_sources(200), as_listed);
    const Solved first = solve_noise(many);
    EXPECT_LT(first.iterations, plain);
    EXPECT_THAT(many.choice(), testing::AllOf(HasSubstr(method), HasSubstr("200 sources")));
    EXPECT_LT(solve_noise(many).iterations, plain / 5);
    Solver again(quarks, for_sources(200), as_listed);
    EXPECT_EQ(solve_noise(again).checksum, first.checksum);
  }
}

TEST_F(Automatic, SetsUpInTheEndIfSourcesKeepComing) {
  Solver solver(Quarks(staggered_at(0.02), links), for_sources(0), as_listed);
  int solves = 0;
  for (; solves < 200 && solver.bytes() == 0; solves++) solve_noise(solver);
  EXPECT_GT(solves, 1);
  EXPECT_LT(solves, 200);
}

TEST_F(Automatic, SaysWhatWouldFitAndSolvesWithoutIt) {
  const Quarks quarks(staggered_at(0.002), links);
  context.device.share_among(static_cast<int>(context.device.info().memory / 5000000));
  Solver solver(quarks, for_sources(200), as_listed);
  solve_noise(solver);
  EXPECT_THAT(solver.choice(),
              testing::AllOf(testing::StartsWith("CG:"), HasSubstr("GB on each rank"), HasSubstr("more ranks")));
  EXPECT_THROW(Solver(quarks, with_space({}), as_listed).set_up(), two_level::Unfit);
}

} // namespace
} // namespace quiver::test::automatic_tests
