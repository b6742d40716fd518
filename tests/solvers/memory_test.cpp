// The table of memory in docs/solvers.md, against the library's own counter.
#include "solvers/fixture.hpp"
#include "solvers/solve.hpp"

#include <quiver.h>

namespace quiver::test {
namespace {

class PeakMemory : public Solvers {
protected:
  void SetUp() override {
    if (!on_one_rank()) GTEST_SKIP() << "the table leaves out halos";
    param.kappa = 0.12;
    param.mass = 0.1;
    param.mass_normalization = QUDA_MASS_NORMALIZATION;
    param.solution_type = QUDA_MAT_SOLUTION;
    param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
  }

  // The peak of a solve beyond what stays on the device, in bytes a site.
  double peak(QudaDslashType action, const std::function<void()>& solve) {
    restart();
    load(action, small);
    solve();
    const QuiverMemoryUse use = quiverMemoryUse();
    return static_cast<double>(use.peak - use.in_use) / 256;
  }

  // On a GPU a staggered solve on this small lattice is replayed as a graph, which keeps the vector between the hops.
  static int kept() { return library_device().info().is_gpu ? 1 : 0; }

  double for_each_source(QudaDslashType action) {
    constexpr int sources = 3;
    return peak(action, [&] { invert_all(noises(sources)); }) / sources;
  }

  [[nodiscard]] int vectors(Method method) const {
    return work_vectors({.method = method, .krylov_size = param.gcrNkrylov});
  }

private:
  Variable untuned_{"QUDA_ENABLE_TUNING", "0"}; // tuning keeps copies of a kernel's outputs
  Variable apart_{"QUIVER_USE", "block=off"};
};

// To within one vector in half precision.
constexpr double spinor_bytes = 26;
constexpr double staggered_bytes = 8;

TEST_F(PeakMemory, OfDirectSolves) {
  for (const auto& [type, method] : {std::pair{QUDA_BICGSTAB_INVERTER, Method::bicgstab},
                                     {QUDA_GCR_INVERTER, Method::gcr},
                                     {QUDA_CGNR_INVERTER, Method::cgnr}}) {
    param.inv_type = type;
    param.solve_type = QUDA_DIRECT_PC_SOLVE;
    EXPECT_NEAR(for_each_source(QUDA_CLOVER_WILSON_DSLASH), 746 + spinor_bytes * vectors(method), spinor_bytes)
        << name_of(method);
  }
}

TEST_F(PeakMemory, OfCG) {
  param.inv_type = QUDA_CG_INVERTER;
  param.solve_type = QUDA_NORMOP_PC_SOLVE;
  EXPECT_NEAR(for_each_source(QUDA_CLOVER_WILSON_DSLASH), 938 + spinor_bytes * vectors(Method::cg), spinor_bytes);
  param.solve_type = QUDA_DIRECT_PC_SOLVE;
  EXPECT_NEAR(for_each_source(QUDA_ASQTAD_DSLASH), 200 + staggered_bytes * (vectors(Method::cg) + kept()),
              staggered_bytes);
}

TEST_F(PeakMemory, OfShiftsThatAreAllPolished) {
  const std::vector<double> shifts{0.04, 0.05, 0.06, 0.07, 0.08, 0.09};
  const auto solve = [&] {
    set_shifts(shifts);
    invert_shifted(noise(0));
  };
  const auto count = static_cast<double>(shifts.size());
  EXPECT_NEAR((peak(QUDA_CLOVER_WILSON_DSLASH, solve) - 96) / count, 458 + spinor_bytes * vectors(Method::cg),
              spinor_bytes);
  EXPECT_NEAR((peak(QUDA_ASQTAD_DSLASH, solve) - 24) / count, 104 + staggered_bytes * (vectors(Method::cg) + kept()),
              staggered_bytes);
}

} // namespace
} // namespace quiver::test
