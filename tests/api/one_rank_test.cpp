// What goes wrong on one rank alone reaches the handler on all, and leaves the library usable.
#include "api/fixture.hpp"
#include "support/ranks.hpp"

#include <quiver.h>

namespace quiver::test {
namespace {

class OnOneRank : public Api {
protected:
  void SetUp() override { load(QUDA_CLOVER_WILSON_DSLASH, small); }

  static bool is_the_one() { return ranks().rank() == job_size() - 1; }
  template <class T> static T* null_there(T* pointer) { return is_the_one() ? nullptr : pointer; }

  void expect_the_same_error(const std::function<void()>& call, const char* word) {
    EXPECT_TRUE(refused(call, {word}));
    const std::string mine = quiverLastError() != nullptr ? quiverLastError() : "none";
    std::string first = mine;
    all_ranks().broadcast(first);
    EXPECT_EQ(mine, first);
  }
};

TEST_F(OnOneRank, ANullPointerIsEveryonesError) {
  Spinor b = ranks().local(source());
  Spinor x = b;
  HostLinks other = ranks().local(reference::random_links(background->links.lattice, 9));
  std::array<double, 3> means{};
  QudaInvertParam returning = param;
  returning.return_clover = 1;
  Clover term = ranks().local(random_clover(background->links.lattice, 5, 0.1));
  const std::function<void()> calls[] = {
      [&] { invertQuda(x.data(), null_there(b.data()), &param); },
      [&] { invertQuda(null_there(x.data()), b.data(), &param); },
      [&] { invertQuda(x.data(), b.data(), null_there(&param)); },
      [&] { MatQuda(x.data(), null_there(b.data()), &param); },
      [&] { dslashQuda(null_there(x.data()), b.data(), &param, QUDA_EVEN_PARITY); },
      [&] { loadGaugeQuda(null_there(other.data()), &gauge); },
      [&] { loadCloverQuda(null_there(term.data()), nullptr, &returning); },
      [&] { plaqQuda(null_there(means.data())); },
      [&] { newMultigridQuda(nullptr); },
  };
  for (const auto& call : calls) {
    expect_the_same_error(call, "is null");
    EXPECT_TRUE(solves());
  }
}

TEST_F(OnOneRank, SoIsAMemberThatOnlyThatRankReads) {
  QudaInvertParam odd = param;
  if (is_the_one()) odd.dirac_order = QUDA_LEX_DIRAC_ORDER;
  Spinor psi = ranks().local(source());
  expect_the_same_error([&] { invertQuda(psi.data(), psi.data(), &odd); }, "dirac_order");
  if (!on_one_rank()) {
    EXPECT_THAT(quiverLastError(), testing::HasSubstr(fmt::format("on rank {}", job_size() - 1)));
  }
  EXPECT_TRUE(solves());
}

TEST_F(OnOneRank, AndABadVariableAtTheStart) {
  endQuda();
  {
    const Variable limit("QUDA_MAX_MULTI_RHS", is_the_one() ? "many" : "");
    expect_the_same_error([] { initQuda(-1); }, "QUDA_MAX_MULTI_RHS");
  }
  initQuda(-1);
  reload();
  EXPECT_TRUE(solves());
}

TEST_F(OnOneRank, AFileOfMultigridSettingsIsRefusedByItsVariable) { // C37
  if (on_one_rank()) GTEST_SKIP() << "this needs several ranks";
  const Variable path("QUIVER_MG_SETTINGS", is_the_one() ? "settings.json" : "");
  QudaMultigridParam settings = newQudaMultigridParam();
  settings.invert_param = &param;
  expect_the_same_error([&] { newMultigridQuda(&settings); }, "QUIVER_MG_SETTINGS");
}

} // namespace
} // namespace quiver::test
