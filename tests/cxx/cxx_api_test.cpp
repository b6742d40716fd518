// Operators, solves and refusals of the C++ API.
#include "cxx/twins.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace quiver::test {
namespace {

class EveryAction : public testing::TestWithParam<Action> {};
INSTANTIATE_TEST_SUITE_P(CxxApi, EveryAction,
                         testing::Values(Action::wilson, Action::clover, Action::staggered, Action::hisq,
                                         Action::twisted));

TEST_P(EveryAction, IsTheReferenceOperator) {
  for (const TimeBoundary time : {TimeBoundary::antiperiodic, TimeBoundary::periodic}) {
    const Twins twins(Context(), {4, 2, 6, 8}, GetParam(), time);
    const Vectors in = twins.batch({twins.noise(1), twins.noise(2)});
    Vectors out(twins.matrix, 2);
    twins.matrix.apply(out, in);
    EXPECT_LT(twins.error(out, 1, twins.times(twins.noise(2))), 1e-13);
    twins.matrix.apply_adjoint(out, in);
    EXPECT_LT(twins.error(out, 0, twins.times(twins.noise(1), QUDA_DAG_YES)), 1e-13);
  }
}

TEST_P(EveryAction, SolvesZeroTinyAndOrdinarySourcesTogether) {
  const Twins twins(Context(), {4, 2, 4, 8}, GetParam());
  const Spinor solution = twins.noise(1);
  const Spinor source = twins.times(solution);
  const Vectors b = twins.batch({0.0 * source, 1e-200 * source, source});
  for (const Method method : {Method::cg, Method::bicgstab}) {
    Vectors x = twins.batch({NAN * source, source, source});
    const Report report = Solver(twins.matrix, method).solve(x, b, 1e-12);
    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.iterations(0), 0);
    EXPECT_LE(report.residual(2), 1e-12);
    EXPECT_EQ(twins.error(x, 0, 0.0 * solution), 0);
    EXPECT_LT(twins.error(x, 1, solution, 1e-200), 1e-10);
    EXPECT_LT(twins.error(x, 2, solution), 1e-10);
  }
}

// On this rank's time slices.
void expect_each_slice_right(const Twins& twins, const Vectors& found, int k, const Spinor& expected) {
  const Array wanted = local_array(twins.lattice, expected.values.data(), expected.per_site());
  const Array values = found.get(k);
  const int times = twins.lattice.local_extents()[3];
  std::vector<double> error(times);
  std::vector<double> size(times);
  for (std::size_t i = 0; i < wanted.size(); i++) {
    const std::size_t t = i * times / wanted.size();
    error[t] = std::hypot(error[t], std::abs(values[i] - wanted[i]));
    size[t] = std::hypot(size[t], std::abs(wanted[i]));
  }
  for (int t = 0; t < times; t++) EXPECT_LE(error[t], 3e-7 * size[t]) << "t = " << twins.lattice.local_origin()[3] + t;
}

Spinor point_source(const Twins& twins, const reference::Coords& x) {
  Spinor source = 0.0 * twins.noise(1);
  *source.at(source.lattice.site(x)) = 1;
  return source;
}

// The hopping expansion. It has no global sums, so its rounding errors are small against the solution nearby.
Spinor expansion(const Twins& twins, const Spinor& source, int terms) {
  const double inverse_diagonal = reference::is_staggered(twins.param) ? 0.5 / twins.param.mass : 1;
  Spinor x = 0.0 * source;
  for (int n = 0; n < terms; n++) x = x + inverse_diagonal * (source - twins.times(x));
  return x;
}

TEST_P(EveryAction, C33IsRightOnEveryTimeSlice) {
  // HISQ's links are free, and with an antiperiodic boundary its solution vanishes opposite the source.
  const TimeBoundary time = GetParam() == Action::hisq ? TimeBoundary::periodic : TimeBoundary::antiperiodic;
  const Twins twins(Context(), {2, 2, 2, 48}, GetParam(), time, {0.03, 12});
  const std::vector sources{point_source(twins, {0, 0, 0, 0}), 1e-40 * point_source(twins, {1, 0, 1, 29})};
  const std::vector exact{expansion(twins, sources[0], 60), expansion(twins, sources[1], 60)};
  for (const Method method : {Method::cg, Method::bicgstab, Method::multigrid}) {
    SCOPED_TRACE(static_cast<int>(method));
    Vectors x(twins.matrix, 2);
    EXPECT_TRUE(Solver(twins.matrix, method).solve(x, twins.batch(sources), 1e-10).converged());
    for (int k = 0; k < 2; k++) expect_each_slice_right(twins, x, k, exact[k]);
  }
}

