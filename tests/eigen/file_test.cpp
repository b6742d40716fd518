// Eigenvectors to and from files. Those that are only read are put together here, byte by byte.
#include "eigen/fixture.hpp"
#include "io/samples.hpp"
#include "support/lime_records.hpp"

namespace quiver::test {
namespace {

class VectorFiles : public Eigenproblem {
protected:
  VectorFiles() { eig.n_conv = 3, eig.use_poly_acc = QUDA_BOOLEAN_TRUE; }

  static void name(char (&member)[256], const std::string& path) { member[path.copy(member, 255)] = '\0'; }

  // The numbers of these vectors side by side, at the sites that `site_at` gives for those of a file.
  static std::vector<double> reals(const Spinors& vectors, const Extents& extents,
                                   const std::function<Coords(Coords)>& site_at = std::identity()) {
    std::vector<double> all;
    for (int n = 0; n < volume_of(extents); n++)
      for (const Spinor& v : vectors) {
        const auto site = v.lattice.site(site_at(coords_of(n, extents)));
        for (int i = 0; i < v.per_site(); i++) {
          const std::complex<double> z = site >= v.first_site() && site < v.end_site() ? v.at(site)[i] : 0;
          all.insert(all.end(), {z.real(), z.imag()});
        }
      }
    return all;
  }

  [[nodiscard]] static Extents global(const LocalExtents& local) {
    return {local[0] * rank_grid()[0], local[1] * rank_grid()[1], local[2] * rank_grid()[2], local[3] * rank_grid()[3]};
  }

  void expect_read(const std::string& bytes, const Pairs& expected, double bound) {
    name(eig.vec_infile, folder.put("vectors", bytes));
    const Pairs read = eigensolve();
    EXPECT_EQ(warnings(), 0) << output(); // they were not computed again
    for (int i = 0; i < eig.n_conv; i++) {
      EXPECT_TRUE(close(read.vectors[i], expected.vectors[i], bound));
      EXPECT_NEAR(read.values[i].real(), expected.values[i].real(), 1e-12);
    }
  }

  testing::AssertionResult refuses(const std::string& bytes, std::initializer_list<const char*> words) {
    name(eig.vec_infile, folder.put("vectors", bytes));
    return refused([&] { eigensolve(); }, words);
  }

  Pairs save(const std::string& file) {
    name(eig.vec_infile, "");
    name(eig.vec_outfile, folder.path(file));
    Pairs pairs = eigensolve();
    name(eig.vec_outfile, "");
    return pairs;
  }

  static Coords even_site(Coords x) { return {2 * x[0] + (x[1] + x[2] + x[3]) % 2, x[1], x[2], x[3]}; }

