// The calls of Chroma's Wilson and clover solvers, with the parameters that they set. Solutions are judged as Chroma
// judges them, by its own operator on the odd sites, which is written out here.
#include "api/fixture.hpp"
#include "core/geometry.hpp"

#include <deque>
#include <numeric>

namespace quiver::test {
namespace {

constexpr LocalExtents local{4, 2, 4, 6};

class Chroma : public Api {
protected:
  Chroma() {
    gauge = newQudaGaugeParam();
    gauge.type = QUDA_WILSON_LINKS;
    gauge.gauge_order = QUDA_QDP_GAUGE_ORDER;
    gauge.t_boundary = QUDA_ANTI_PERIODIC_T;
    gauge.gauge_fix = QUDA_GAUGE_FIXED_NO;
    gauge.anisotropy = 1;
    gauge.ga_pad = 48;
    gauge.cpu_prec = gauge.cuda_prec = QUDA_DOUBLE_PRECISION;
    set_compression(QUDA_RECONSTRUCT_12);
    set_sloppy(QUDA_HALF_PRECISION);
    param.mass = newQudaInvertParam().mass;
    param.clover_coeff = 1; // a dummy
    param.matpc_type = QUDA_MATPC_ODD_ODD_ASYMMETRIC;
    param.solution_type = QUDA_MATPC_SOLUTION;
    param.preserve_source = QUDA_PRESERVE_SOURCE_NO;
    param.inv_type_precondition = QUDA_INVALID_INVERTER;
    param.gcrNkrylov = 1;
    param.tol_precondition = 0.1;
    param.maxiter_precondition = 1000;
  }

  void set_sloppy(QudaPrecision precision) {
    gauge.cuda_prec_sloppy = param.cuda_prec_sloppy = param.clover_cuda_prec_sloppy = precision;
  }

  void set_solver(QudaInverterType solver) {
    param.inv_type = solver;
    param.solve_type = solver == QUDA_CG_INVERTER ? QUDA_NORMOP_PC_SOLVE : QUDA_DIRECT_PC_SOLVE;
  }

  // A solver's constructor. The mass is inside the clover term, and the arrays are temporaries.
  void construct(QudaDslashType action, double mass = 0.3) {
    const HostLinks links = random_links(local);
    diagonal_ = 1 + 3 / gauge.anisotropy + mass;
    clover_ = action == QUDA_CLOVER_WILSON_DSLASH;
    param.dslash_type = action;
    param.kappa = clover_ ? 0.5 : 0.5 / diagonal_;
    param.mass_normalization = clover_ ? QUDA_KAPPA_NORMALIZATION : QUDA_ASYMMETRIC_MASS_NORMALIZATION;
    background.emplace(links);
    loadGaugeQuda(reference::QdpLinks(ranks().local(links)).data(), &gauge);
    if (!clover_) return;
    Clover term = compute_clover(links, 0.5 / diagonal_);
    for (double& value : term.values) value *= diagonal_;
    background->set_clover(term);
    loadCloverQuda(ranks().local(term).data(), ranks().local(*background->clover_inverse).data(), &param);
  }

  static void destroy() {
    freeGaugeQuda();
    freeCloverQuda();
  }

  // A - D A^-1 D / 4. The symmetric clover operator is A^-1 times that.
  [[nodiscard]] Spinor m(Spinor x, QudaDagType dagger = QUDA_DAG_NO) const {
    QudaInvertParam plain = param;
    plain.dslash_type = QUDA_WILSON_DSLASH;
    plain.mass_normalization = QUDA_KAPPA_NORMALIZATION;
    plain.dagger = dagger;
    const reference::Operator hop(*background, plain);
    const auto a = [&](const Spinor& v) { return clover_ ? *background->clover * v : diagonal_ * v; };
    const auto over_a = [&](const Spinor& v) { return clover_ ? *background->clover_inverse * v : 1 / diagonal_ * v; };
    const bool symmetric = clover_ && param.matpc_type == QUDA_MATPC_ODD_ODD;
    if (symmetric && dagger == QUDA_DAG_YES) x = over_a(x);
    const Spinor y = a(x) - 0.25 * hop.dslash(over_a(hop.dslash(x)));
    return symmetric && dagger == QUDA_DAG_NO ? over_a(y) : y;
  }
  [[nodiscard]] Spinor normal(const Spinor& x) const { return m(m(x), QUDA_DAG_YES); }

