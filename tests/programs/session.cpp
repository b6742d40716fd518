#include "programs/session.hpp"

#include "comm/communicator.hpp"
#include "reference/terms.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <utility>

namespace quiver::programs {
namespace {

class RegisteredCase : public testing::Test {
public:
  explicit RegisteredCase(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

private:
  std::function<void()> body_;
};

} // namespace

Session::Session(const Options& given)
    : options(given),
      ranks(given.grid, given.x_rank_fastest ? reference::RankOrder::x_fastest : reference::RankOrder::t_fastest),
      lattice(ranks.global_lattice(reference::Lattice(given.dim).extents())) {
  if (ranks.rank() != 0) { // all ranks check the same global fields, so one report is enough
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    delete listeners.Release(listeners.default_xml_generator());
  }
  print_settings();
  setVerbosityQuda(options.parameters.invert.verbosity, "", stdout);
  initQuda(options.device);
}

Session::~Session() { endQuda(); }

void Session::print_line(const std::string& line) const {
  if (ranks.rank() != 0) return;
  std::puts(line.c_str());
  std::fflush(stdout);
}

void Session::print_settings() const {
  const QudaGaugeParam& g = options.parameters.gauge;
  const QudaInvertParam& p = options.parameters.invert;
  const auto row = [&](std::string_view name, auto value) { print("  {:<24}{}", name, std::move(value)); };
  std::array<int, 4> partitioned{};
  for (int mu = 0; mu < 4; mu++) partitioned[mu] = options.grid[mu] > 1 ? 1 : (options.partition >> mu) & 1;

  print("{}", options.program.description);
  row("local lattice", fmt::join(options.dim, " "));
  row("rank grid", fmt::join(options.grid, " "));
  row("partitioned (x y z t)", fmt::join(partitioned, " "));
  row("sources", options.nsrc);
  if (options.enable_testing) {
    row("cases", "the test matrix");
  } else {
    row("action", spell(actions, p.dslash_type) + (p.dagger == QUDA_DAG_YES ? ", adjoint" : ""));
    row("mass, kappa", fmt::format("{:g}, {:g}", p.mass, p.kappa));
    if (reference::has_clover(p)) row("clover term", p.compute_clover != 0 ? "from the links" : "random");
    if (reference::is_twisted(p)) row("flavours", spell(flavors, p.twist_flavor));
    if (reference::is_domain_wall(p)) row("fifth extent", p.Ls);
    row("even-odd form", spell(matpc_types, p.matpc_type));
    row("precision, sloppy", spell(precisions, p.cuda_prec) + ", " + spell(precisions, p.cuda_prec_sloppy));
    row("reals a link, sloppy",
        spell(reconstructions, g.reconstruct) + ", " + spell(reconstructions, g.reconstruct_sloppy));
  }
  if (!options.ignored.empty()) row("ignored", fmt::join(options.ignored, " "));
}

void add_case(const std::string& suite, std::string name, const std::function<void()>& body) {
  std::replace(name.begin(), name.end(), '-', '_');
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [body] { return new RegisteredCase(body); });
}

int run_cases() { return RUN_ALL_TESTS(); }

int run_program(int argc, char** argv, const Program& program, const std::function<int(const Session&)>& body) {
  // Declared out here because endQuda is collective: an error on one rank must end the job before that is reached.
  std::optional<Options> options;
  std::optional<Session> session;
  try {
    testing::InitGoogleTest(&argc, argv);
    options = parse_options(argc, argv, program);
    if (!options) return EXIT_SUCCESS;
    if (options->given("--use")) setenv("QUIVER_USE", options->use.c_str(), 1);
    if (options->given("--partition")) setenv("QUIVER_PARTITION", std::to_string(options->partition).c_str(), 1);
    return body(session.emplace(*options));
  } catch (const std::exception& error) {
    end_job(error.what());
  }
}

} // namespace quiver::programs
