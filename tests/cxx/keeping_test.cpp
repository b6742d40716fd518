// What the C++ API's solvers start from and keep: guesses, eigenpairs, deflation spaces and hierarchies.
#include "cxx/twins.hpp"

#include <mpi.h>
#include <unistd.h>

#include <filesystem>
#include <numbers>

namespace quiver::test {
namespace {

// A name that is the same on all ranks.
class ScratchFile {
public:
  ScratchFile(const Context& context, const std::string& name) : context_(context) {
    int process = getpid();
    if (context.ranks() > 1) MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
    path = testing::TempDir() + "quiver-" + name + "-" + std::to_string(process);
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    if (context_.ranks() > 1) MPI_Barrier(MPI_COMM_WORLD);
    std::error_code missing;
    std::filesystem::remove(path, missing);
  }

  std::string path;

private:
  Context context_;
};

// The iterations for one source, whose solution is checked.
int iterations_of(const Solver& solver, const Twins& twins) {
  Vectors x(twins.matrix, 1);
  const Report report = solver.solve(x, twins.batch({twins.times(twins.noise(1))}), 1e-12);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(twins.error(x, 0, twins.noise(1)), 1e-9);
  return report.iterations(0);
}

TEST(CxxGuess, SavesIterationsAndNeverChangesTheAnswer) {
  const Twins twins(Context(), {4, 2, 4, 8}, Action::clover);
  const Spinor solution = twins.noise(1);
  const Spinor source = twins.times(solution);
  const Spinor near = solution + 1e-8 * twins.noise(2);
  const Vectors b = twins.batch({source, source, source, source, 0.0 * source, 1e-200 * source});
  for (const Method method : {Method::cg, Method::bicgstab}) {
    Vectors x = twins.batch({0.0 * solution, solution, near, 1e30 * twins.noise(2), near, 1e-200 * near});
    const Report report = Solver(twins.matrix, method).improve(x, b, 1e-12);
    EXPECT_TRUE(report.converged());
    for (int k = 0; k < 4; k++) EXPECT_LT(twins.error(x, k, solution), 1e-10) << k;
    EXPECT_EQ(twins.error(x, 4, 0.0 * solution), 0);
    EXPECT_LT(twins.error(x, 5, solution, 1e-200), 1e-10);
    EXPECT_EQ(report.iterations(1), 0);
    EXPECT_LT(report.iterations(2), 0.6 * report.iterations(0));
    EXPECT_EQ(report.iterations(3), report.iterations(0));
  }
}

TEST(CxxGuess, ThatIsNotFiniteIsRefusedBeforeAnyChanges) {
  const Twins twins(Context(), {4, 2, 2, 8}, Action::wilson);
  const Vectors b = twins.batch({1e-200 * twins.noise(1), twins.noise(1)});
  Vectors x = twins.batch({1e-200 * twins.noise(2), NAN * twins.noise(2)});
  EXPECT_THAT([&] { (void)Solver(twins.matrix, Method::cg).improve(x, b, 1e-8); }, Refuses("guess 1", "NaN"));
  EXPECT_LT(twins.error(x, 0, twins.noise(2), 1e-200), 1e-15);
}

TEST(CxxEigenpairs, OfTheFreeLaplacianAreThoseOfPlaneWaves) {
  const Twins free(Context(), {2, 2, 2, 8}, Action::hisq); // its links are a rotation of unit ones
  const reference::Links links = links_for(Action::hisq, free.lattice.extents());
  const Eigenpairs pairs(Operator::laplace(Links(free.lattice, local_array(free.lattice, links))), 5);
  ASSERT_TRUE(pairs.converged());
  ASSERT_EQ(pairs.count(), 5);
  for (int k = 0; k < 5; k++) EXPECT_NEAR(pairs.value(k), k < 3 ? 0 : (1 - std::cos(std::numbers::pi / 4)) / 4, 1e-9);
  EXPECT_THAT([&] { (void)pairs.value(5); }, Refuses("eigenpair 5", "among 5"));
  EXPECT_THAT([&] { Eigenpairs(free.matrix, 0); }, Refuses("count is 0"));
  EXPECT_THAT([&] { Eigenpairs(free.matrix, 2, -1); }, Refuses("tolerance is -1"));
}

// On the even sites, the staggered M^dagger M is the even-odd operator.
TEST(CxxEigenpairs, SolveTheirEquation) {
  for (const auto& [action, sites] : {std::pair{Action::wilson, Sites::all}, {Action::staggered, Sites::even}}) {
    const Twins twins(Context(), {2, 2, 2, 8}, action);
    const Eigenpairs pairs(twins.matrix, 3, 1e-10, sites);
    EXPECT_LE(pairs.value(1), pairs.value(2));
    EXPECT_LE(pairs.residual(2), 1e-10);
    const Array v = pairs.vector(2);
    Vectors in(twins.matrix, 1);
    Vectors out(twins.matrix, 1);
    in.set(0, v);
    twins.matrix.apply(out, in);
    twins.matrix.apply_adjoint(in, out);
    const Array image = in.get(0);
    double size = 0;
    for (std::size_t i = 0; i < v.size(); i++) {
      ASSERT_LT(std::abs(image[i] - pairs.value(2) * v[i]), 1e-10);
      size += std::norm(v[i]);
    }
    EXPECT_GT(size, 1e-3);
  }
}

TEST(CxxDeflation, SavesIterationsAndFollowsTheMassAndAFile) {
  const Context context;
  const auto at = [&](double m) {
    return Twins(context, {4, 4, 4, 4}, Action::staggered, TimeBoundary::periodic, {kappa, m});
  };
  const Twins light = at(0.01);
  Solver solver = Solver::deflated(light.matrix, 24);
  const int deflated = iterations_of(solver, light);
  EXPECT_LT(deflated, 0.7 * iterations_of(Solver(light.matrix, Method::cg), light));
  EXPECT_GE(solver.bytes(), 24 * (light.lattice.local_sites() / 2) * 3 * sizeof(std::complex<float>));
  EXPECT_EQ(Solver(light.matrix, Method::cg).bytes(), 0);

  const ScratchFile modes(context, "modes");
  solver.save_vectors(modes.path);
  EXPECT_NEAR(iterations_of(Solver::deflated(light.matrix, 24, modes.path), light), deflated, 0.1 * deflated);

  const Twins heavier = at(0.02);
  solver.update(heavier.matrix);
  EXPECT_LT(iterations_of(solver, heavier), 0.7 * iterations_of(Solver(heavier.matrix, Method::cg), heavier));
}

TEST(CxxDeflation, WorksOnTheNormalErrorOfWilsonQuarks) {
  const Twins twins(Context(), {2, 2, 2, 4}, Action::wilson, TimeBoundary::periodic, {0.135, mass});
  EXPECT_LT(iterations_of(Solver::deflated(twins.matrix, 32), twins),
            0.7 * iterations_of(Solver(twins.matrix, Method::cg), twins));
}

TEST(CxxDeflation, LeavesAloneTheSlicesThatASpatialLaplacianDoesNotReach) {
  const Twins twins(Context(), {4, 4, 2, 8}, Action::staggered);
  const reference::Links links = links_for(Action::wilson, twins.lattice.extents());
  const Operator laplace = Operator::laplace(Links(twins.lattice, local_array(twins.lattice, links)), 3);
  Spinor point = 0.0 * twins.noise(1);
  *point.at(0) = 1;
  Vectors x(laplace, 1);
  const int plain = Solver(laplace, Method::cg).solve(x, twins.batch({point}), 1e-10).iterations(0);
  const Report report = Solver::deflated(laplace, 8).solve(x, twins.batch({point}), 1e-10);
  EXPECT_TRUE(report.converged());
  EXPECT_LT(report.iterations(0), 2 * plain);
}

TEST(CxxMultigrid, IsSavedAndUpdated) {
  const Context context;
  const Extents extents{4, 4, 4, 8};
  const Twins twins(context, extents, Action::wilson);
  Solver solver(twins.matrix, Method::multigrid);
  const int first = iterations_of(solver, twins);
  EXPECT_GT(solver.bytes(), 0);

  const ScratchFile vectors(context, "vectors");
  const ScratchFile settings(context, "settings");
  solver.save_vectors(vectors.path);
  solver.save_settings(settings.path);
  EXPECT_NEAR(iterations_of(Solver::multigrid(twins.matrix, vectors.path, settings.path), twins), first, 1);

  const Twins lighter(context, extents, Action::wilson, TimeBoundary::antiperiodic, {0.125, mass});
  solver.update(lighter.matrix);
  EXPECT_LE(iterations_of(solver, lighter), first + 2);

  EXPECT_THAT([&] { solver.update(Twins(context, extents, Action::staggered).matrix); },
              Refuses("wilson", "staggered"));
  EXPECT_THAT(
      [&] {
        solver.update(Twins(context, {2, 2, 2, 8}, Action::wilson).matrix);
      },
      Refuses("4x4x4x8", "2x2x2x8"));
  EXPECT_THAT([&] { Solver::multigrid(twins.matrix, "no/such/file"); }, Refuses("no/such/file"));
  EXPECT_THAT([&] { Solver(twins.matrix, Method::cg).save_vectors(vectors.path); }, Refuses("neither a hierarchy"));
  EXPECT_THAT([&] { Solver::deflated(twins.matrix, 0); }, Refuses("modes is 0"));
  iterations_of(solver, lighter);
}

} // namespace
} // namespace quiver::test
