// MILC's clover calls.
#include "milc/fixture.hpp"
#include "reference/clover.hpp"
#include "reference/operator.hpp"

namespace quiver::test {
namespace {

constexpr double kappa = 0.12;
constexpr double coefficient = 1.3 * kappa;

class MilcClover : public Milc {
protected:
  // The phases are in units of pi.
  [[nodiscard]] reference::Background background(double x_phase, double t_phase, int seed = 1) const {
    HostLinks links = reference::random_links(whole, seed, 0.4);
    const reference::Clover term = reference::compute_clover(links, coefficient);
    for (reference::Index site = 0; site < whole.volume(); site++)
      for (const auto& [mu, phase] : {std::pair{0, x_phase}, {3, t_phase}})
        if (const Coords x = whole.coords(site); x[mu] == whole.extents()[mu] - 1)
          links(x, mu) = std::polar(1.0, M_PI * phase) * links(x, mu);
    reference::Background fields(links);
    fields.set_clover(term);
    return fields;
  }

  static QudaInvertArgs_t args(double x_phase, double t_phase, int mixed_precision) {
    auto result = uninitialised<QudaInvertArgs_t>();
    result.max_iter = 1000;
    result.mixed_precision = mixed_precision;
    result.solver_type = QUDA_BICGSTAB_INVERTER;
    std::ranges::copy(std::array{x_phase, 0.0, 0.0, t_phase}, result.boundary_phase);
    return result;
  }

  static QudaInvertParam equation(QudaSolutionType type) {
    QudaInvertParam param = newQudaInvertParam();
    param.dslash_type = QUDA_CLOVER_WILSON_DSLASH;
    param.kappa = kappa;
    param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
    param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
    param.dagger = QUDA_DAG_NO;
    param.matpc_type = QUDA_MATPC_EVEN_EVEN_ASYMMETRIC;
    param.solution_type = type;
    return param;
  }

