// computeKSLinkQuda against the layer below it, which smearing_test.cpp checks path by path.
#include "gauge/fixture.hpp"
#include "gauge/smearing.hpp"
#include "gauge/transform.hpp"
#include "interface/guard.hpp"

namespace quiver::test::ks_link_tests {
namespace {

const Extents extents{4, 2, 6, 8};

class KSLinks : public testing::Test {
protected:
  static void SetUpTestSuite() {
    initCommsGridQuda(4, all_ranks().grid().data(), nullptr, nullptr);
    initQuda(-1);
  }
  static void TearDownTestSuite() { endQuda(); }

  KSLinks() {
    std::ranges::copy(lattice.local(), param.X);
    param.cpu_prec = param.cuda_prec = QUDA_DOUBLE_PRECISION;
    param.gauge_order = QUDA_MILC_GAUGE_ORDER;
    param.type = QUDA_GENERAL_LINKS;
    make_fat_links(fat, thin, weights);
    make_long_links(three, thin, weights.naik);
    make_fat_links(unitary, thin, weights);
    project_to_u3(unitary);
  }

  static bool same(const reference::Links& found, const GaugeField& expected) {
    return std::ranges::equal(found.values, to_host(expected).values, {}, &Matrix::entries, &Matrix::entries);
  }

  std::array<double, 6> coefficients{0.7, -0.3, 0.11, -0.05, 0.023, 0.17};
  PathWeights weights = std::bit_cast<PathWeights>(coefficients);
  Lattice lattice{api::current_session()->context, extents};
  GaugeField thin = to_device(lattice, reference::random_links(reference::Lattice(extents), 1), 2);
  GaugeField fat{lattice};
  GaugeField three{lattice};
  GaugeField unitary{lattice};
  reference::Links input = to_host(thin);
  QudaGaugeParam param = newQudaGaugeParam();
};

TEST_F(KSLinks, FillsTheOutputsThatAreNotNull) {
  for (int wanted = 0; wanted < 8; wanted++) {
    std::vector outputs(3, reference::Links(input.lattice));
    const auto pointer = [&](int k) { return ((wanted >> k) & 1) != 0 ? outputs[k].data() : nullptr; };
    computeKSLinkQuda(pointer(0), pointer(1), pointer(2), input.data(), coefficients.data(), &param);
    for (int k = 0; const GaugeField& expected : {fat, three, unitary}) {
      EXPECT_EQ(same(outputs[k], expected), pointer(k) != nullptr) << "output " << k << " of set " << wanted;
      k++;
    }
  }
  EXPECT_TRUE(same(input, thin));
}

TEST_F(KSLinks, WorksInPlaceInTheQdpOrder) {
  param.gauge_order = QUDA_QDP_GAUGE_ORDER;
  reference::QdpLinks links(input);
  reference::QdpLinks long_links(input);
  computeKSLinkQuda(links.data(), long_links.data(), nullptr, links.data(), coefficients.data(), &param);
  EXPECT_TRUE(same(links.in_milc_order(), fat));
  EXPECT_TRUE(same(long_links.in_milc_order(), three));
}

TEST_F(KSLinks, RefusesBadArgumentsAndChangesNothing) {
  std::vector<std::string> messages;
  api::set_error_handler([&](const std::string& message) { messages.push_back(message); });
  computeKSLinkQuda(input.data(), nullptr, nullptr, nullptr, coefficients.data(), &param);
  computeKSLinkQuda(input.data(), nullptr, nullptr, input.data(), nullptr, &param);
  coefficients[3] = std::nan("");
  computeKSLinkQuda(input.data(), nullptr, nullptr, input.data(), coefficients.data(), &param);
  api::set_error_handler({});
  using testing::HasSubstr;
  EXPECT_THAT(messages, testing::ElementsAre(HasSubstr("the links is null"), HasSubstr("coefficients is null"),
                                             HasSubstr("coefficient 3 is nan")));
  EXPECT_TRUE(same(input, thin));
}

} // namespace
} // namespace quiver::test::ks_link_tests
