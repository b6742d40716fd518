// pion --solver mg and its files.
#include "cli/program.hpp"

#include <cstring>

namespace quiver::test {
namespace {

using testing::HasSubstr;

class MultigridCommand : public Program {};

const std::string pion = "pion a --action clover --kappa 0.125 --csw 1.5 --tol 1e-8 ";

TEST_F(MultigridCommand, PrintsSettingsThatRepeatTheRun) {
  generate("a");
  const nlohmann::json first = run(pion + "--solver mg --json --mg-save-settings s").json();
  EXPECT_EQ(first.at("multigrid"), nlohmann::json::parse(read("s")));
  EXPECT_GT(first.at("setup_seconds"), 0);
  EXPECT_LT(first.at("setup_seconds"), first.at("seconds"));
  EXPECT_EQ(run(pion + "--solver mg --json --mg-settings s").json().at("correlator"), first.at("correlator"));

  const Outcome text = run(pion + "--solver mg --mg-settings s --mg-save-settings s");
  EXPECT_THAT(text.out, testing::AllOf(HasSubstr("set-up"), HasSubstr(read("s"))));

  const nlohmann::json plain = run(pion + "--json").json();
  EXPECT_FALSE(plain.contains("multigrid"));
  for (std::size_t t = 0; t < plain.at("correlator").size(); t++)
    EXPECT_NEAR(first.at("correlator").at(t).get<double>() / plain.at("correlator").at(t).get<double>(), 1, 1e-5);
}

TEST_F(MultigridCommand, SolvesForTwistedQuarks) {
  generate("a");
  const std::string twisted = "pion a --action twisted-mass --kappa 0.125 --csw 1.5 --mu 0.0005 --tol 1e-8 --json";
  const nlohmann::json result = run(twisted + " --solver mg").json();
  EXPECT_GT(result.at("multigrid").at("stages").back().at("mu_factor"), 1);
  const nlohmann::json plain = run(twisted).json().at("correlator");
  for (std::size_t t = 0; t < plain.size(); t++)
    EXPECT_NEAR(result.at("correlator").at(t).get<double>() / plain.at(t).get<double>(), 1, 1e-5);
}

TEST_F(MultigridCommand, VectorsLoadOnAnyRankGrid) {
  constexpr std::size_t header = 1024;
  constexpr std::size_t checksum = 8;
  constexpr std::size_t count = 4;
  constexpr std::size_t floats = std::size_t{8} * 8 * 8 * 8 * 24;
  run("generate --dim 8 8 8 8 --beta 6 --sweeps 4 --overrelax 1 --out a").require_success();
  write("s", R"({"format": "quiver-multigrid-settings", "version": 1, "precision": "single", "stages": [
                 {"block": [2, 2, 2, 2], "vectors": 4, "post_steps": 3}, {"block": [1, 2, 2, 2], "vectors": 5}]})");
  const std::string multigrid = pion + "--json --solver mg --mg-settings s ";
  const std::vector<int> iterations = run(multigrid + "--mg-save-vectors v --grid 1 1 1 2", 2).json().at("iterations");
  const std::string saved = read("v");
  const auto number = [](const std::string& bytes, std::size_t k, std::size_t n) {
    float value = 0;
    std::memcpy(&value, &bytes.at(header + k * (floats * sizeof value + checksum) + n * sizeof value), sizeof value);
    return value;
  };
  for (const int ranks : {1, 4}) {
    SCOPED_TRACE(ranks);
    const std::string grid = ranks == 4 ? " --grid 1 1 2 2" : "";
    const nlohmann::json result = run(multigrid + "--mg-vectors v --mg-save-vectors w" + grid, ranks).json();
    for (std::size_t k = 0; k < iterations.size(); k++) EXPECT_NEAR(result.at("iterations").at(k), iterations[k], 1);
    // Spinors change their basis on the way, which rounds. Coarse vectors come back bit for bit.
    const std::string again = read("w");
    const std::size_t coarse = header + count * (floats * sizeof(float) + checksum);
    ASSERT_GT(saved.size(), coarse);
    EXPECT_TRUE(again.substr(coarse) == saved.substr(coarse));
    for (std::size_t k = 0; k < count; k++)
      for (std::size_t n = 0; n < floats; n++) ASSERT_NEAR(number(again, k, n), number(saved, k, n), 2e-8);
  }
}

} // namespace
} // namespace quiver::test