  // RsdToleranceFactor times RsdTarget.
  [[nodiscard]] testing::AssertionResult accepted(const Spinor& mx, const Spinor& b) const {
    return close(mx, b, 10 * param.tol);
  }

  Spinor invert_from(const Spinor& guess, const Spinor& b) {
    param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
    param.compute_true_res = 0;
    const Spinor mine = ranks().local(guess);
    return through(b, Sites::odd, [&](void* x, void* from) {
      std::ranges::copy(mine.values, static_cast<reference::Complex*>(x));
      invertQuda(x, from, &param);
    });
  }

  // M^dagger M x = b with BiCGStab or GCR. Returns the iterations of both solves.
  int solve_in_two_steps(const Spinor& b) {
    const Spinor zero = 0 * b;
    param.tol /= 2;
    param.dagger = QUDA_DAG_YES;
    param.chrono_index = 1;
    const Spinor y = invert_from(zero, b);
    const int first = param.iter;
    param.tol *= 2;
    param.dagger = QUDA_DAG_NO;
    param.chrono_index = 0;
    EXPECT_TRUE(accepted(normal(invert_from(zero, y)), b));
    return first + param.iter;
  }

  // Runs a call that takes arrays of vectors, and gathers its solutions.
  static std::vector<Spinor> solutions(int count, const std::function<void(void** x)>& call) {
    std::vector<Spinor> x(count, Spinor(reference::Lattice(local), Sites::odd));
    call(pointers(x).data());
    for (Spinor& part : x) part = ranks().gather(part);
    return x;
  }