// The slice that is furthest from the source lies next to it.
TEST(CxxApi, C33IsRightUpToAnOpenBoundary) {
  Twins twins(Context(), {2, 2, 2, 32}, Action::wilson, TimeBoundary::periodic, {0.03, 12});
  reference::Links& links = twins.background.links;
  for (int i = 0; i < 8; i++) links({i % 2, i / 2 % 2, i / 4, 31}, 3) = {};
  twins.matrix = Operator::wilson(Links(twins.lattice, local_array(twins.lattice, links)), 0.03);
  const Spinor source = point_source(twins, {0, 0, 0, 0});
  const Spinor exact = expansion(twins, source, 70);
  for (const Method method : {Method::cg, Method::bicgstab, Method::multigrid}) {
    Vectors x(twins.matrix, 1);
    EXPECT_TRUE(Solver(twins.matrix, method).solve(x, twins.batch({source}), 1e-12).converged());
    expect_each_slice_right(twins, x, 0, exact);
  }
}

TEST(CxxApi, C33NeverClaimsConvergenceBeforeTheFarSlicesHaveIt) {
  const Twins twins(Context(), {2, 2, 2, 48}, Action::wilson, TimeBoundary::antiperiodic, {0.03, 12});
  const Solver solver(twins.matrix, Method::bicgstab);
  const Vectors b = twins.batch({point_source(twins, {0, 0, 0, 7})});
  Vectors x(twins.matrix, 1);
  const int most = solver.solve(x, b, 1e-10).iterations(0) * 2 / 3;
  const Report cut = solver.solve(x, b, 1e-10, most);
  EXPECT_LE(cut.residual(0), 1e-10);
  EXPECT_EQ(cut.reason(0), Reason::iteration_limit);
  EXPECT_EQ(cut.iterations(0), most);
}

// The solution falls by 1e-9 a slice, so its square underflows on the way.
TEST(CxxApi, C33FollowsASolutionToTheEndOfTheRange) {
  const Twins twins(Context(), {2, 2, 2, 48}, Action::wilson, TimeBoundary::antiperiodic, {5e-10, 1});
  const Spinor source = point_source(twins, {0, 0, 0, 3});
  Vectors x(twins.matrix, 1);
  EXPECT_TRUE(Solver(twins.matrix, Method::cg).solve(x, twins.batch({source}), 1e-12).converged());
  expect_each_slice_right(twins, x, 0, expansion(twins, source, 30));
}

TEST(CxxApi, C33ConvergesWhereTheHopsFromBothSidesCancel) {
  const Twins twins(Context(), {2, 2, 2, 16}, Action::hisq, TimeBoundary::antiperiodic, {0.03, 12});
  const Spinor source = point_source(twins, {0, 0, 0, 0});
  Vectors x(twins.matrix, 1);
  EXPECT_TRUE(Solver(twins.matrix, Method::cg).solve(x, twins.batch({source}), 1e-12).converged());
  EXPECT_LT(twins.error(x, 0, expansion(twins, source, 30)), 1e-14);
}

TEST_P(EveryAction, C33ConvergesToASolutionThatVanishesOnMostSlices) {
  const Twins twins(Context(), {2, 2, 2, 16}, GetParam(), TimeBoundary::antiperiodic, {0.1, 0.5});
  const Spinor solution = point_source(twins, {1, 0, 0, 5});
  Vectors x(twins.matrix, 1);
  EXPECT_TRUE(Solver(twins.matrix, Method::cg).solve(x, twins.batch({twins.times(solution)}), 1e-12).converged());
  EXPECT_LT(twins.error(x, 0, solution), 1e-11);
}

