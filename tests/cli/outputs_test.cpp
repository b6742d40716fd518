// C36: what becomes of a command's files when its streams, the disk or the job fail.
#include "cli/program.hpp"

namespace quiver::test {
namespace {

using testing::HasSubstr;

class Outputs : public Program {
protected:
  Outputs() {
    run("generate --dim 4 4 4 8 --beta 6 --sweeps 1 --out a").require_success();
    for (const std::string& name : words("p s v")) write(name, "old");
    before_ = snapshot();
  }

  void expect_nothing_changed() const { EXPECT_TRUE(snapshot() == before_) << testing::PrintToString(files()); }

  void fails_harmlessly(const std::string& arguments, const Words& prefix, const std::string& message) const {
    SCOPED_TRACE(arguments);
    const Outcome outcome = run(arguments, 1, prefix);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
    expect_nothing_changed();
  }

private:
  [[nodiscard]] std::map<std::string, std::string> snapshot() const {
    std::map<std::string, std::string> contents;
    for (const std::string& name : files()) contents[name] = read(name);
    return contents;
  }

  std::map<std::string, std::string> before_;
};

Words shell(const std::string& script) { return {"sh", "-c", script, "sh"}; }

const std::string quick_pion = "pion a --action wilson --kappa 0.05 --tol 1e-4 ";
const std::string saved_modes = "eigen a --action laplace --tol 1e-2 --save v --count ";

TEST_F(Outputs, StayAsTheyWereIfStandardOutputFails) {
  for (const std::string& command :
       Words{"generate --dim 2 2 2 2 --beta 6 --sweeps 1 --out a", "convert a a --format nersc", saved_modes + "1",
             quick_pion + "--solver mg --save p --mg-save-settings s --mg-save-vectors v"})
    for (const std::string redirection : {">&-", ">/dev/full"})
      fails_harmlessly(command, shell("exec \"$@\" " + redirection), "standard output");
}

TEST_F(Outputs, TakeNoTextFromAClosedStandardError) {
  const std::string command = quick_pion + "--verbose --save p";
  run(command).require_success();
  const std::string expected = read("p");
  for (const std::string redirection : {"2>&-", "<&- 2>&-"}) {
    EXPECT_EQ(run(command, 1, shell("exec \"$@\" " + redirection)).status, 0);
    EXPECT_TRUE(read("p") == expected) << redirection;
  }
}

// The propagator fits, and the vectors do not. Nothing is printed, so no work was done.
TEST_F(Outputs, AreAllClaimedBeforeTheWork) {
  const Words limit{"prlimit", "--fsize=1500000"};
  write("settings", R"({"format": "quiver-multigrid-settings", "version": 2, "stages": [{"vectors": 40}]})");
  const Outcome outcome = run(quick_pion + "--solver mg --mg-settings settings --save p --mg-save-vectors v", 1, limit);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write 'v'"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(read("p") == "old");
  EXPECT_EQ(files(), (std::set<std::string>{"a", "p", "s", "settings", "v"}));
}

TEST_F(Outputs, OfEigenAreClaimedBeforeTheWork) {
  fails_harmlessly(saved_modes + "8", {"prlimit", "--fsize=100000"}, "cannot write 'v'");
}

TEST_F(Outputs, AreAllWrittenOnFourRanks) {
  run(quick_pion + "--solver mg --mg-save-settings s --mg-save-vectors v --save p", 4).require_success();
  EXPECT_EQ(files(), (std::set<std::string>{"a", "p", "s", "v"}));
  EXPECT_GT(read("p").size(), 512U * 12 * 192);
  run(quick_pion + "--solver mg --mg-settings s --mg-vectors v").require_success();
}

// On several ranks the new file has a temporary name from the start.
TEST_F(Outputs, LeaveNothingBehindWhenTheJobIsCancelled) {
  const std::string cancel = R"sh("$@" & job=$!
    for try in $(seq 300); do set -- quiver-*.partial; [ -e "$1" ] && break; sleep 0.1; done
    [ -e "$1" ] || { kill $job; exit 9; }
    sleep 0.5; kill $job; wait $job
    for try in 1 2 3 4 5 6 7 8 9 10; do [ -e "$1" ] && sleep 0.5; done; exit 0)sh";
  EXPECT_EQ(run("generate --dim 4 4 4 8 --beta 6 --sweeps 100000 --out a", 2, shell(cancel)).status, 0);
  expect_nothing_changed();
}

} // namespace
} // namespace quiver::test