  SharedFolder folder;
};

TEST_F(VectorFiles, GiveBackWhatWasSaved) {
  eig.n_conv = 1;
  for (const auto action : {QUDA_STAGGERED_DSLASH, QUDA_WILSON_DSLASH, QUDA_MOBIUS_DWF_DSLASH})
    for (const bool one_parity : {false, true}) {
      load(action, {2, 2, 2, 2});
      param.matpc_type = action == QUDA_WILSON_DSLASH ? QUDA_MATPC_EVEN_EVEN : QUDA_MATPC_ODD_ODD;
      param.solution_type = one_parity ? QUDA_MATPC_SOLUTION : QUDA_MAT_SOLUTION;
      eig.use_pc = one_parity ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE;
      eig.save_prec = QUDA_DOUBLE_PRECISION;
      const Pairs pairs = save("double");
      expect_read(contents_of(folder.path("double")), pairs, 1e-15);

      eig.save_prec = QUDA_SINGLE_PRECISION;
      name(eig.vec_outfile, folder.path("single"));
      eigensolve();
      name(eig.vec_outfile, "");
      expect_read(contents_of(folder.path("single")), pairs, 1e-7);
    }
}

// As MILC's reload_ks_eigen needs them: it takes no other extents than those of its lattice.
TEST_F(VectorFiles, AreWrittenAsMilcReadsThem) {
  load(QUDA_STAGGERED_DSLASH, small);
  use_even_odd();
  const Pairs pairs = save("saved");
  const std::string bytes = contents_of(folder.path("saved"));
  ASSERT_THAT(bytes, testing::StartsWith("\x45\x67\x89\xab"));
  const auto [x, y, z, t] = global(small);
  EXPECT_EQ(records_of(bytes).at(0).element("dims"), fmt::format("{} {} {} {} ", x, y, z, t));
  EXPECT_EQ(records_of(bytes).at(1).element("Nvecs"), "3");
  for (int k = 0; k < 3; k++) {
    EXPECT_EQ(records_of(bytes, "scidac-private-record-xml").at(k).element("typesize"), "48");
    EXPECT_EQ(std::stod(records_of(bytes, "scidac-record-xml").at(k).element("eigVal")), pairs.values[k].real());
    EXPECT_TRUE(records_of(bytes, "scidac-binary-data").at(k).payload ==
                bytes_of(reals({pairs.vectors[k]}, global(small)), 64));
  }
}

TEST_F(VectorFiles, ThatDoNotFitAreRefused) {
  load(QUDA_STAGGERED_DSLASH, small);
  use_even_odd();
  EXPECT_TRUE(refused([&] { save("no/such/folder"); }, {"no/such/folder"}));
  save("saved");
  std::string bytes = contents_of(folder.path("saved"));
  eig.n_conv = 4;
  EXPECT_TRUE(refuses(bytes, {"holds 3 vectors", "but 4 vectors"}));
  eig.n_conv = 3;
  param.matpc_type = QUDA_MATPC_ODD_ODD;
  EXPECT_TRUE(refuses(bytes, {"the even sites", "the odd sites"}));
  param.matpc_type = QUDA_MATPC_EVEN_EVEN;
  EXPECT_TRUE(refuses(replaced(bytes, "<slices>1", "<slices>0"), {"0 slices"}));
  EXPECT_TRUE(refuses(replaced(bytes, "<slices>1", "<slices>2"), {"damaged", "a vector has 2"}));
  EXPECT_TRUE(refuses(bytes.substr(0, 4000), {"truncated"}));
  bytes[4000] ^= 1;
  EXPECT_TRUE(refuses(bytes, {"checksum"}));
}

TEST_F(VectorFiles, C38_OfOtherLinksAreReplaced) {
  load(QUDA_STAGGERED_DSLASH, {4, 2, 2, 4});
  use_even_odd();
  param.mass = 0.05;
  param.maxiter = 5000;
  eig.n_conv = 12;
  eig.tol = 1e-6;
  save("before");
  load(QUDA_STAGGERED_DSLASH, rotate(random_rotation(background->links.lattice, 5), background->links));
  const Pairs fresh = eigensolve();
  use_cg();
  param.eig_param = &eig;
  EXPECT_TRUE(solves());
  const int iterations = param.iter;

  name(eig.vec_infile, folder.path("before"));
  EXPECT_TRUE(solves());
  EXPECT_NEAR(param.iter, iterations, 2);
  const Pairs read = eigensolve();
  EXPECT_LE(largest_residual(read), eig.tol);
  for (int k = 0; k < eig.n_conv; k++) EXPECT_NEAR(read.values[k].real(), fresh.values[k].real(), 1e-9);
  EXPECT_EQ(warnings(), 2) << output();

  // A solve can do without, where new ones cannot be had.
  eig.n_kr = 1 << 20;
  EXPECT_TRUE(solves());
  EXPECT_TRUE(refused([&] { eigensolve(); }, {"1048576"}));
}

TEST_F(VectorFiles, C38_InSinglePrecisionDrawNoWarning) {
  load(QUDA_STAGGERED_DSLASH, {4, 2, 2, 4});
  use_even_odd();
  save("double");
  eig.save_prec = QUDA_SINGLE_PRECISION;
  save("single");
  use_cg();
  param.eig_param = &eig;
  for (const char* file : {"double", "single"})
    for (const auto precision : {QUDA_DOUBLE_PRECISION, QUDA_SINGLE_PRECISION}) {
      name(eig.vec_infile, folder.path(file));
      param.cuda_prec_eigensolver = precision;
      EXPECT_TRUE(solves());
      EXPECT_EQ(warnings(), 0) << output();
    }
}

TEST_F(VectorFiles, OfVersionTwoStillOpen) {
  load(QUDA_STAGGERED_DSLASH, small);
  use_even_odd();
  const Pairs pairs = eigensolve();
  const auto [x, y, z, t] = global(small);
  std::string bytes = fmt::format("quiver-vectors 2\nset {} {} {} {} 3 3 64 even\nend", x, y, z, t);
  bytes.resize(1024, '\n');
  for (const Spinor& v : pairs.vectors) {
    const std::string data = bytes_of(reals({v}, {x / 2, y, z, t}, even_site), 64, std::endian::little);
    bytes += data;
    for (const std::uint32_t sum : scidac_sums(data, 48)) bytes += bytes_of(sum, 4, std::endian::little);
  }
  expect_read(bytes, pairs, 1e-15);

  EXPECT_TRUE(refuses(replaced(bytes, "vectors 2", "vectors 3"), {"version 3", "1 to 2"}));
  EXPECT_TRUE(refuses(replaced(bytes, "64 even", "48 even"), {"damaged"}));
  EXPECT_TRUE(refuses(replaced(bytes, "64 even", "64 odd "), {"the odd sites", "the even sites"}));
  EXPECT_TRUE(refuses(bytes.substr(0, 2000), {"2000 bytes"}));
  bytes[2000] ^= 1;
  EXPECT_TRUE(refuses(bytes, {"checksum"}));
}

TEST_F(VectorFiles, OfVersionOneStillOpen) {
  constexpr LocalExtents local{2, 2, 2, 4};
  load(QUDA_WILSON_DSLASH, local);
  const Pairs pairs = eigensolve();
  const auto [x, y, z, t] = global(local);
  std::string bytes = fmt::format("quiver-vectors 1\nset {} {} {} {} 12 3\nend", x, y, z, t);
  bytes.resize(1024, '\n');
  for (const Spinor& v : pairs.vectors) {
    const std::string data = bytes_of(reals({v}, global(local)), 32, std::endian::little);
    bytes += data;
    for (const std::uint32_t sum : scidac_sums(data, 96)) bytes += bytes_of(sum, 4, std::endian::little);
  }
  eig.tol = 1e-6;
  expect_read(bytes, pairs, 1e-7);
}

TEST_F(VectorFiles, OfMilcAndQudaOpen) {
  load(QUDA_STAGGERED_DSLASH, small);
  use_even_odd();
  const Pairs pairs = eigensolve();
  const Extents whole = global(small);
  const Extents halved{whole[0] / 2, whole[1], whole[2], whole[3]};
  std::string milc = scidac_start(whole, "<info><Nvecs>3</Nvecs></info>");
  std::string packed = scidac_start(whole, "<info><Nvecs>3</Nvecs><format>Packed</format></info>");
  for (const Spinor& v : pairs.vectors) {
    milc += scidac_field(reals({v}, whole), 64, 3, 1);
    const auto site_at = [&](Coords x) {
      return parity_of(x) == Parity::even ? x : Coords{(x[0] + 1) % whole[0], x[1], x[2], x[3] + whole[3] / 2};
    };
    packed += scidac_field(reals({v}, {whole[0], whole[1], whole[2], whole[3] / 2}, site_at), 64, 3, 1);
  }
  const std::string inflated = scidac_start(whole, "") + scidac_field(reals(pairs.vectors, whole), 64, 3, 3);
  std::string quda = scidac_start(halved, "") + scidac_field(reals(pairs.vectors, halved, even_site), 32, 3, 3);
  eig.tol = 1e-5;
  for (const int count : {3, 2}) {
    eig.n_conv = count;
    for (const std::string& bytes : {milc, packed, inflated}) expect_read(bytes, pairs, 1e-15);
    expect_read(quda, pairs, 1e-7);
  }

  param.matpc_type = QUDA_MATPC_ODD_ODD;
  EXPECT_TRUE(refuses(inflated, {"vector 0 is zero"}));
  EXPECT_TRUE(refuses(packed, {"the even sites", "the odd sites"}));
  param.matpc_type = QUDA_MATPC_EVEN_EVEN;
  EXPECT_TRUE(refuses(replaced(quda, "<volfmt>0", "<volfmt>2"), {"multi-file"}));
  EXPECT_TRUE(refuses(replaced(quda, "<datacount>3", "<datacount>4"), {"4 vectors"}));
  EXPECT_TRUE(refuses(quda.substr(0, 2000), {"truncated"}));
  quda[2000] ^= 1;
  EXPECT_TRUE(refuses(quda, {"checksum"}));

  // A solve takes them too, and needs no eigensolver.
  name(eig.vec_infile, folder.put("vectors", milc));
  eig.n_kr = 1;
  param.eig_param = &eig;
  use_cg();
  EXPECT_TRUE(solves());
}

TEST_F(VectorFiles, OfSpinorsOpenInEitherBasis) {
  constexpr LocalExtents local{2, 2, 2, 4};
  load(QUDA_WILSON_DSLASH, local);
  for (const auto basis : {QUDA_DEGRAND_ROSSI_GAMMA_BASIS, QUDA_UKQCD_GAMMA_BASIS}) {
    param.gamma_basis = basis;
    name(eig.vec_infile, "");
    const Pairs pairs = eigensolve();
    expect_read(scidac_start(global(local), "") + scidac_field(reals(pairs.vectors, global(local)), 64, 12, 3), pairs,
                1e-15);
  }
}

TEST_F(VectorFiles, OfSpinorsServeMultigrid) {
  load(QUDA_WILSON_DSLASH, small);
  eig.n_conv = 4;
  eig.tol = 1e-3;
  const Spinors vectors = eigensolve().vectors;
  QudaMultigridParam multigrid = newQudaMultigridParam();
  multigrid.invert_param = &param;
  multigrid.n_level = 2;
  std::fill_n(multigrid.geo_block_size[0], 4, 2);
  multigrid.n_vec[0] = 5;
  multigrid.vec_load[0] = multigrid.vec_store[0] = QUDA_BOOLEAN_TRUE;
  name(multigrid.vec_infile[0],
       folder.put("null", scidac_start(global(small), "") + scidac_field(reals(vectors, global(small)), 32, 12, 4)));
  name(multigrid.vec_outfile[0], folder.path("ours"));
  EXPECT_TRUE(refused([&] { newMultigridQuda(&multigrid); }, {"holds 4 vectors", "but 5 vectors"}));
  multigrid.n_vec[0] = 4;
  param.preconditioner = newMultigridQuda(&multigrid);
  param.inv_type = QUDA_GCR_INVERTER;
  param.inv_type_precondition = QUDA_MG_INVERTER;
  EXPECT_TRUE(solves());

  // What it saves is what it read.
  name(eig.vec_infile, folder.path("ours"));
  eig.n_conv = 1;
  EXPECT_TRUE(close(eigensolve().vectors[0], vectors[0], 1e-4));
  EXPECT_EQ(warnings(), 0) << output();
}

} // namespace
} // namespace quiver::test
