// Checks every vector kernel against the host and times it. It works on a Context, below the C API.
#include "core/error.hpp"
#include "programs/blas/trial.hpp"
#include "programs/options.hpp"
#include "runtime/context.hpp"
#include "runtime/timing.hpp"

#include <gtest/gtest.h>

namespace quiver::programs {
namespace {

constexpr int default_set_size = 8;
// The target of a kernel: its bytes at this share of the copy bandwidth, plus the cost of a launch.
constexpr double target_share = 0.9;
constexpr double launch_seconds = 10e-6;

struct FormatPair {
  Format first, second;
};

Format format_of(QudaPrecision precision) {
  require(precision != QUDA_QUARTER_PRECISION, "quarter precision is not supported; choose half, single or double");
  return static_cast<Format>(precision);
}

// Given both, --prec and --prec-sloppy name a pair in either order.
std::vector<FormatPair> chosen_pairs(const Options& options) {
  const QudaInvertParam& p = options.parameters.invert;
  const auto formats = [&](const std::string& name, QudaPrecision chosen) {
    return options.given(name) ? std::vector{format_of(chosen)} : std::vector{Format::i16, Format::f32, Format::f64};
  };
  const bool both_given = options.given("--prec") && options.given("--prec-sloppy");
  std::vector<FormatPair> pairs;
  for (const Format first : formats("--prec", p.cuda_prec))
    for (const Format second : formats("--prec-sloppy", p.cuda_prec_sloppy))
      if (first <= second || both_given) pairs.push_back({std::min(first, second), std::max(first, second)});
  return pairs;
}

// By number or by name.
std::span<const BlasKernel> chosen_kernels(const std::string& test) {
  const std::span all = blas_kernels();
  if (test.empty() || test == "-1") return all;
  for (std::size_t i = 0; i < all.size(); i++)
    if (test == std::to_string(i) || test == all[i].name) return all.subspan(i, 1);
  fail("--test is '{}'; give a kernel's name or its number, from 0 ({}) to {} ({})", test, all.front().name,
       all.size() - 1, all.back().name);
}

std::vector<FieldKind> chosen_kinds(const Options& options) {
  const QudaInvertParam& p = options.parameters.invert;
  std::vector<FieldKind> sites{{4, 3, 0}};
  if (p.inv_type == QUDA_MG_INVERTER)
    sites = {{2, 24, 0}};
  else if (p.dslash_type == QUDA_STAGGERED_DSLASH || p.dslash_type == QUDA_ASQTAD_DSLASH)
    sites = {{1, 3, 0}};
  else if (options.enable_testing && !options.given("--dslash-type"))
    sites = {{4, 3, 0}, {1, 3, 0}, {2, 24, 0}, {2, 7, 0}};
  std::vector parities{spell(solve_types, p.solve_type).ends_with("-pc") ? 1 : 2};
  if (options.enable_testing && !options.given("--solve-type")) parities = {1, 2};
  std::vector<FieldKind> kinds;
  for (const FieldKind& site : sites)
    for (const int count : parities) kinds.push_back({site.spins, site.colours, count});
  return kinds;
}

// The test matrix has ragged tiles, and more right-hand sides than a kernel's arguments hold.
std::vector<Counts> chosen_counts(const Options& options) {
  std::vector<Counts> all{{1, default_set_size, default_set_size}};
  if (options.enable_testing) all = {{1, 9, 6}, {3, 1, 2}, {20, 5, 3}};
  if (options.given("--batch")) all = {{options.batch, all[0].first_set, all[0].second_set}};
  for (Counts& counts : all) {
    if (options.given("--nsrc")) counts.first_set = options.nsrc;
    if (options.given("--msrc")) counts.second_set = options.msrc;
  }
  return all;
}

Extents global_extents(const Options& options) {
  const bool sized = std::ranges::any_of(std::array{"--dim", "--sdim", "--xdim", "--ydim", "--zdim", "--tdim"},
                                         [&](const char* name) { return options.given(name); });
  // 72 sites of a parity fill two tiles and a part of the next.
  Extents extents = options.enable_testing && !sized ? Extents{6, 2, 2, 6} : options.dim;
  for (int mu = 0; mu < 4; mu++) extents[mu] *= options.grid[mu];
  return extents;
}

Communicator rank_grid(const Options& options) {
  GridRequest request;
  request.grid = options.grid;
  if (options.x_rank_fastest)
    request.map = [grid = options.grid](const Coords& x) { return static_cast<int>(lexicographic(x, grid)); };
  return Communicator(request);
}

Log log_of(const Options& options) {
  Log log;
  log.verbosity = static_cast<Verbosity>(options.parameters.invert.verbosity);
  return log;
}

double tolerance(Format format) { return format == Format::f64 ? 1e-12 : format == Format::f32 ? 1e-6 : 1e-4; }

std::string describe(const FieldKind& kind, const Counts& counts) {
  return fmt::format("{} spins x {} colours, {}, batch of {}, sets of {} and {}", kind.spins, kind.colours,
                     kind.parities == 1 ? "one parity" : "both parities", counts.batch, counts.first_set,
                     counts.second_set);
}

class BlasProgram {
public:
  explicit BlasProgram(const Options& options)
      : options_(options), kernels_(chosen_kernels(options.test)), pairs_(chosen_pairs(options)),
        kinds_(chosen_kinds(options)), counts_(chosen_counts(options)),
        context_(quiver::Options::from_environment(), rank_grid(options), options.device, log_of(options)),
        lattice_(context_, global_extents(options)) {}

