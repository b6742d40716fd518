// Quenched links, which have low modes as real ones do, and solves that are judged by the operator itself. Other suites
// hold that operator to the plain reference.
#pragma once

#include "blas/blas.hpp"
#include "fields/field_transfer.hpp"
#include "gauge/fixture.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/transform.hpp"
#include "quarks/solver.hpp"

#include <gmock/gmock.h>

namespace quiver::test {

inline Options untuned(int partition = 0) {
  Options options;
  options.tuning = false;
  options.partition = partition;
  return options;
}

inline GaugeField quenched(const Lattice& lattice, std::uint64_t seed = 1) {
  GaugeField links(lattice);
  set_to_identity(links);
  for (int sweep = 0; sweep < 12; sweep++) heatbath_sweep(links, 5.5, seed, sweep);
  return links;
}

inline OperatorSpec staggered_at(double mass) { return {.kind = QuarkKind::staggered, .mass = mass}; }
inline OperatorSpec mobius_at(double mass) {
  return {.kind = QuarkKind::mobius, .mass = mass, .m5 = 1.7, .ls = 4, .b5 = {1.5}, .c5 = {0.5}};
}

inline SolverSpec with_space(std::optional<two_level::Kind> kind, const std::string& file = "") {
  SolverSpec spec{.tolerance = 1e-9};
  use_two_level(spec, {kind, file});
  return spec;
}

struct Solved {
  int iterations;
  double checksum;
};

inline Solved solve_noise(Solver& solver, int count = 1) {
  Field b = solver.quarks().new_vectors(2, Format::f64, count);
  Field x = b.like();
  Field r = b.like();
  fill_with_noise(b, 3);
  const SolveReport report = solver.solve(x, b);
  EXPECT_TRUE(report.converged());
  solver.quarks().dirac().full(r, x, {});
  for (const double ratio : blas::axpbyz_norm(r, 1, b, -1, r) / blas::norm2(b))
    EXPECT_LE(std::sqrt(ratio), solver.spec().tolerance);
  return {report.iterations(), blas::norm2(x)[0]};
}

class TwoLevels : public testing::Test {
protected:
  Context context{untuned(), {}, -1, quiet_log()};
  Lattice lattice{context, {6, 6, 4, 8}};
  GaugeField links = quenched(lattice);
};

} // namespace quiver::test
