// Whole solves under the tuner: whatever the cache holds, they give the same bits.
#include "solvers/fixture.hpp"
#include "support/ranks.hpp"
#include "tune/cache_format.hpp"

namespace quiver::test {
namespace {

struct Outcome {
  std::vector<reference::Complex> x;
  std::vector<int> iterations;
  int searches = 0;
  int warnings = 0;
};

class Tuning : public Solvers {
protected:
  void SetUp() override {
    if (!on_one_rank()) GTEST_SKIP() << "these tests rewrite the cache, which one rank owns";
  }
  void TearDown() override { endQuda(); } // while the folder is there

  [[nodiscard]] std::string cache() const { return contents_of(folder.path(cache_file_name)); }

  void change_cache(const std::function<void(CacheEntry&)>& change, const std::string& from) const {
    std::vector<CacheEntry> entries = parse_cache(from).entries;
    std::ranges::for_each(entries, change);
    folder.put(cache_file_name, format_cache(entries));
  }

  // A run of the library, from its start to its end.
  Outcome run(const std::function<void()>& solves, const char* tuning = "1") {
    const Variable path("QUDA_RESOURCE_PATH", folder.path(""));
    const Variable enabled("QUDA_ENABLE_TUNING", tuning);
    const int warnings_before = warnings();
    outcome_ = {};
    restart();
    solves();
    outcome_.searches = tuned_count();
    endQuda();
    outcome_.warnings = warnings() - warnings_before;
    return outcome_;
  }

  void keep(const Spinors& solutions) {
    for (const Spinor& x : solutions) outcome_.x.insert(outcome_.x.end(), x.values.begin(), x.values.end());
    outcome_.iterations.push_back(param.iter);
  }

  void solve(int sources) {
    const Spinors x = invert_all(noises(sources));
    expect_solved(x, noises(sources));
    keep(x);
  }

  std::function<void()> one_solve(const LocalExtents& local = small) {
    return [this, local] {
      param.kappa = 0.1;
      load(QUDA_WILSON_DSLASH, local);
      solve(1);
    };
  }

  void every_kind_of_solve() {
    param.kappa = 0.12;
    param.tol = 1e-7;
    param.solution_type = QUDA_MATPC_SOLUTION;
    param.cuda_prec_sloppy = QUDA_HALF_PRECISION;
    gauge.reconstruct_sloppy = QUDA_RECONSTRUCT_12;
    param.mass_normalization = QUDA_MASS_NORMALIZATION;
    load(QUDA_CLOVER_WILSON_DSLASH, small);
    use_cg();
    solve(1);
    param.solve_type = QUDA_DIRECT_PC_SOLVE;
    for (const QudaInverterType type : {QUDA_BICGSTAB_INVERTER, QUDA_GCR_INVERTER, QUDA_CA_GCR_INVERTER}) {
      param.inv_type = type;
      solve(3);
    }
    gauge.reconstruct_sloppy = QUDA_RECONSTRUCT_NO;
    load(QUDA_ASQTAD_DSLASH, small);
    set_shifts({1, 2, 8});
    keep(invert_shifted(source()));
    param.mass = 0.02;
    param.tol = 1e-3;
    solve(12); // a block
  }

  const SharedFolder folder;

private:
  Outcome outcome_;
};

void expect_same(const Outcome& a, const Outcome& b, const char* what) {
  EXPECT_TRUE(same_bits(a.x, b.x)) << what;
  EXPECT_EQ(a.iterations, b.iterations) << what;
}

TEST_F(Tuning, OnOffOrFromOtherSettingsGivesTheSameBits) {
  const auto solves = [this] { every_kind_of_solve(); };
  const Outcome cold = run(solves);
  const std::string tuned = cache();
  EXPECT_GT(cold.searches, 20);

  const Outcome warm = run(solves);
  EXPECT_EQ(warm.searches, 0);
  expect_same(warm, cold, "a warm cache");
  expect_same(run(solves, "0"), cold, "tuning off");

  change_cache(
      [](CacheEntry& entry) { entry.tuned.param = {.block_items = entry.tuned.param.block_items == 32 ? 96 : 32}; },
      tuned);
  const Outcome other = run(solves);
  EXPECT_EQ(other.searches, 0) << "the other settings were not all used";
  expect_same(other, cold, "other blocks");

  // A kernel that lacks such a setting is tuned again.
  const std::function<void(LaunchParam&)> changes[] = {
      [](LaunchParam& p) { p.variant ^= 1; }, [](LaunchParam& p) { p.order ^= 1; },
      [](LaunchParam& p) { p.block_items = 32, p.block_rows = p.block_rows == 2 ? 3 : 2, p.grid = 0; },
      [](LaunchParam& p) { p.block_items = 32, p.grid = 1; }};
  for (const auto& change : changes) {
    change_cache([&](CacheEntry& entry) { change(entry.tuned.param); }, tuned);
    expect_same(run(solves), cold, "other variants, orders, rows or grids");
  }
}

// C26. With halos the whole exchange is tuned too, and on one rank its sums stay on the device from trial to trial.
TEST_F(Tuning, OfTheHaloExchangeGivesTheSameBits) {
  const Variable partition("QUIVER_PARTITION", "8");
  const auto solves = [this] { every_kind_of_solve(); };
  const Outcome untuned = run(solves, "0");
  expect_same(run(solves), untuned, "tuning on");
}

TEST_F(Tuning, AnUnusableCacheCostsAtMostOneWarningAndSomeSearches) {
  const Outcome cold = run(one_solve());
  const std::string tuned = cache();
  const auto expect_recovery = [&](const char* what) {
    const Outcome outcome = run(one_solve());
    EXPECT_LE(outcome.warnings, 1) << what << output();
    EXPECT_GT(outcome.searches, 0) << what;
    expect_same(outcome, cold, what);
    EXPECT_EQ(run(one_solve()).searches, 0) << what;
  };
  change_cache([](CacheEntry& entry) { entry.device = "another device"; }, tuned);
  expect_recovery("another device");
  change_cache([](CacheEntry& entry) { entry.build = "0123456789abcdef"; }, tuned);
  expect_recovery("another build");
  change_cache([](CacheEntry& entry) { entry.tuned.param.block_items = 1000003; }, tuned);
  expect_recovery("an illegal block");
  folder.put(cache_file_name, tuned.substr(0, tuned.size() - 20));
  expect_recovery("a cut line");

  const std::string foreign = "tunecache\t1.1.0\tcpu_arch=x86_64\t# Last updated\n\nvolume\tname\taux\tblock.x\n";
  folder.put("tunecache.tsv", foreign);
  folder.put("tunecache.lock", "");
  folder.put(cache_file_name, foreign);
  expect_recovery("QUDA's cache");
  EXPECT_EQ(contents_of(folder.path("tunecache.tsv")), foreign);
}

TEST_F(Tuning, ARunWithoutItLeavesTheCacheForTheNextToAddTo) {
  const LocalExtents larger{8, 8, 4, 4};
  run(one_solve());
  const std::string first = cache();
  EXPECT_EQ(run(one_solve(larger), "0").searches, 0);
  EXPECT_EQ(cache(), first);
  EXPECT_GT(run(one_solve(larger)).searches, 0);
  EXPECT_EQ(run(one_solve()).searches, 0);
}

} // namespace
} // namespace quiver::test
