// The coarse spaces, and the polynomials and the eigensolver behind them.
#include "eigen/chebyshev.hpp"
#include "eigen/plan.hpp"
#include "quarks/spectrum.hpp"
#include "two_level/fixture.hpp"

namespace quiver::test::space_tests {
namespace {

using two_level::Kind;

TEST_F(TwoLevels, ChebyshevIterationLeavesItsPolynomialOfTheSource) {
  const Quarks quarks(staggered_at(0.1), links);
  const auto matrix = quarks.matrix(EvenOdd{});
  Field b = quarks.new_vectors(1, Format::f64, 2);
  Field r = b.like();
  Field expected = b.like();
  fill_with_noise(b, 1);
  for (const int steps : {1, 2, 9}) {
    matrix->apply(r, eig::chebyshev_iteration(*matrix, b, {1, 21}, steps));
    eig::apply_chebyshev(*matrix, expected, b, {1, 21}, steps);
    blas::axpy(r, 1 / std::cosh(steps * std::acosh(1.1)), expected);
    EXPECT_LT(blas::axpbyz_norm(r, 1, b, -1, r)[1], 1e-26 * blas::norm2(b)[1]);
  }
}

TEST_F(TwoLevels, RoughModesInHalfPrecisionHaveTheTrueEigenvalues) {
  const Quarks quarks(staggered_at(0.002), links);
  const auto matrix = quarks.matrix(EvenOdd{});
  const Eigenpairs exact = find_eigenpairs(quarks, usual_eigen_spec(quarks, true, 60, 1e-7));
  const Field like = quarks.new_vectors(1, Format::i16, 0);
  const auto dimension = static_cast<double>(eig::numbers_in(like));
  const eig::ModeCount count(*matrix, like, 60, dimension);
  const double cut = count.value_at(40);
  EXPECT_NEAR(std::ranges::count_if(exact.values, [&](auto z) { return z.real() < cut; }), 40, 19);

  // The second plan has too little room, and must lower its cut.
  eig::RoughPlan crowded = plan_to_find(count, 130, dimension);
  crowded.most_blocks = 11;
  for (const eig::RoughPlan& plan : {plan_to_find(count, 60, dimension), crowded}) {
    const eig::RoughModes modes = eig::rough_modes(*matrix, like, plan);
    EXPECT_EQ(modes.vectors.format(), Format::i16);
    ASSERT_GT(modes.values.size(), 30);
    for (int k = 0; k < 24; k++) EXPECT_NEAR(modes.values[k] / exact.values[k].real(), 1, 0.02) << k;
  }
}

// Rings of 1, 2, 3, 6 and 7 blocks, which are coloured differently, and corners in two and in four directions.
TEST(CoarseMatrix, IsTheGalerkinProductOnAnyGrid) {
  struct Case {
    OperatorSpec quarks;
    Extents extents;
    Extents block;
  };
  OperatorSpec thin = mobius_at(0.05);
  thin.ls = 2;
  const bool alone = all_ranks().size() == 1;
  for (const Case& each : {Case{staggered_at(0.05), {4, 14, 2, 12}, {2, 2, 2, 2}},
                           Case{{.kind = QuarkKind::hisq, .mass = 0.05}, {12, 4, 4, 24}, {6, 4, 4, 6}},
                           Case{thin, {4, 4, 4, 16}, {2, 2, 2, 4}}})
    for (const int partition : alone ? std::vector{0, 9} : std::vector{0}) {
      Context context(untuned(partition),
                      Communicator(GridRequest{alone ? Extents{1, 1, 1, 1} : Extents{2, 1, 1, 2}, {}}), -1,
                      quiet_log());
      const Quarks quarks(each.quarks, quenched({context, each.extents}));
      const auto k = quarks.matrix(EvenOdd{});
      const Normal normal(*k);
      const LinearOperator& matrix =
          quarks.traits().reduced_hermitian ? *k : static_cast<const LinearOperator&>(normal);
      Field vectors = quarks.new_vectors(1, Format::i16, 5);
      fill_with_noise(vectors, 1);
      const two_level::BlockSpace space(matrix, vectors, {each.block, quarks.traits().normal_hops, Parity::even},
                                        eig::upper_bound(matrix, vectors));
      EXPECT_LT(space.galerkin_error(matrix), 5e-4) << quarks.traits().name;
    }
}

TEST(TwoLevelSolves, TakeAFractionOfCgsIterationsOnAnyGrid) {
  for (const OperatorSpec& light : {staggered_at(0.002), mobius_at(0.002)}) {
    const Extents extents = light.ls > 0 ? Extents{4, 4, 4, 8} : Extents{8, 4, 4, 12};
    Context alone(untuned(), {}, -1, quiet_log());
    const Quarks quarks(light, quenched({alone, extents}));
    Solver plain(quarks, {.tolerance = 1e-9}, as_listed);
    const int by_cg = solve_noise(plain).iterations;
    for (const Kind kind : {Kind::modes, Kind::blocks}) {
      SolverSpec spec = with_space(kind);
      spec.sources = 2;
      Solver solver(quarks, spec, as_listed);
      const int iterations = solve_noise(solver, 2).iterations;
      EXPECT_LT(iterations, by_cg / (kind == Kind::modes ? 15 : 5)) << solver.choice();
      if (all_ranks().size() == 1) continue;
      Context together(untuned(), Communicator(GridRequest{{1, 1, 2, 2}, {}}), -1, quiet_log());
      Solver split(Quarks(light, quenched({together, extents})), spec, as_listed);
      if (kind == Kind::modes)
        EXPECT_NEAR(solve_noise(split, 2).iterations, iterations, 1);
      else // its blocks are smaller
        EXPECT_LT(solve_noise(split, 2).iterations, by_cg / 5);
    }
  }
}

TEST_F(TwoLevels, ASpaceServesOtherMassesAndGivesWayOnOtherLinks) {
  Solver solver(Quarks(staggered_at(0.01), links), with_space(Kind::modes), as_listed);
  const int first = solve_noise(solver).iterations;
  const auto* const space = &solver.kept().experience->two_level;
  for (const double mass : {0.001, 3.0, 0.01}) {
    solver.update(Quarks(staggered_at(mass), links));
    EXPECT_LE(solve_noise(solver).iterations, first + 5) << mass;
    EXPECT_FALSE(space->value().is_second_hand()) << "it was computed again";
  }
  GaugeField moved = with_border(links, 1);
  heatbath_sweep(moved, 5.5, 1, 100);
  for (const GaugeField& other : {moved, quenched(lattice, 2)}) {
    solver.update(Quarks(staggered_at(0.01), other));
    solve_noise(solver);
    EXPECT_LE(solve_noise(solver).iterations, first + 3);
  }
}

TEST_F(TwoLevels, ASpaceIsSavedAndKnownAgain) {
  const SharedFolder folder;
  const Quarks quarks(staggered_at(0.005), links);
  for (const Kind kind : {Kind::modes, Kind::blocks}) {
    Solver first(quarks, with_space(kind), as_listed);
    const int iterations = solve_noise(first).iterations;
    first.save_vectors(folder.path("space"));
    Solver second(quarks, with_space({}, folder.path("space")), as_listed);
    EXPECT_NEAR(solve_noise(second).iterations, iterations, 1 + 0.1 * iterations);
    EXPECT_EQ(second.choice(), first.choice());
    Solver elsewhere(Quarks(staggered_at(0.005), quenched(lattice, 2)), with_space(kind, folder.path("space")),
                     as_listed);
    solve_noise(elsewhere);
    EXPECT_LE(solve_noise(elsewhere).iterations, 2 * iterations);
  }
}

TEST_F(TwoLevels, DegenerateModesOfTheFreeFieldDoNoHarm) {
  links = GaugeField(Lattice(context, {4, 4, 2, 4}));
  set_to_identity(links);
  for (const Kind kind : {Kind::modes, Kind::blocks}) {
    OperatorSpec free = staggered_at(0.001);
    free.time_boundary = 1;
    Solver solver(Quarks(free, links), with_space(kind), as_listed);
    solve_noise(solver);
  }
}

} // namespace
} // namespace quiver::test::space_tests
