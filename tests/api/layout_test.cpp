// The caller's arrays: their orders, bases, precisions and places.
#include "api/fixture.hpp"

namespace quiver::test {
namespace {

using Layouts = Api;
using reference::Complex;

template <class To, class T> std::vector<To> as_reals(const std::vector<T>& values) {
  const auto* reals = reinterpret_cast<const double*>(values.data());
  return {reals, reals + values.size() * sizeof(T) / sizeof(double)};
}

// Rows and columns of each site's matrix change places.
Spinor transposed(const Spinor& psi, int rows, int columns) {
  Spinor result = psi;
  for (std::size_t site = 0; site < psi.values.size(); site += 12)
    for (int k = 0; k < 12; k++) result.values[site + rows * (k % columns) + k / columns] = psi.values[site + k];
  return result;
}

TEST_F(Layouts, LinksInQdpOrderLoadAndComeBack) {
  load(QUDA_WILSON_DSLASH);
  const HostLinks mine = ranks().local(background->links);
  gauge.gauge_order = QUDA_QDP_GAUGE_ORDER;
  reference::QdpLinks saved{HostLinks(mine.lattice)};
  saveGaugeQuda(saved.data(), &gauge);
  EXPECT_TRUE(same_bits(saved.in_milc_order().values, mine.values));

  freeGaugeQuda();
  loadGaugeQuda(reference::QdpLinks(mine).data(), &gauge);
  EXPECT_TRUE(close(mat(source()), host().mat(source())));
}

TEST_F(Layouts, LinksInSiteStructuresLeaveTheOtherMembersAlone) {
  struct Site {
    double before[3] = {1, 2, 3};
    std::array<reference::ColourMatrix, 4> links;
    double after = 4;
  };
  load(QUDA_WILSON_DSLASH);
  const HostLinks mine = ranks().local(background->links);
  std::vector<Site> sites(mine.lattice.volume());
  std::vector<Site> expected = sites;
  for (std::size_t k = 0; k < mine.values.size(); k++) expected[k / 4].links[k % 4] = mine.values[k];
  gauge.gauge_order = QUDA_MILC_SITE_GAUGE_ORDER;
  gauge.site_size = sizeof(Site);
  gauge.gauge_offset = offsetof(Site, links);
  saveGaugeQuda(sites.data(), &gauge);
  EXPECT_TRUE(same_bits(sites, expected));

  freeGaugeQuda();
  loadGaugeQuda(expected.data(), &gauge);
  EXPECT_TRUE(close(mat(source()), host().mat(source())));
}

TEST_F(Layouts, EveryGammaBasisGivesItsOwnOperatorAndSolution) {
  load(QUDA_CLOVER_WILSON_DSLASH);
  for (const QudaGammaBasis basis : reference::gamma_bases) {
    SCOPED_TRACE(basis);
    param.gamma_basis = basis;
    EXPECT_TRUE(close(mat(source()), host().mat(source())));
    EXPECT_TRUE(solves());
  }
}

TEST_F(Layouts, QdpSpinorsHaveSpinInsideColour) {
  load(QUDA_CLOVER_WILSON_DSLASH);
  param.dirac_order = QUDA_QDP_DIRAC_ORDER;
  for (const QudaGammaBasis basis : reference::gamma_bases) {
    param.gamma_basis = basis;
    EXPECT_TRUE(close(transposed(mat(transposed(source(), 4, 3)), 3, 4), host().mat(source()))) << basis;
  }
}

TEST_F(Layouts, CpsSpinorsPutOddSitesFirstAndScaleKappa) {
  gauge.anisotropy = 1.25;
  load(QUDA_WILSON_DSLASH);
  const auto swap_halves = [](Spinor& psi) {
    std::rotate(psi.values.begin(), psi.values.begin() + std::ssize(psi.values) / 2, psi.values.end());
  };
  Spinor in = ranks().local(source());
  Spinor out = in;
  swap_halves(in);
  param.dirac_order = QUDA_CPS_WILSON_DIRAC_ORDER;
  MatQuda(out.data(), in.data(), &param);
  swap_halves(out);
  const Spinor hopped = dslash(source(Sites::odd));

  param.kappa *= gauge.anisotropy;
  EXPECT_TRUE(close(ranks().gather(out), host().mat(source())));
  EXPECT_TRUE(close(hopped, host().dslash(source(Sites::odd))));
}

TEST_F(Layouts, EveryArrayMayBeInSinglePrecision) {
  load(QUDA_CLOVER_WILSON_DSLASH);
  gauge.cpu_prec = param.cpu_prec = param.clover_cpu_prec = QUDA_SINGLE_PRECISION;
  set_precision(QUDA_SINGLE_PRECISION);
  set_compression(QUDA_RECONSTRUCT_12);
  auto links = as_reals<float>(ranks().local(background->links).values);
  loadGaugeQuda(links.data(), &gauge);
  loadCloverQuda(as_reals<float>(ranks().local(*background->clover).values).data(), nullptr, &param);
  EXPECT_EQ(warnings(), 0) << output();

  Spinor result = ranks().local(source());
  auto in = as_reals<float>(result.values);
  std::vector<float> out(in.size());
  MatQuda(out.data(), in.data(), &param);
  for (std::size_t k = 0; k < result.values.size(); k++) result.values[k] = Complex(out[2 * k], out[2 * k + 1]);
  EXPECT_TRUE(close(ranks().gather(result), host().mat(source()), rounding(QUDA_SINGLE_PRECISION)));

  std::vector<float> saved(links.size());
  saveGaugeQuda(saved.data(), &gauge);
  EXPECT_TRUE(same_bits(saved, links));
}

TEST_F(Layouts, VectorsOnTheDeviceGiveTheBitsOfThoseOnTheHost) {
  load(QUDA_CLOVER_WILSON_DSLASH);
  param.gamma_basis = QUDA_CHIRAL_GAMMA_BASIS;
  Spinor in = ranks().local(source());
  for (const auto call : {MatQuda, invertQuda}) {
    param.input_location = param.output_location = QUDA_CPU_FIELD_LOCATION;
    Spinor expected = in;
    call(expected.data(), in.data(), &param);
    for (const auto& [from_device, to_device] : {std::pair{true, true}, {true, false}, {false, true}}) {
      Spinor out(in.lattice);
      const DeviceArray device_in(in.values);
      DeviceArray device_out(out.values);
      param.input_location = from_device ? QUDA_CUDA_FIELD_LOCATION : QUDA_CPU_FIELD_LOCATION;
      param.output_location = to_device ? QUDA_CUDA_FIELD_LOCATION : QUDA_CPU_FIELD_LOCATION;
      call(to_device ? device_out.data() : out.data(), from_device ? device_in.data() : in.data(), &param);
      if (to_device) device_out.copy_to(out.data());
      EXPECT_TRUE(same_bits(out.values, expected.values)) << "device input " << from_device << ", output " << to_device;
    }
  }
}

TEST_F(Layouts, LinksAndCloverTermMayBeOnTheDevice) {
  load(QUDA_CLOVER_WILSON_DSLASH);
  const Spinor expected = mat(source());
  const HostLinks mine = ranks().local(background->links);
  freeGaugeQuda();
  freeCloverQuda();
  gauge.location = param.clover_location = QUDA_CUDA_FIELD_LOCATION;
  loadGaugeQuda(DeviceArray(mine.values).data(), &gauge);
  loadCloverQuda(DeviceArray(ranks().local(*background->clover).values).data(), nullptr, &param);
  EXPECT_TRUE(same_bits(mat(source()).values, expected.values));

  HostLinks saved(mine.lattice);
  DeviceArray on_device(saved.values);
  saveGaugeQuda(on_device.data(), &gauge);
  on_device.copy_to(saved.data());
  EXPECT_TRUE(same_bits(saved.values, mine.values));
}

TEST_F(Layouts, TheOutputMayBeTheInput) {
  load(QUDA_WILSON_DSLASH);
  Spinor psi = ranks().local(source());
  MatQuda(psi.data(), psi.data(), &param);
  EXPECT_TRUE(close(ranks().gather(psi), host().mat(source())));
  invertQuda(psi.data(), psi.data(), &param);
  EXPECT_TRUE(close(ranks().gather(psi), source(), 10 * param.tol));
}

} // namespace
} // namespace quiver::test