  int run() {
    print_settings();
    if (!options_.enable_testing) {
      bandwidth_ = copy_bandwidth(context_.device);
      print(fmt::format("Copy bandwidth = {:.1f} GB/s, read plus write", 1e-9 * bandwidth_));
    }
    if (options_.verify) add_cases("verify", &BlasProgram::verify);
    if (!options_.enable_testing) add_cases("benchmark", &BlasProgram::benchmark);
    testing::TestEventListeners& reports = testing::UnitTest::GetInstance()->listeners();
    if (context_.comm.rank() != 0)
      for (auto* report : {reports.default_result_printer(), reports.default_xml_generator()})
        delete reports.Release(report);
    return RUN_ALL_TESTS();
  }

private:
  using Action = void (BlasProgram::*)(const Trial&) const;

  class Case : public testing::Test {
  public:
    Case(const BlasProgram& program, Action action, const BlasKernel& kernel, FormatPair pair)
        : program_(program), action_(action), kernel_(kernel), pair_(pair) {}
    void TestBody() override {
      for (const FieldKind& kind : program_.kinds_)
        for (const Counts& counts : program_.counts_)
          if (program_.combines(kind, counts))
            (program_.*action_)({kernel_, pair_.first, pair_.second, program_.lattice_, kind, counts});
    }

  private:
    const BlasProgram& program_;
    Action action_;
    const BlasKernel& kernel_;
    FormatPair pair_;
  };

  // How a batch is split does not depend on the field, so the matrix runs its largest on its smallest fields only.
  [[nodiscard]] bool combines(const FieldKind& kind, const Counts& counts) const {
    return counts_.size() == 1 || &counts != &counts_.back() || kind.shape().slices() == kinds_[0].shape().slices();
  }

  void add_cases(const char* purpose, Action action) const {
    for (const FormatPair pair : pairs_)
      for (const BlasKernel& kernel : kernels_)
        testing::RegisterTest(
            "BlasTest",
            fmt::format("{}/{}_{}_{}", purpose, kernel.name, name_of(pair.first), name_of(pair.second)).c_str(),
            nullptr, nullptr, __FILE__, __LINE__,
            [this, action, &kernel, pair] { return new Case(*this, action, kernel, pair); });
  }

  void print(const std::string& line) const {
    if (context_.comm.rank() == 0) std::cout << line << std::endl;
  }

  void print_settings() const {
    print(options_.program.description);
    print("  device                  " + context_.device.info().name);
    print("  local lattice           " + to_string(lattice_.local()));
    print("  rank grid               " + to_string(options_.grid));
    print("  fields                  " +
          (options_.enable_testing ? "the test matrix" : describe(kinds_.front(), counts_.front())));
  }

  void verify(const Trial& trial) const {
    const double deviation = deviation_from_host(trial);
    if (!options_.enable_testing) print(fmt::format("{}: deviation = {:e}", trial.kernel.name, deviation));
    EXPECT_LE(deviation, tolerance(trial.first)) << describe(trial.kind, trial.counts);
  }

  void benchmark(const Trial& trial) const {
    const Measurement m = measure(trial, options_.niter);
    const double gflops = 1e-9 * m.flops / m.seconds;
    const double gbytes = 1e-9 * m.bytes / m.seconds;
    const double target = m.bytes / (target_share * bandwidth_) + launch_seconds;
    print(fmt::format("{}: Gflop/s = {:.1f}, GB/s = {:.1f}", trial.kernel.name, gflops, gbytes));
    print(fmt::format("{}_{}_{}: {:.1f} us a call, {:.0f} bytes, {:.3f} of the target time", trial.kernel.name,
                      name_of(trial.first), name_of(trial.second), 1e6 * m.seconds, m.bytes, m.seconds / target));
    testing::Test::RecordProperty("Gflops", std::to_string(gflops));
    testing::Test::RecordProperty("GBs", std::to_string(gbytes));
    EXPECT_TRUE(m.stayed_finite);
  }

  const Options& options_;
  std::span<const BlasKernel> kernels_;
  std::vector<FormatPair> pairs_;
  std::vector<FieldKind> kinds_;
  std::vector<Counts> counts_;
  Context context_;
  Lattice lattice_;
  double bandwidth_ = 0;
};

} // namespace
} // namespace quiver::programs

int main(int argc, char** argv) {
  using namespace quiver::programs;
  try {
    testing::InitGoogleTest(&argc, argv);
    const auto options = parse_options(argc, argv, {"Checks the vector kernels against the host and times them."});
    return options ? BlasProgram(*options).run() : EXIT_SUCCESS;
  } catch (const std::exception& error) {
    quiver::end_job(error.what());
  }
}
