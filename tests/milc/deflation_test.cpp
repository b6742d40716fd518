// MILC's eigensolver, and the deflated solves of its later versions.
#include "milc/staggered_fixture.hpp"

#include <filesystem>

namespace quiver::test {
namespace {

constexpr int modes = 12;
constexpr double light = 0.01;

class MilcModes : public MilcStaggered {
protected:
  void SetUp() override {
    MilcStaggered::SetUp();
    const Variable apart("QUIVER_USE", "block=off"); // so that deflation alone tells solves apart
    start({4, 4, 2, 4 * job_size()}, {1, 1, 1, job_size()});
    make_links(1);
    wanted.struct_size = 1192;
    wanted.n_conv = wanted.n_ev = wanted.n_ev_deflate = modes;
    wanted.n_kr = 48;
    wanted.block_size = 2;
    wanted.max_restarts = 100;
    wanted.tol = 1e-10;
    wanted.tol_restart = 1e-4;
    wanted.use_poly_acc = wanted.require_convergence = QUDA_BOOLEAN_TRUE;
    wanted.poly_deg = 20;
    wanted.a_min = 1;
    wanted.a_max = 0;
    wanted.prec_eigensolver = wanted.save_prec = QUDA_DOUBLE_PRECISION;
    wanted.vec_infile[0] = wanted.vec_outfile[0] = '\0';
  }

  static std::vector<void*> addresses(std::vector<Spinor>& fields) {
    std::vector<void*> all(fields.size());
    std::ranges::transform(fields, all.begin(), &Spinor::data);
    return all;
  }

  // The calls of eigen_stuff_QUDA.c, for the even sites. It passes whole vectors.
  std::vector<Spinor> eigensolve(std::vector<std::complex<double>>& values) {
    QudaGaugeParam gauge = newQudaGaugeParam();
    std::ranges::copy(local, gauge.X);
    gauge.cpu_prec = gauge.cuda_prec = QUDA_DOUBLE_PRECISION;
    gauge.reconstruct = QUDA_RECONSTRUCT_NO;
    gauge.gauge_order = QUDA_MILC_GAUGE_ORDER;
    gauge.type = QUDA_ASQTAD_FAT_LINKS;
    loadGaugeQuda(my_fat.data(), &gauge);
    gauge.type = QUDA_ASQTAD_LONG_LINKS;
    loadGaugeQuda(my_long.data(), &gauge);

    QudaInvertParam param = newQudaInvertParam();
    param.dslash_type = QUDA_ASQTAD_DSLASH;
    param.solution_type = QUDA_MATPC_SOLUTION;
    param.solve_type = QUDA_NORMOP_PC_SOLVE;
    param.matpc_type = QUDA_MATPC_EVEN_EVEN;
    param.mass_normalization = QUDA_MASS_NORMALIZATION;
    param.mass = 0;
    param.cpu_prec = param.cuda_prec = param.cuda_prec_sloppy = QUDA_DOUBLE_PRECISION;
    param.dirac_order = QUDA_DIRAC_ORDER;
    QudaEigParam eig = newQudaEigParam();
    eig.invert_param = &param;
    eig.spectrum = QUDA_SPECTRUM_SR_EIG;
    eig.n_conv = eig.n_ev = eig.n_ev_deflate = modes;
    eig.n_kr = 40;
    eig.block_size = 1;
    eig.tol = eig.qr_tol = 1e-10;
    eig.max_restarts = 100;
    eig.use_pc = eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
    eig.poly_deg = 20, eig.a_min = 1, eig.a_max = 23;
    std::vector<Spinor> vectors(modes, mine(zero()));
    values.resize(modes);
    eigensolveQuda(addresses(vectors).data(), reinterpret_cast<QuiverComplex*>(values.data()), &eig);
    return vectors;
  }

  void load_space(Sites parity, QudaMilcEigLoad how, void** vectors = nullptr) {
    qudaLoadDeflationSpace(2, 2, my_fat.data(), my_long.data(), 0, args(parity), wanted, vectors, how);
  }