TEST(CxxApi, TwoLatticesWorkSideBySideInOneContextOrInTwo) {
  const Context context;
  for (const Context& other : {context, Context()}) {
    const std::array twins{Twins(context, {4, 4, 4, 8}, Action::clover), Twins(other, {6, 2, 4, 4}, Action::staggered)};
    const std::array solvers{Solver(twins[0].matrix, Method::bicgstab), Solver(twins[1].matrix, Method::cg)};
    for (int turn = 0; turn < 4; turn++) {
      const Twins& now = twins.at(turn % 2);
      Vectors x(now.matrix, 1);
      EXPECT_TRUE(solvers.at(turn % 2).solve(x, now.batch({now.times(now.noise(turn))}), 1e-12).converged());
      EXPECT_LT(now.error(x, 0, now.noise(turn)), 1e-10) << "turn " << turn;
    }
  }
}

TEST(CxxApi, MultigridNeedsFewerIterations) {
  const Twins twins(Context(), {4, 4, 4, 16}, Action::clover);
  const Vectors b = twins.batch({twins.times(twins.noise(1))});
  Vectors x(twins.matrix, 1);
  const Report plain = Solver(twins.matrix, Method::bicgstab).solve(x, b, 1e-12);
  const Report report = Solver(twins.matrix, Method::multigrid).solve(x, b, 1e-12);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(twins.error(x, 0, twins.noise(1)), 1e-10);
  EXPECT_LT(report.iterations(0), plain.iterations(0));
}

TEST(CxxApi, AReportNamesEachEndingAndItsTrueResidual) {
  const Twins twins(Context(), {4, 2, 4, 4}, Action::wilson);
  const Solver solver(twins.matrix, Method::bicgstab);
  const Spinor source = twins.noise(1);
  const Vectors b = twins.batch({0.0 * source, source});
  Vectors x(twins.matrix, 2);
  const Report cut = solver.solve(x, b, 1e-12, 3);
  EXPECT_FALSE(cut.converged());
  EXPECT_EQ(cut.reason(0), Reason::converged);
  EXPECT_EQ(cut.reason(1), Reason::iteration_limit);
  EXPECT_EQ(cut.iterations(1), 3);
  EXPECT_THAT([&] { (void)cut.residual(2); }, Refuses("source 2", "of 2"));
  if (Context().ranks() == 1) {
    Vectors product(twins.matrix, 2);
    twins.matrix.apply(product, x);
    const double size = std::sqrt(norm2(source) / static_cast<double>(source.values.size()));
    EXPECT_NEAR(twins.error(product, 1, source) / size, cut.residual(1), 1e-13);
  }
  EXPECT_EQ(solver.solve(x, b, 1e-25).reason(1), Reason::stalled);
}

// Each rank writes its own copy.
TEST(CxxApi, LinksComeFromAFile) {
  const Context context;
  const Extents extents{4, 2, 4, 8};
  const reference::Links whole = links_for(Action::wilson, extents);
  const std::string path = testing::TempDir() + "quiver-links-" + std::to_string(getpid());
  {
    std::ofstream file(path, std::ios::binary);
    file << "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE_3x3\nFLOATING_POINT = IEEE64LITTLE\n";
    for (int mu = 0; mu < 4; mu++) file << "DIMENSION_" << mu + 1 << " = " << extents.at(mu) << "\n";
    file << "END_HEADER\n";
    for (int i = 0; i < 256; i++)
      file.write(reinterpret_cast<const char*>(&whole({i % 4, i / 4 % 2, i / 8 % 4, i / 32}, 0)), 576);
  }
  const Links links(context, path);
  std::filesystem::remove(path);
  EXPECT_EQ(links.lattice().extents(), extents);
  EXPECT_NEAR(links.plaquette(), plaquette(whole)[0], 1e-14);
  const Array read = links.values();
  const Array mine = local_array(links.lattice(), whole);
  ASSERT_EQ(read.size(), mine.size());
  for (std::size_t k = 0; k < mine.size(); k++) ASSERT_LT(std::abs(read[k] - mine[k]), 1e-14) << k;
  EXPECT_THAT([&] { Links(context, path); }, Refuses("quiver-links-"));
}