  static std::vector<void*> pointers(std::vector<Spinor>& vectors) {
    std::vector<void*> all(vectors.size());
    std::ranges::transform(vectors, all.begin(), &Spinor::data);
    return all;
  }

private:
  double diagonal_ = 0;
  bool clover_ = false;
};

// The action, AsymmetricLinop and the anisotropy.
class ChromaSolver : public Chroma, public testing::WithParamInterface<std::tuple<QudaDslashType, bool, double>> {
protected:
  ChromaSolver() {
    param.matpc_type = std::get<1>(GetParam()) ? QUDA_MATPC_ODD_ODD_ASYMMETRIC : QUDA_MATPC_ODD_ODD;
    gauge.anisotropy = std::get<2>(GetParam());
    construct(std::get<0>(GetParam()));
  }
  ~ChromaSolver() override { destroy(); }
};

INSTANTIATE_TEST_SUITE_P(Forms, ChromaSolver,
                         testing::Combine(testing::Values(QUDA_WILSON_DSLASH, QUDA_CLOVER_WILSON_DSLASH),
                                          testing::Bool(), testing::Values(1.0, 2.6)));

TEST_P(ChromaSolver, SolvesM) {
  const Spinor b = source(Sites::odd);
  for (const QudaInverterType solver : {QUDA_CG_INVERTER, QUDA_BICGSTAB_INVERTER, QUDA_GCR_INVERTER}) {
    set_solver(solver);
    EXPECT_TRUE(accepted(m(invert(b)), b)) << "inv_type " << solver;
    EXPECT_LE(param.true_res[0], param.tol);
    EXPECT_GT(param.iter, 0);
    EXPECT_GT(param.secs, 0);
  }
}

TEST_P(ChromaSolver, SolvesTheNormalEquationInOneCall) {
  const Spinor b = source(Sites::odd);
  param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION;
  set_solver(QUDA_CG_INVERTER);
  const Spinor x = invert_from(source(Sites::odd, 1), b);
  EXPECT_TRUE(accepted(normal(x), b));
  const int from_afar = param.iter;
  EXPECT_TRUE(accepted(normal(invert_from(x, b)), b));
  EXPECT_LT(param.iter, from_afar / 4) << "the guess was not used";

  set_solver(QUDA_BICGSTAB_INVERTER); // two passes, for which the Wilson solver gives no guess
  param.use_init_guess = QUDA_USE_INIT_GUESS_NO;
  EXPECT_TRUE(accepted(normal(invert(b)), b));
}

TEST_P(ChromaSolver, SolvesTheNormalEquationInTwoSteps) { EXPECT_GT(solve_in_two_steps(source(Sites::odd)), 0); }

TEST_P(ChromaSolver, SolvesForUnsortedShifts) {
  constexpr std::array shifts{0.5, 0.001, 30.0, 0.02};
  set_solver(QUDA_CG_INVERTER);
  param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION;
  param.use_alternative_reliable = 1;
  param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.cuda_prec_refinement_sloppy = param.clover_cuda_prec_refinement_sloppy = QUDA_HALF_PRECISION;
  param.num_offset = shifts.size();
  std::ranges::copy(shifts, param.offset);
  std::fill_n(param.tol_offset, shifts.size(), param.tol);
  const Spinor b = source(Sites::odd);
  const auto x =
      solutions(param.num_offset, [&](void** to) { invertMultiShiftQuda(to, ranks().local(b).data(), &param); });
  for (std::size_t i = 0; i < shifts.size(); i++)
    EXPECT_TRUE(accepted(normal(x[i]) + shifts.at(i) * x[i], b)) << "shift " << shifts.at(i);
}

TEST_F(Chroma, SolvesSeveralSourcesWhateverTheSplitOfTheGrid) {
  construct(QUDA_CLOVER_WILSON_DSLASH);
  std::vector<Spinor> b;
  param.num_src = 4;
  b.reserve(param.num_src);
  for (int k = 0; k < param.num_src; k++) b.push_back(ranks().local(source(Sites::odd, k)));
  std::ranges::copy(rank_grid(), param.split_grid);
  param.num_src_per_sub_partition = std::max(1, param.num_src / rank_grid()[3]);
  const auto x = solutions(param.num_src, [&](void** to) { invertMultiSrcQuda(to, pointers(b).data(), &param); });
  for (int k = 0; k < param.num_src; k++) {
    EXPECT_TRUE(accepted(m(x[k]), source(Sites::odd, k)));
    EXPECT_NEAR(param.true_res[k], relative_distance(m(x[k]), source(Sites::odd, k)), 1e-13);
  }
}

TEST_F(Chroma, SolvesAnUnpreconditionedAction) {
  param.matpc_type = QUDA_MATPC_ODD_ODD;
  param.solution_type = QUDA_MAT_SOLUTION;
  construct(QUDA_CLOVER_WILSON_DSLASH);
  const Spinor b = source(Sites::all);
  EXPECT_TRUE(accepted(host().mat(invert(b)), b));
}

// As in a trajectory: a new solver for each step, on fields that have changed a little.
TEST_F(Chroma, TheChronologicalGuessOutlastsTheFields) {
  flushChronoQuda(0);
  flushChronoQuda(1);
  param.chrono_use_resident = param.chrono_make_resident = 1;
  param.chrono_max_dim = 3;
  param.chrono_precision = QUDA_DOUBLE_PRECISION;
  const auto step = [&](int n) {
    construct(QUDA_CLOVER_WILSON_DSLASH, 0.3 + 1e-3 * n);
    const int iterations = solve_in_two_steps(source(Sites::odd));
    destroy();
    return iterations;
  };
  const int cold = step(0);
  for (int n = 1; n < 4; n++) EXPECT_LT(step(n), cold);
  EXPECT_LT(step(4), cold / 2);
  flushChronoQuda(0);
  flushChronoQuda(1);
  EXPECT_GT(step(5), 3 * cold / 4);
}

TEST_F(Chroma, QuarterPrecisionRunsAsHalf) {
  construct(QUDA_CLOVER_WILSON_DSLASH);
  const Spinor b = source(Sites::odd);
  const Spinor in_half = invert(b);
  set_sloppy(QUDA_QUARTER_PRECISION);
  construct(QUDA_CLOVER_WILSON_DSLASH);
  EXPECT_TRUE(same_bits(invert(b).values, in_half.values));
}

TEST_F(Chroma, FreeingNothingIsHarmless) {
  destroy();
  construct(QUDA_CLOVER_WILSON_DSLASH);
  destroy();
  destroy();
  construct(QUDA_WILSON_DSLASH);
  const Spinor b = source(Sites::odd);
  EXPECT_TRUE(accepted(m(invert(b)), b));
}

// QDP-JIT reverses the order of a field's indices, so that the site runs fastest. Each index here has its length.
std::vector<double> reversed(const void* array, const std::vector<std::size_t>& lengths) {
  std::vector<double> result(std::reduce(lengths.begin(), lengths.end(), std::size_t{1}, std::multiplies()));
  for (std::size_t from = 0; from < result.size(); from++) {
    std::size_t to = 0;
    for (std::size_t rest = from, k = lengths.size(); k-- > 0; rest /= lengths[k])
      to = to * lengths[k] + rest % lengths[k];
    result[to] = static_cast<const double*>(array)[from];
  }
  return result;
}

TEST_F(Chroma, OnQdpJitEverythingStaysOnTheDevice) {
  construct(QUDA_CLOVER_WILSON_DSLASH);
  destroy();
  gauge.gauge_order = QUDA_QDPJIT_GAUGE_ORDER;
  param.clover_order = QUDA_QDPJIT_CLOVER_ORDER;
  param.dirac_order = QUDA_QDPJIT_DIRAC_ORDER;
  reference::QdpLinks links(ranks().local(background->links));
  EXPECT_TRUE(refused([&] { loadGaugeQuda(links.data(), &gauge); }, {"location", "QUDA_CUDA_FIELD_LOCATION"}));
  gauge.location = param.clover_location = param.input_location = param.output_location = QUDA_CUDA_FIELD_LOCATION;

  const auto sites = static_cast<std::size_t>(volume_of(local));
  std::deque<DeviceArray> arrays;
  std::array<void*, 4> directions{};
  for (int mu = 0; mu < 4; mu++)
    directions.at(mu) = arrays.emplace_back(reversed(static_cast<void**>(links.data())[mu], {sites, 9, 2})).data();
  loadGaugeQuda(directions.data(), &gauge);

  const Clover term = ranks().local(*background->clover);
  std::vector<double> diagonal;
  std::vector<reference::Complex> below;
  for (std::size_t n = 0; n < 2 * sites; n++) {
    const auto block = clover_block(term, static_cast<reference::Index>(n / 2), static_cast<int>(n % 2));
    for (int row = 0; row < 6; row++) {
      diagonal.push_back(block(row, row).real());
      for (int column = 0; column < row; column++) below.push_back(block(row, column));
    }
  }
  std::array clover{arrays.emplace_back(reversed(below.data(), {sites, 2, 15, 2})).data(),
                    arrays.emplace_back(reversed(diagonal.data(), {sites, 2, 6})).data()};
  loadCloverQuda(clover.data(), clover.data(), &param);

  const Spinor b = source(Sites::odd);
  Spinor x = ranks().local(b);
  std::vector<reference::Complex> whole(12 * sites, 7);
  std::ranges::copy(x.values, whole.begin() + std::ssize(x.values));
  std::vector<double> planes = reversed(whole.data(), {sites, 4, 3, 2});
  DeviceArray solution(planes);
  set_solver(QUDA_BICGSTAB_INVERTER);
  invertQuda(solution.data(), DeviceArray(planes).data(), &param);
  solution.copy_to(planes.data());
  const std::vector<double> found = reversed(planes.data(), {2, 3, 4, sites});
  std::copy_n(&found[12 * sites], 12 * sites, reinterpret_cast<double*>(x.values.data()));
  EXPECT_EQ(found.front(), 7);
  EXPECT_TRUE(accepted(m(ranks().gather(std::move(x))), b));
}

} // namespace
} // namespace quiver::test