  // Checks the pairs of a space against the plain operator, and returns the eigenvalues.
  std::vector<double> checked_space(Sites parity, double m) {
    std::vector<Spinor> vectors(modes, mine(parity_part(zero(), parity)));
    std::vector<double> values(modes);
    qudaGetDeflationSpace(addresses(vectors).data(), values.data(), args(parity).evenodd, modes);
    for (int k = 0; k < modes; k++) {
      const Spinor v = gathered(vectors[k]);
      EXPECT_NEAR(norm2(v), 1, 1e-12);
      EXPECT_LT(std::sqrt(norm2((4 * m * m - values[k]) * v - hop(hop(v)))), 1e-8) << k;
    }
    return values;
  }

  // Solves for two sources, and returns the iterations.
  int solve(Sites parity, int deflated, int signal = unchanged, double m = light) {
    std::vector<Spinor> b{mine(noise(1)), mine(noise(2))};
    std::vector<Spinor> x(2, mine(zero()));
    QudaEigensolverArgs_t deflation = wanted;
    deflation.n_ev_deflate = deflated;
    Outcome out{.iterations = signal};
    qudaInvertMsrcDeflatable(2, 2, m, args(parity, 2), deflation, 1e-9, 0, my_fat.data(), my_long.data(),
                             addresses(b).data(), addresses(x).data(), &out.residual, &out.heavy_quark, &out.iterations,
                             2);
    for (int k = 0; k < 2; k++) EXPECT_LT(relative_residual(gathered(x[k]), noise(k + 1), parity, 4 * m * m), 1e-9);
    return out.iterations;
  }