  // The relative residual on the full lattice.
  double solve(const reference::Background& fields, const QudaInvertArgs_t& how, bool pass_fields = true) {
    const Spinor b = reference::random_spinor(whole, 2);
    Spinor x = mine(NAN * b);
    HostLinks links = mine(fields.links);
    reference::Clover term = mine(reference::compute_clover(fields.links, coefficient));
    reference::Clover inverted = inverse(term);
    double residual = -1;
    double heavy_quark = -1;
    int iterations = -1;
    qudaCloverInvert(2, 2, kappa, coefficient, how, 1e-11, 0, pass_fields ? links.data() : nullptr,
                     pass_fields ? term.data() : nullptr, pass_fields ? inverted.data() : nullptr, mine(b).data(),
                     x.data(), &residual, &heavy_quark, &iterations);
    EXPECT_LT(residual, 1e-11);
    EXPECT_GT(iterations, 5);
    return relative_distance(reference::Operator(fields, equation(QUDA_MAT_SOLUTION)).mat(gathered(x)), b);
  }
};

TEST_F(MilcClover, SolvesWithAnyBoundaryAndPrecision) {
  for (const auto& [x_phase, t_phase, mixed] : {std::tuple{0.0, 1.0, 2}, {0.0, 0.0, 1}, {0.3, 1.0, 2}, {0.0, 1.0, 0}}) {
    SCOPED_TRACE(fmt::format("phases {} and {}, mixed precision {}", x_phase, t_phase, mixed));
    const reference::Background fields = background(x_phase, t_phase);
    const QudaInvertArgs_t how = args(x_phase, t_phase, mixed);
    EXPECT_THAT(output_of([&] { EXPECT_LT(solve(fields, how), 3e-11); }), testing::Not(testing::HasSubstr("WARNING")));
  }
}

TEST_F(MilcClover, SolvesTheNormalEquationsOnRequest) {
  QudaInvertArgs_t how = args(0, 1, 1);
  how.solver_type = QUDA_CG_INVERTER;
  EXPECT_LT(solve(background(0, 1), how), 1e-10);
  how.solver_type = QUDA_GCR_INVERTER;
  EXPECT_THAT([&] { solve(background(0, 1), how); }, Refuses("qudaCloverInvert: solver_type is QUDA_GCR_INVERTER"));
}

TEST_F(MilcClover, FieldsThatWerePassedDoNotStay) {
  const reference::Background fields = background(0, 1);
  EXPECT_LT(solve(fields, args(0, 1, 0)), 3e-11);
  EXPECT_THAT([&] { solve(fields, args(0, 1, 0), false); }, Refuses("qudaLoadGaugeField"));
}

TEST_F(MilcClover, FieldsThatWerePassedLeaveTheResidentOnesAlone) { // C29
  const reference::Background resident = background(0, 1);
  const reference::Background other = background(0, 1, 2);
  const QudaInvertArgs_t how = args(0, 1, 1);
  QudaInvertArgs_t wrong = how;
  wrong.max_iter = -1; // found after the fields are loaded
  reference::Clover term = mine(*resident.clover);
  for (void* given : {term.data(), static_cast<void*>(nullptr)}) {
    qudaLoadGaugeField(2, 2, how, mine(resident.links).data());
    qudaLoadCloverField(2, 2, how, given, nullptr, QUDA_MAT_SOLUTION, QUDA_DIRECT_PC_SOLVE, coefficient, 0, nullptr);
    EXPECT_THAT([&] { solve(other, wrong); }, Refuses("-1"));
    EXPECT_LT(solve(resident, how, false), 3e-11);
    EXPECT_LT(solve(other, how), 3e-11);
    EXPECT_LT(solve(resident, how, false), 3e-11);
  }
}

TEST_F(MilcClover, ResidentFieldsServeUntilTheyAreFreed) {
  const reference::Background fields = background(0, 1);
  const QudaInvertArgs_t how = args(0, 1, 1);
  qudaLoadGaugeField(2, 2, how, mine(fields.links).data());
  std::array<double, 2> trace_log{};
  qudaLoadCloverField(2, 2, how, nullptr, nullptr, QUDA_MATPCDAG_MATPC_SOLUTION, QUDA_NORMOP_PC_SOLVE, coefficient, 1,
                      trace_log.data());
  EXPECT_THAT(trace_log,
              testing::Pointwise(testing::DoubleNear(1e-10),
                                 reference::trace_log(reference::compute_clover(fields.links, coefficient))));
  EXPECT_LT(solve(fields, how, false), 3e-11);

  const Spinor b = reference::random_spinor(whole, 3, Sites::even);
  std::array offsets{0.01, 0.4};
  const std::array tols{1e-10, 1e-11};
  std::vector<Spinor> x(2, mine(b));
  std::array solutions{x[0].data(), x[1].data()};
  std::array<double, 2> residuals{};
  int iterations = 0;
  const auto multi_shift = [&] {
    qudaCloverMultishiftInvert(2, 2, 2, offsets.data(), kappa, coefficient, how, tols.data(), mine(b).data(),
                               solutions.data(), residuals.data(), &iterations);
  };
  multi_shift();
  const reference::Operator m(fields, equation(QUDA_MATPCDAG_MATPC_SOLUTION));
  for (int k = 0; k < 2; k++) {
    const Spinor solution = gathered(x[k]);
    EXPECT_LE(residuals[k], tols[k]);
    EXPECT_NEAR(relative_distance(m.mat_dag_mat(solution) + offsets[k] * solution, b), residuals[k], 1e-14);
  }

  qudaFreeCloverField();
  EXPECT_THAT(multi_shift, Refuses("qudaCloverMultishiftInvert: ", "qudaLoadCloverField"));
  qudaFreeGaugeField();
  EXPECT_THAT(multi_shift, Refuses("qudaLoadGaugeField"));
}

} // namespace
} // namespace quiver::test
