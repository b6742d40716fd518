// The names of files, vectors of other links, and the files of the first release.
#include "cli/program.hpp"
#include "support/lime_records.hpp"

#include <cstring>
#include <fstream>
#include <sstream>

namespace quiver::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Files : public Program {
protected:
  void take_from_release(const std::string& name) const {
    write(name, (std::ostringstream() << std::ifstream(QUIVER_DATA_FOLDER "/0.1/" + name).rdbuf()).str());
  }
};

const std::string release_pion = "pion links.ildg --action wilson --kappa 0.13 --json ";

TEST_F(Files, C39_TheFormatFollowsTheName) {
  const auto format_after = [&](const std::string& command, const std::string& name) {
    run(command + name).require_success();
    return run("info --json " + name).json().at("format");
  };
  const std::string generate = "generate --dim 2 2 2 2 --beta 6 --sweeps 1 ";
  EXPECT_EQ(format_after(generate + "--out ", "x.nersc"), "nersc_3x3");
  EXPECT_EQ(format_after(generate + "--out ", "x.nersc.100"), "ildg");
  EXPECT_EQ(format_after(generate + "--format ildg --out ", "x.milc"), "ildg");
  EXPECT_EQ(format_after("convert x.nersc ", "y.MILC"), "milc_v5");
  EXPECT_EQ(format_after("convert x.nersc ", "y.lime"), "ildg");
  EXPECT_EQ(format_after("convert x.nersc --format nersc ", "y.ildg"), "nersc_3x3");
}

TEST_F(Files, C38_MultigridReplacesVectorsOfOtherLinks) {
  const std::string generate = "generate --dim 4 4 4 4 --beta 6 --sweeps 8 --overrelax 1 ";
  run(generate + "--out a").require_success();
  run(generate + "--out b --seed 2").require_success();
  write("s", R"({"format": "quiver-multigrid-settings", "version": 2,
                 "stages": [{"block": [2, 2, 2, 2], "vectors": 6}]})");
  const std::string options = " --action clover --kappa 0.135 --csw 1.5 --tol 1e-6 --json --solver mg --mg-settings s ";
  run("pion a" + options + "--mg-save-vectors of_a").require_success();
  for (const int ranks : {1, 4}) {
    const Outcome fresh = run("pion b" + options + "--mg-save-vectors of_b", ranks);
    const Outcome stale = run("pion b" + options + "--mg-vectors of_a", ranks);
    EXPECT_THAT(stale.err, HasSubstr("'of_a' are not near-null"));
    EXPECT_EQ(stale.json().at("iterations"), fresh.json().at("iterations"));
  }
  EXPECT_EQ(run("pion b" + options + "--mg-vectors of_b").err, "");
}

TEST_F(Files, EigenvectorsServeMultigrid) {
  take_from_release("links.ildg");
  take_from_release("multigrid.json");
  run("eigen links.ildg --action wilson --kappa 0.13 --count 3 --save modes").require_success();
  const Outcome outcome = run(release_pion + "--solver mg --mg-settings multigrid.json --mg-vectors modes");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Files, OfTheFirstReleaseRepeatItsMultigrid) {
  for (const char* name : {"links.ildg", "multigrid.json", "multigrid.vec"}) take_from_release(name);
  const Outcome outcome =
      run(release_pion + "--solver mg --mg-settings multigrid.json --mg-vectors multigrid.vec --mg-save-vectors again");
  EXPECT_THAT(outcome.err, Not(HasSubstr("WARNING")));
  const nlohmann::json result = outcome.json();
  EXPECT_EQ(result.at("multigrid").at("stages"), nlohmann::json::parse(read("multigrid.json")).at("stages"));
  EXPECT_EQ(result.at("multigrid").at("precision"), "single");
  EXPECT_NEAR(result.at("correlator").at(1), 2.57567665563, 1e-10); // as that release printed it

  // Each spinor is followed by its checksum, which rounding changes. Coarse vectors come back bit for bit.
  constexpr std::size_t header = 1024;
  constexpr std::size_t floats = std::size_t{16} * 24;
  constexpr std::size_t stride = floats * sizeof(float) + 8;
  const std::string before = read("multigrid.vec");
  const std::string after = read("again");
  ASSERT_EQ(after.size(), before.size());
  EXPECT_TRUE(after.substr(header + 3 * stride) == before.substr(header + 3 * stride));
  const auto spinor = [](const std::string& bytes, std::size_t k) {
    std::vector<float> reals(floats);
    std::memcpy(reals.data(), &bytes.at(header + k * stride), floats * sizeof(float));
    return reals;
  };
  for (std::size_t k = 0; k < 3; k++)
    EXPECT_THAT(spinor(after, k), testing::Pointwise(testing::FloatNear(1e-7F), spinor(before, k)));
}

// The program has no reader for these, so it must still write the same.
TEST_F(Files, OfTheFirstReleaseHoldTodaysPropagator) {
  take_from_release("links.ildg");
  take_from_release("propagator.lime");
  run(release_pion + "--tol 1e-12 --save today").require_success();
  const std::vector<Record> before = records_of(read("propagator.lime"));
  const std::vector<Record> today = records_of(read("today"));
  ASSERT_EQ(before.size(), 2 + 13 * 4);
  ASSERT_EQ(today.size(), before.size());
  for (std::size_t i = 0; i < before.size(); i++) {
    ASSERT_EQ(today[i].type, before[i].type);
    if (before[i].type == "scidac-binary-data") {
      const auto found = today[i].numbers();
      const auto expected = before[i].numbers();
      ASSERT_EQ(found.size(), expected.size());
      for (std::size_t n = 0; n < found.size(); n++) ASSERT_LT(std::abs(found[n] - expected[n]), 1e-10) << i;
    } else if (before[i].type == "scidac-file-xml") { // it has the command line
      EXPECT_EQ(today[i].element("type"), before[i].element("type"));
    } else if (before[i].type != "scidac-checksum") {
      EXPECT_EQ(today[i].payload, before[i].payload);
    }
  }
}

} // namespace
} // namespace quiver::test
