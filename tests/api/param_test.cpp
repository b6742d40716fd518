// The constructors and print functions of the parameter structs, as a client sees them.
#include <quda.h>

#include <gmock/gmock.h>

#include <cfloat>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

extern "C" QudaInvertParam param_from_c();

namespace {

using testing::Each;
using testing::HasSubstr;

template <class Param> std::string printed(void (*print)(Param*), Param param) {
  testing::internal::CaptureStdout();
  print(&param);
  return testing::internal::GetCapturedStdout();
}

// The member names of a struct, read from its header, which declares one on each line.
std::vector<std::string> declared_members(const std::string& header, const std::string& type) {
  std::ifstream file(QUIVER_INCLUDE_DIR "/" + header);
  std::vector<std::string> names;
  std::string line;
  while (std::getline(file, line) && !line.starts_with("typedef struct " + type + "_s")) continue;
  while (std::getline(file, line) && !line.starts_with("}")) {
    line = line.substr(0, line.find("//"));
    if (line.find(';') == std::string::npos) continue;
    line.resize(line.find_first_of("[;"));
    names.push_back(line.substr(line.rfind(' ') + 1));
  }
  return names;
}

void expect_every_member(const std::string& text, const std::string& header, const std::string& type) {
  const std::vector<std::string> members = declared_members(header, type);
  EXPECT_GT(members.size(), 10) << type;
  for (const std::string& name : members)
    EXPECT_NE(text.find("  " + name + " = "), std::string::npos) << type << " lacks " << name;
}

TEST(Param, GaugeDefaults) {
  const QudaGaugeParam p = newQudaGaugeParam();
  EXPECT_THAT(p.X, Each(INT_MIN));
  EXPECT_EQ(p.anisotropy, DBL_MIN);
  EXPECT_EQ(p.type, QUDA_INVALID_LINKS);
  EXPECT_EQ(p.reconstruct_sloppy, QUDA_RECONSTRUCT_INVALID);
  EXPECT_EQ(p.location, QUDA_CPU_FIELD_LOCATION);
  EXPECT_EQ(p.scale, 1);
  EXPECT_EQ(p.return_result_mom, 1);
  EXPECT_EQ(p.site_size, 0);
}

TEST(Param, InvertDefaults) {
  const QudaInvertParam p = newQudaInvertParam();
  EXPECT_EQ(p.kappa, DBL_MIN);
  EXPECT_EQ(p.maxiter, INT_MIN);
  EXPECT_EQ(p.inv_type_precondition, QUDA_INVALID_INVERTER);
  EXPECT_EQ(p.residual_type, QUDA_L2_RELATIVE_RESIDUAL);
  EXPECT_EQ(p.num_src, 1);
  EXPECT_EQ(p.compute_true_res, 1);
  EXPECT_EQ(p.ca_lambda_max, -1);
  EXPECT_EQ(p.preconditioner, nullptr);
  EXPECT_THAT(p.split_grid, Each(1));
  EXPECT_THAT(p.true_res, Each(0));
  EXPECT_STREQ(p.madwf_param_infile, "");
}

TEST(Param, MultigridDefaultsFillEveryLevel) {
  const QudaMultigridParam p = newQudaMultigridParam();
  EXPECT_THAT(p.geo_block_size, Each(Each(INT_MIN)));
  EXPECT_THAT(p.setup_tol, Each(5e-6));
  EXPECT_THAT(p.setup_inv_type, Each(QUDA_BICGSTAB_INVERTER));
  EXPECT_THAT(p.eig_param, Each(nullptr));
}

TEST(Param, OtherDefaults) {
  EXPECT_EQ(newQudaEigParam().spectrum, QUDA_SPECTRUM_LR_EIG);
  EXPECT_EQ(newQudaEigParam().n_ev_deflate, -1);
  EXPECT_EQ(newQudaGaugeObservableParam().compute_rectangle, QUDA_BOOLEAN_NO);
  EXPECT_EQ(newQudaGaugeSmearParam().smear_anisotropy, 1);
  EXPECT_EQ(newQudaGaugeSmearParam().rk_order, 3);
  EXPECT_EQ(newQudaBLASParam().batch_count, 1);
}

TEST(Param, CAndCppAgreeOnTheLayout) {
  const QudaInvertParam p = param_from_c();
  EXPECT_EQ(p.struct_size, sizeof p);
  EXPECT_EQ(p.clock, 7);
  EXPECT_THAT(printed(printQudaInvertParam, p), HasSubstr("b_5 = {(0, 0), (1.5, -0.25), (0, 0) (30 times)}\n"));
}

// One list gives both the defaults and the lines, so a member that is printed also has its default.
TEST(Param, EveryDeclaredMemberIsPrinted) {
  expect_every_member(printed(printQudaGaugeParam, newQudaGaugeParam()), "quda_gauge_param.h", "QudaGaugeParam");
  expect_every_member(printed(printQudaGaugeObservableParam, newQudaGaugeObservableParam()), "quda_gauge_param.h",
                      "QudaGaugeObservableParam");
  expect_every_member(printed(printQudaInvertParam, newQudaInvertParam()), "quda_invert_param.h", "QudaInvertParam");
  expect_every_member(printed(printQudaEigParam, newQudaEigParam()), "quda_eig_param.h", "QudaEigParam");
  expect_every_member(printed(printQudaMultigridParam, newQudaMultigridParam()), "quda_eig_param.h",
                      "QudaMultigridParam");
  expect_every_member(printed(printQudaBLASParam, newQudaBLASParam()), "quda_blas_param.h", "QudaBLASParam");
}

TEST(Param, PrintingNamesValues) {
  QudaInvertParam p = newQudaInvertParam();
  p.inv_type = QUDA_GCR_INVERTER;
  p.dslash_type = static_cast<QudaDslashType>(77);
  p.tol = 1e-10;
  std::memset(p.madwf_param_infile, 'a', sizeof p.madwf_param_infile);
  std::strcpy(p.madwf_param_outfile, "{} %s");
  const std::string text = printed(printQudaInvertParam, p);
  EXPECT_THAT(text, HasSubstr(" inv_type = QUDA_GCR_INVERTER\n"));
  EXPECT_THAT(text, HasSubstr(" dslash_type = 77 (not a QudaDslashType)\n"));
  EXPECT_THAT(text, HasSubstr(" tol = 1e-10\n"));
  EXPECT_THAT(text, HasSubstr(" kappa = unset\n"));
  EXPECT_THAT(text, HasSubstr(" madwf_param_infile = \"" + std::string(256, 'a') + "\"\n"));
  EXPECT_THAT(text, HasSubstr(" madwf_param_outfile = \"{} %s\"\n"));
}

TEST(Param, MultigridPrintsItsOperatorIfItHasOne) {
  QudaMultigridParam multigrid = newQudaMultigridParam();
  EXPECT_THAT(printed(printQudaMultigridParam, multigrid), HasSubstr("QudaInvertParam: null\n"));
  QudaInvertParam fine = newQudaInvertParam();
  fine.kappa = 0.125;
  multigrid.invert_param = &fine;
  EXPECT_THAT(printed(printQudaMultigridParam, multigrid), HasSubstr(" kappa = 0.125\n"));
}

} // namespace
