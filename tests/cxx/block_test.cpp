// The C++ API leaves the choice of block CG to the solver, as the C API does.
#include "reference/reference.hpp"

#include <quiver/quiver.hpp>

#include <gtest/gtest.h>

#include <cstdlib>

namespace {

using namespace quiver;
using Numbers = std::vector<std::complex<double>>;

int iterations_for(double quark_mass, int sources, const char* use) {
  setenv("QUIVER_USE", use, 1);
  const Context context;
  unsetenv("QUIVER_USE");
  const Lattice lattice(context, {4, 4, 4, 8});
  // Any links will do, so each rank takes its own from the start of one random field.
  const reference::Lattice whole(lattice.extents());
  const reference::Links links = reference::random_links(whole, 1 + lattice.local_origin()[3]);
  const auto* const numbers = reinterpret_cast<const std::complex<double>*>(links.values.data());
  const Operator matrix =
      Operator::hisq(Links(lattice, Numbers(numbers, numbers + 36 * lattice.local_sites())), quark_mass);
  Vectors b(matrix, sources);
  for (int k = 0; k < sources; k++) {
    Numbers point(b.local_size());
    point.at(7 * k) = 1;
    b.set(k, point);
  }
  Vectors x(matrix, sources);
  const Report report = Solver(matrix, Method::cg).solve(x, b, 1e-8);
  EXPECT_TRUE(report.converged());
  return report.iterations(0);
}

TEST(CxxApi, C31SolvesLightHisqSourcesAsABlock) {
  for (const auto& [quark_mass, sources] : {std::pair{0.005, 12}, {0.006, 10}})
    EXPECT_LT(iterations_for(quark_mass, sources, ""), 1.5 * iterations_for(quark_mass, sources, "block=on"))
        << quark_mass;
}

} // namespace