  QudaEigensolverArgs_t wanted = uninitialised<QudaEigensolverArgs_t>();
};

TEST_F(MilcModes, OfTheCallerFillBothSpaces) {
  std::vector<std::complex<double>> values;
  std::vector<Spinor> vectors = eigensolve(values);
  for (const Spinor& v : vectors) EXPECT_EQ(norm2(parity_part(v, Sites::odd)), 0);
  load_space(Sites::even, QUDA_MILC_EIG_LOAD, addresses(vectors).data());
  load_space(Sites::odd, QUDA_MILC_EIG_FROM_OTHER_PARITY);
  for (const Sites parity : parities) {
    const std::vector<double> held = checked_space(parity, 0);
    for (int k = 0; k < modes; k++) EXPECT_NEAR(held[k], values[k].real(), 1e-12);
  }
  wanted.tol = 0; // MILC's dummy, where it has an eigensolver of its own
  for (const Sites parity : parities) EXPECT_LT(solve(parity, modes), 0.8 * solve(parity, 0));

  Spinor projected = mine(noise(4));
  void* result = projected.data();
  Spinor source = mine(noise(3));
  void* from = source.data();
  qudaProject(2, &from, &result, 1, modes - 1, QUDA_EVEN_PARITY);
  Spinor expected = parity_part(noise(3), Sites::even);
  for (int k = 0; k < modes - 1; k++) {
    const Spinor v = parity_part(gathered(vectors[k]), Sites::even);
    expected = expected - dot(v, expected) * v;
  }
  EXPECT_LT(relative_distance(gathered(projected), join(expected, parity_part(noise(4), Sites::odd))), 1e-13);
}

TEST_F(MilcModes, AreComputedOnceForAllMassesAndBothParities) {
  EXPECT_THAT(output_of([&] { solve(Sites::even, modes); }), testing::HasSubstr("12 eigenpairs converged"));
  checked_space(Sites::even, light);
  const std::string later = output_of([&] {
    EXPECT_LT(solve(Sites::odd, modes), 0.8 * solve(Sites::odd, 0));
    solve(Sites::even, modes / 2, unchanged, 0.2);
  });
  EXPECT_THAT(later, testing::Not(testing::HasSubstr("eigenpairs")));
  checked_space(Sites::odd, light);
  checked_space(Sites::even, 0.2);
}

TEST_F(MilcModes, FollowTheLinks) {
  load_space(Sites::even, QUDA_MILC_EIG_COMPUTE);
  solve(Sites::odd, modes);
  make_links(1, -0.02); // another Naik term
  EXPECT_LT(solve(Sites::even, modes, changed), solve(Sites::even, 0));
  make_links(2);
  load_space(Sites::even, QUDA_MILC_EIG_COMPUTE);
  checked_space(Sites::even, 0);
  solve(Sites::odd, modes, changed);
  checked_space(Sites::odd, light);
}

TEST_F(MilcModes, OfOtherLinksSpareTheirFileAndNeedNoEigenproblem) {
  const SharedFolder folder;
  const std::string path = folder.path("modes");
  std::strcpy(wanted.vec_outfile, path.c_str());
  load_space(Sites::even, QUDA_MILC_EIG_COMPUTE);
  const auto written = std::filesystem::last_write_time(path);
  make_links(2);
  EXPECT_THAT(output_of([&] { solve(Sites::even, modes, changed); }), testing::HasSubstr("is replaced"));
  EXPECT_TRUE(std::filesystem::last_write_time(path) == written);
  make_links(3);
  wanted.tol = 0;
  EXPECT_LT(solve(Sites::even, modes, changed), 1.2 * solve(Sites::even, 0));
}

TEST_F(MilcModes, ThatDTakesToZeroDoNotCarryOver) {
  std::ranges::fill(my_fat, reference::ColourMatrix{});
  std::ranges::fill(my_long, reference::ColourMatrix{});
  std::vector<Spinor> vectors(modes, mine(noise(1)));
  load_space(Sites::even, QUDA_MILC_EIG_LOAD, addresses(vectors).data());
  EXPECT_THAT([&] { load_space(Sites::odd, QUDA_MILC_EIG_FROM_OTHER_PARITY); }, Refuses("zero mode"));
}

TEST_F(MilcModes, ComeFromAFileAndGoAtTheEnd) {
  const SharedFolder folder;
  const std::string path = folder.path("modes");
  std::strcpy(wanted.vec_outfile, path.c_str());
  load_space(Sites::even, QUDA_MILC_EIG_COMPUTE);
  qudaCleanUpDeflationSpace();
  EXPECT_THAT([] { qudaGetDeflationSpace(nullptr, nullptr, QUDA_EVEN_PARITY, 3); },
              Refuses("3 modes", "even sites has 0"));
  EXPECT_THAT([&] { load_space(Sites::odd, QUDA_MILC_EIG_FROM_OTHER_PARITY); },
              Refuses("12 modes", "even sites has 0"));
  EXPECT_THAT([&] { load_space(Sites::odd, QUDA_MILC_EIG_LOAD); }, Refuses("eigenvector", "null"));
  std::swap(wanted.vec_infile, wanted.vec_outfile);
  EXPECT_THAT(output_of([&] { solve(Sites::even, modes); }), testing::HasSubstr("Read 12 vectors"));
  checked_space(Sites::even, light);
}

TEST_F(MilcModes, AreFiledOnTheEvenSitesWhicheverParityComesFirst) {
  const SharedFolder folder;
  std::strcpy(wanted.vec_outfile, folder.path("modes").c_str());
  solve(Sites::odd, modes);
  const std::vector<double> computed = checked_space(Sites::odd, light);
  std::swap(wanted.vec_infile, wanted.vec_outfile);
  EXPECT_THAT(contents_of(folder.path("modes")), testing::HasSubstr("<sites>even</sites>"));
  for (const Sites parity : parities) {
    qudaCleanUpDeflationSpace();
    EXPECT_THAT(output_of([&] { solve(parity, modes); }), testing::Not(testing::HasSubstr("eigenpairs")));
    EXPECT_THAT(checked_space(parity, light), testing::Pointwise(testing::DoubleNear(1e-10), computed));
  }
}

TEST_F(MilcModes, C38_FromAFileOfOtherLinksAreReplaced) {
  const SharedFolder folder;
  std::strcpy(wanted.vec_outfile, folder.path("modes").c_str());
  load_space(Sites::even, QUDA_MILC_EIG_COMPUTE);
  std::swap(wanted.vec_infile, wanted.vec_outfile);
  make_links(2);
  solve(Sites::odd, modes, changed);
  checked_space(Sites::odd, light);
  load_space(Sites::even, QUDA_MILC_EIG_COMPUTE);
  checked_space(Sites::even, 0);
}

} // namespace
} // namespace quiver::test