TEST(CxxApi, BadArgumentsThrowAndChangeNothing) {
  const Context context;
  const Twins twins(context, {4, 2, 4, 4}, Action::wilson);
  const Solver solver(twins.matrix, Method::cg);
  Array values = local_array(twins.lattice, twins.background.links);
  const Links links(twins.lattice, values);
  const Vectors b = twins.batch({twins.times(twins.noise(1))});
  Vectors x = twins.batch({twins.noise(2)});
  const Operator staggered = Operator::staggered(links, mass);
  const auto solve_for = [&](const Vectors& source) {
    return [&x, &solver, source] { (void)solver.solve(x, source, 0.1); };
  };

  EXPECT_THAT([] { Context({3, 1, 1, 1}); }, Refuses("3x1x1x1"));
  EXPECT_THAT([&] { Lattice(context, {4, 5, 4, 4}); }, Refuses("y extent 5"));
  EXPECT_THAT([&] { Links(twins.lattice, Array(7)); }, Refuses("has 7 complex numbers", "36 a site"));
  if (context.rank() == 0) values[5] = NAN;
  EXPECT_THAT([&] { Links(twins.lattice, values); }, Refuses("NaN"));
  EXPECT_THAT([&] { Operator::wilson(links, -1); }, Refuses("kappa is -1"));
  EXPECT_THAT([&] { Operator::wilson(links, 1e308); }, Refuses("kappa is 1e+308"));
  EXPECT_THAT([&] { Operator::clover(links, kappa, NAN); }, Refuses("csw is nan"));
  EXPECT_THAT([&] { Operator::staggered(links, 0); }, Refuses("mass is 0"));
  EXPECT_THAT([&] { Vectors(twins.matrix, 129); }, Refuses("129", "128"));
  EXPECT_THAT([&] { (void)x.get(1); }, Refuses("vector 1", "batch of 1"));
  EXPECT_THAT([&] { x.set(0, Array(context.rank() == 0 ? 3 : x.local_size())); }, Refuses("has 3 complex numbers"));
  EXPECT_THAT([&] { (void)solver.solve(x, b, 0); }, Refuses("tolerance is 0"));
  EXPECT_THAT([&] { (void)solver.solve(x, b, 0.1, -2); }, Refuses("max_iterations is -2"));
  EXPECT_THAT(solve_for(x), Refuses("the same vectors"));
  EXPECT_THAT(solve_for(Vectors(twins.matrix, 2)), Refuses("1 vectors", "input 2"));
  EXPECT_THAT(solve_for(Vectors(staggered, 1)), Refuses("3 numbers a site", "takes 12"));
  EXPECT_THAT(solve_for(Vectors(Twins(context, {2, 2, 4, 4}, Action::wilson).matrix, 1)),
              Refuses("2x2x4x4", "4x2x4x4"));
  EXPECT_THAT(solve_for(Vectors(Twins(Context(), {4, 2, 4, 4}, Action::wilson).matrix, 1)), Refuses("contexts"));
  EXPECT_THAT(solve_for(twins.batch({NAN * twins.noise(1)})), Refuses("source 0", "NaN"));
  if (context.ranks() > 1) {
    EXPECT_THAT([&] { Operator::wilson(links, 0.1 + context.rank()); }, Refuses("disagree", "kappa=1.1"));
  }

  EXPECT_LT(twins.error(x, 0, twins.noise(2)), 1e-15);
  EXPECT_TRUE(solver.solve(x, b, 1e-12).converged());
  EXPECT_LT(twins.error(x, 0, twins.noise(1)), 1e-10);
}

TEST(CxxApi, AnErrorOnOneRankIsThrownOnAll) {
  const Context context;
  const Twins twins(context, {4, 2, 2, 8}, Action::wilson);
  const Solver solver(twins.matrix, Method::cg);
  const Vectors b = twins.batch({twins.times(twins.noise(1))});
  Vectors x = twins.batch({twins.noise(2)});
  const Vectors& source = context.rank() == context.ranks() - 1 ? x : b;
  EXPECT_THAT([&] { (void)solver.solve(x, source, 0.1); }, Refuses("the same vectors"));
  EXPECT_THAT([&] { twins.matrix.apply(x, source); }, Refuses("the same vectors"));
  EXPECT_TRUE(solver.solve(x, b, 1e-12).converged());
  EXPECT_LT(twins.error(x, 0, twins.noise(1)), 1e-10);
}

TEST(CxxApi, ASecondDeviceIsRefused) {
  const Context context;
  EXPECT_THAT([&] { Context({1, 1, 1, context.ranks()}, nullptr, 99); }, Refuses("device 99", "one at a time"));
}

} // namespace
} // namespace quiver::test
