// eigensolveQuda against whole matrices and free fields.
#include "eigen/eigensolver.hpp"
#include "eigen/fixture.hpp"
#include "interface/to_operator.hpp"

#include <numbers>

namespace quiver::test {
namespace {

using testing::HasSubstr;

constexpr std::array lanczos_types{QUDA_EIG_TR_LANCZOS, QUDA_EIG_BLK_TR_LANCZOS};
constexpr std::array arnoldi_types{QUDA_EIG_IR_ARNOLDI, QUDA_EIG_BLK_IR_ARNOLDI};
constexpr std::array off_and_on{QUDA_BOOLEAN_FALSE, QUDA_BOOLEAN_TRUE};
constexpr LocalExtents least{2, 2, 2, 4};

double rank_in(QudaEigSpectrumType spectrum, std::complex<double> z) {
  const std::array sizes{std::abs(z), z.real(), z.imag()};
  return (spectrum % 2 == 0 ? -1 : 1) * sizes.at(spectrum / 2);
}

class Eigenvalues : public Eigenproblem {
protected:
  // The values must be the wanted end of `all`, in order, each as often as it occurs there.
  Pairs expect_end_of(Values all, double rounding = 1e-13) {
    SCOPED_TRACE(testing::Message() << "type " << eig.eig_type << ", spectrum " << eig.spectrum << ", polynomial "
                                    << eig.use_poly_acc);
    Pairs pairs = eigensolve();
    std::ranges::sort(all, {}, [&](auto z) { return rank_in(eig.spectrum, z); });
    const bool hermitian = std::ranges::count(lanczos_types, eig.eig_type) > 0;
    const double bound = (hermitian ? 1 : 100) * (eig.tol + rounding);
    for (int i = 0; i < eig.n_conv; i++)
      EXPECT_NEAR(rank_in(eig.spectrum, pairs.values[i]), rank_in(eig.spectrum, all[i]), bound) << "value " << i;
    EXPECT_LE(largest_residual(pairs), eig.tol + rounding);
    for (int i = 0; i < eig.n_conv; i++)
      for (int j = hermitian ? 0 : i; j <= i; j++)
        EXPECT_LE(std::abs(dot(pairs.vectors[i], pairs.vectors[j]) - (i == j ? 1.0 : 0.0)), 10 * rounding);
    return pairs;
  }

  void load_free(QudaDslashType action, const LocalExtents& local) {
    std::ranges::copy(local, gauge.X);
    load(action, with_time_boundary(HostLinks(ranks().global_lattice(local)), gauge.t_boundary));
  }

  // The eigenvalues of the free Wilson M, 1 - 2 kappa (sum of cos p +- i |sin p|), six times each.
  [[nodiscard]] Values free_wilson(const LocalExtents& local) const {
    Extents extents{};
    for (int mu = 0; mu < 4; mu++) extents[mu] = local[mu] * rank_grid()[mu];
    Values all;
    for (int n = 0; n < volume_of(extents); n++) {
      double cosines = 0;
      double sines = 0;
      for (int mu = 0; mu < 4; mu++) {
        const double p = (2 * coords_of(n, extents)[mu] + (mu == 3 ? 1 : 0)) * std::numbers::pi / extents[mu];
        cosines += std::cos(p), sines += std::pow(std::sin(p), 2);
      }
      for (const double sign : {-1, 1})
        all.insert(all.end(), 6, 1.0 - 2 * param.kappa * std::complex(cosines, sign * std::sqrt(sines)));
    }
    return all;
  }
};

TEST_F(Eigenvalues, OfTheCloverNormalOperatorAreThoseOfItsMatrix) {
  load(QUDA_CLOVER_WILSON_DSLASH, least);
  param.mass_normalization = QUDA_MASS_NORMALIZATION; // which has no effect
  const Values all = spectrum();
  for (const auto type : lanczos_types)
    for (const auto polynomial : off_and_on)
      for (const auto end : {QUDA_SPECTRUM_SR_EIG, QUDA_SPECTRUM_LR_EIG, QUDA_SPECTRUM_SM_EIG, QUDA_SPECTRUM_LM_EIG}) {
        eig.eig_type = type, eig.use_poly_acc = polynomial, eig.spectrum = end;
        expect_end_of(all);
      }
}

// As tmLQCD checks the range of a rational function.
TEST_F(Eigenvalues, OfGamma5TimesTheOperatorAreRealAndOfEitherSign) {
  eig.compute_gamma5 = QUDA_BOOLEAN_TRUE;
  eig.use_norm_op = QUDA_BOOLEAN_FALSE;
  eig.spectrum = QUDA_SPECTRUM_SM_EIG;
  eig.n_conv = 4;
  eig.n_kr = 40;
  for (const auto action : {QUDA_CLOVER_WILSON_DSLASH, QUDA_STAGGERED_DSLASH}) {
    load(action, {2, 2, 2, 2});
    const auto turned = [&](const Spinor& v) {
      Spinor image = factor(v);
      if (v.spins == 4) return reference::gamma5(param.gamma_basis) * image;
      for (std::size_t i = image.values.size() / 2; i < image.values.size(); i++) image.values[i] *= -1;
      return image;
    };
    Values all = dense_spectrum(turned, source(), true);
    std::ranges::sort(all, {}, [](std::complex<double> z) { return std::abs(z); });
    const Pairs pairs = eigensolve();
    for (int k = 0; k < eig.n_conv; k++) {
      EXPECT_NEAR(std::abs(pairs.values[k]), std::abs(all[k]), 1e-8);
      EXPECT_LT(norm2(turned(pairs.vectors[k]) - pairs.values[k] * pairs.vectors[k]), 1e-16);
    }
  }
}

TEST_F(Eigenvalues, ComeWithoutVectorsIfThereIsNoArray) {
  load(QUDA_ASQTAD_DSLASH, {2, 2, 2, 4});
  use_even_odd();
  eig.n_conv = 2;
  eig.tol = 1e-10;
  const Values expected = eigensolve().values;
  Values alone(2);
  eigensolveQuda(nullptr, reinterpret_cast<QuiverComplex*>(alone.data()), &eig);
  EXPECT_TRUE(same_bits(alone, expected));
}

TEST_F(Eigenvalues, OfStaggeredQuarksInSingleAndDoublePrecision) {
  load(QUDA_ASQTAD_DSLASH, {4, 4, 2, 6});
  param.mass = 0;
  param.matpc_type = QUDA_MATPC_ODD_ODD;
  use_even_odd();
  const Values all = spectrum();
  eig.n_conv = 20;
  eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  for (const auto type : lanczos_types) {
    eig.eig_type = type;
    param.cuda_prec_eigensolver = QUDA_HALF_PRECISION;
    eig.tol = 5e-5;
    expect_end_of(all, 5e-6);
    eig.tol = 1e-11; // the work rises to cuda_prec
    expect_end_of(all);
  }
}

TEST_F(Eigenvalues, ByArnoldiAreThoseOfTheMatrix) {
  load(QUDA_TWISTED_MASS_DSLASH, least);
  use_even_odd();
  eig.use_norm_op = QUDA_BOOLEAN_FALSE;
  eig.use_dagger = QUDA_BOOLEAN_TRUE;
  eig.n_conv = 5;
  const Values all = spectrum(false);
  for (const auto type : arnoldi_types)
    for (const auto end : {QUDA_SPECTRUM_SR_EIG, QUDA_SPECTRUM_LR_EIG, QUDA_SPECTRUM_SM_EIG, QUDA_SPECTRUM_LM_EIG,
                           QUDA_SPECTRUM_SI_EIG, QUDA_SPECTRUM_LI_EIG}) {
      eig.eig_type = type, eig.spectrum = end;
      expect_end_of(all);
    }
}

TEST_F(Eigenvalues, OfTheFreeFieldComeWithTheirDegeneracies) {
  constexpr LocalExtents local{2, 2, 2, 6};
  param.kappa = 0.12;
  load_free(QUDA_WILSON_DSLASH, local);
  Values squares = free_wilson(local);
  for (auto& z : squares) z = std::norm(z);
  eig.n_conv = 26; // all 24 of the lowest, and some of the next
  for (const auto type : lanczos_types)
    for (const auto polynomial : off_and_on) {
      eig.eig_type = type, eig.use_poly_acc = polynomial;
      expect_end_of(squares);
    }

  eig.use_norm_op = QUDA_BOOLEAN_FALSE;
  for (const auto type : arnoldi_types) {
    eig.eig_type = type;
    const Pairs pairs = expect_end_of(free_wilson(local));
    // This M is normal, so copies that are not the same vector again come out orthogonal.
    for (int i = 0; i < eig.n_conv; i++)
      for (int j = 0; j < i; j++) EXPECT_LE(std::abs(dot(pairs.vectors[i], pairs.vectors[j])), 1e-3);
  }
}

// Here the Krylov space never closes, so rounding errors do not bring the copies in time.
TEST_F(Eigenvalues, ThatComeTwiceOnRoughLinksAreFoundTwice) {
  load(QUDA_STAGGERED_DSLASH, {4, 4, 2, 4});
  const Values all = spectrum();
  ASSERT_NEAR(all[0].real(), all[1].real(), 1e-12);
  eig.tol = 1e-5;
  for (const auto type : {QUDA_EIG_TR_LANCZOS, QUDA_EIG_IR_ARNOLDI})
    for (const auto polynomial : off_and_on) {
      eig.eig_type = type, eig.use_poly_acc = polynomial;
      expect_end_of(all);
    }
}

TEST_F(Eigenvalues, OfTheLaplacianAreItsPlaneWaves) {
  gauge.t_boundary = QUDA_PERIODIC_T;
  param.kappa = 0.125;
  param.laplace3D = 3;
  load_free(QUDA_LAPLACE_DSLASH, {4, 4, 2, 2});
  eig.use_norm_op = QUDA_BOOLEAN_FALSE;
  eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  eig.n_conv = 10;
  Values lowest(6, 1 - 6 * param.kappa); // three colours on two time slices
  lowest.resize(10, 1 - 4 * param.kappa);
  expect_end_of(lowest);
}

// The bounds are those for the other end, too tight, and far too loose.
TEST_F(Eigenvalues, AreTheWantedOnesWhateverThePolynomialIs) {
  load(QUDA_WILSON_DSLASH, least);
  const Values all = spectrum();
  eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  for (const auto end : {QUDA_SPECTRUM_LR_EIG, QUDA_SPECTRUM_SR_EIG})
    for (const auto& [degree, low, high] : {std::tuple{100, 0.1, 4.0},
                                            {21, all[3].real(), all[all.size() - 4].real()},
                                            {2, 1e-9, 0.5},
                                            {5000, 1.0, 100.0}}) {
      eig.spectrum = end, eig.poly_deg = degree, eig.a_min = low, eig.a_max = high;
      expect_end_of(all);
    }
  eig.n_kr = 6;
  EXPECT_TRUE(refused([&] { eigensolve(); }, {"eigensolveQuda: ", "n_conv is 8", "n_kr is 6"}));
}

TEST_F(Eigenvalues, MayFillNearlyAllTheSpace) {
  load(QUDA_STAGGERED_DSLASH, {2, 2, 2, 2});
  use_even_odd();
  const Values all = spectrum();
  eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  for (const auto type : {QUDA_EIG_TR_LANCZOS, QUDA_EIG_BLK_TR_LANCZOS, QUDA_EIG_IR_ARNOLDI})
    for (const int count : {1, 20}) {
      eig.eig_type = type, eig.n_conv = count;
      expect_end_of(all);
    }
  eig.n_conv = 25;
  EXPECT_TRUE(refused([&] { eigensolve(); }, {"25 eigenpairs", "24 dimensions", "is 20"}));
  eig.n_conv = 4, eig.n_kr = 32;
  EXPECT_TRUE(refused([&] { eigensolve(); }, {"32 vectors", "24 dimensions"}));
}

// The Krylov space keeps closing, and the noise that reopens it lies mostly within it.
TEST_F(Eigenvalues, OfTheFreeFieldMayFillMostOfTheSpace) {
  load_free(QUDA_LAPLACE_DSLASH, least);
  eig.use_norm_op = QUDA_BOOLEAN_FALSE;
  const Values all = spectrum();
  for (const auto type : {QUDA_EIG_TR_LANCZOS, QUDA_EIG_BLK_TR_LANCZOS, QUDA_EIG_IR_ARNOLDI})
    for (const int count : {40, 80}) {
      eig.eig_type = type, eig.n_conv = count;
      expect_end_of(all);
    }
}

// A weak polynomial leaves the last copy so uncertain that it could stand for a negative eigenvalue.
TEST_F(Eigenvalues, OfSmallestModulusComeWithAllTheirCopies) {
  gauge.t_boundary = QUDA_PERIODIC_T;
  param.kappa = 1 / 8.001;
  load_free(QUDA_LAPLACE_DSLASH, {2, 2, 2, 128});
  eig.spectrum = QUDA_SPECTRUM_SM_EIG;
  eig.use_norm_op = QUDA_BOOLEAN_FALSE, eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  eig.n_conv = 3, eig.poly_deg = 4, eig.tol = 1e-6;
  expect_end_of(Values(3, 1 - 8 * param.kappa));
}

TEST_F(Eigenvalues, BeyondSinglePrecisionAreFoundInDouble) {
  load(QUDA_WILSON_DSLASH, least);
  const Values all = spectrum();
  param.cuda_prec = param.cuda_prec_sloppy = param.cuda_prec_eigensolver = QUDA_SINGLE_PRECISION;
  expect_end_of(all);
}

TEST_F(Eigenvalues, GiveSingularTriplets) {
  load(QUDA_MOBIUS_DWF_DSLASH, {2, 2, 2, 2});
  use_even_odd();
  eig.compute_svd = eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  eig.n_conv = 3;
  for (const auto dagger : off_and_on) {
    eig.use_dagger = dagger;
    const Pairs found = eigensolve();
    for (int i = 0; i < eig.n_conv; i++) {
      const Spinor& left = found.vectors[eig.n_conv + i];
      EXPECT_TRUE(close(factor(found.vectors[i]), found.values[i] * left, 1e-12));
      EXPECT_TRUE(close(factor(left, true), found.values[i] * found.vectors[i], 2 * eig.tol / norm(found.values[i])));
    }
  }
}

TEST_F(Eigenvalues, AreTheSameBitsTunedOrNot) {
  load(QUDA_WILSON_DSLASH, least);
  eig.use_poly_acc = QUDA_BOOLEAN_TRUE;
  eig.eig_type = QUDA_EIG_BLK_TR_LANCZOS;
  const Pairs first = eigensolve();
  const Variable tuned("QUDA_ENABLE_TUNING", "1");
  restart();
  reload();
  const Pairs second = eigensolve();
  EXPECT_TRUE(same_bits(first.values, second.values));
  EXPECT_TRUE(same_bits(first.vectors.back().values, second.vectors.back().values));
}

TEST_F(Eigenvalues, ThatDoNotConvergeAreReportedWithTheNumbers) {
  load(QUDA_WILSON_DSLASH, least);
  for (const auto type : {QUDA_EIG_TR_LANCZOS, QUDA_EIG_IR_ARNOLDI}) {
    eig.eig_type = type;
    eig.n_kr = 12, eig.max_restarts = 2, eig.tol = 1e-9;
    eig.require_convergence = QUDA_BOOLEAN_TRUE;
    Pairs pairs;
    EXPECT_TRUE(
        refused([&] { pairs = eigensolve(); }, {"restart limit", "0 of 8", "after 2 restarts", "1.000000e-09"}));
    EXPECT_FALSE(is_finite(pairs.vectors[0]));
    eig.require_convergence = QUDA_BOOLEAN_FALSE;
    const int before = warnings();
    EXPECT_LT(largest_residual(eigensolve()), 1);
    EXPECT_EQ(warnings(), before + 1);

    eig.n_kr = 0, eig.max_restarts = 500, eig.tol = 1e-20;
    EXPECT_LT(largest_residual(eigensolve()), 1e-13);
    EXPECT_THAT(output(), HasSubstr(type == QUDA_EIG_TR_LANCZOS ? "Lanczos: not converged: stalled in double"
                                                                : "Arnoldi: not converged: stalled in double"));
  }
}

TEST_F(Eigenvalues, ThatMakeNoSenseAreRefused) {
  load(QUDA_WILSON_DSLASH, least);
  const auto refuses = [&](const std::function<void()>& change, std::initializer_list<const char*> words) {
    const QudaEigParam before = eig;
    change();
    EXPECT_TRUE(refused([&] { eigensolve(8); }, words));
    eig = before;
  };
  refuses([&] { eig.use_norm_op = QUDA_BOOLEAN_FALSE; }, {"needs a Hermitian operator", "Arnoldi"});
  refuses([&] { eig.spectrum = QUDA_SPECTRUM_LI_EIG; }, {"imaginary part"});
  refuses([&] { eig.n_conv = 0; }, {"n_conv is 0"});
  refuses([&] { eig.tol = 0; }, {"tol is 0"});
  refuses([&] { eig.tol = NAN; }, {"tol is nan"});
  refuses([&] { eig.eig_type = QUDA_EIG_INVALID; }, {"eig_type is not set"});
  refuses([&] { eig.eig_type = QUDA_EIG_BLK_TR_LANCZOS, eig.block_size = 0; }, {"block_size is 0"});
  refuses([&] { eig.use_poly_acc = QUDA_BOOLEAN_TRUE, eig.a_min = 5, eig.a_max = 4; }, {"a_min is 5", "a_max is 4"});
  refuses([&] { eig.compute_gamma5 = QUDA_BOOLEAN_TRUE; }, {"compute_gamma5", "use_norm_op"});
  refuses([&] { eig.compute_svd = QUDA_BOOLEAN_TRUE, eig.use_norm_op = QUDA_BOOLEAN_FALSE; }, {"use_norm_op"});
  refuses([&] { eig.invert_param = nullptr; }, {"invert_param is null"});
  refuses([&] { eig.struct_size = 8; }, {"struct_size is 8"});
  refuses([&] { param.solution_type = QUDA_MATPC_SOLUTION; }, {"use_pc is off", "QUDA_MATPC_SOLUTION"});
}

TEST_F(Eigenvalues, TooManyForTheMemoryAreRefusedBeforeAnyIsTaken) {
  const Field like(Lattice(api::current_session()->context, {64, 64, 64, 64}), Shape::wilson(2), Format::f64, 0);
  EXPECT_THAT(
      [&] { check_eigenproblem(like, {.count = 4000}); },
      testing::ThrowsMessage<std::exception>(testing::AllOf(HasSubstr("4000 eigenpairs"), HasSubstr("GB in all"))));
}

TEST_F(Eigenvalues, TakeLittleMoreMemoryThanTheirKrylovSpace) {
  load(QUDA_STAGGERED_DSLASH, {8, 4, 4, 4});
  const Quarks quarks = api::quarks_of(*api::current_session(), param);
  const Field like = quarks.new_vectors(1, Format::f64, 0);
  const auto run = [&](int count) {
    const Eigenpairs pairs =
        lanczos(ReducedOperator(quarks.dirac(), {}), like, {.count = count, .tolerance = 1, .basis = 2 * count});
    EXPECT_TRUE(pairs.converged) << pairs.ending;
  };
  run(4);
  const std::size_t before = library_device().memory_use().peak;
  run(32);
  // The rest is for the coefficients of a rotation.
  EXPECT_LT(library_device().memory_use().peak - before, 90 * like.vector_bytes());
}

} // namespace
} // namespace quiver::test
