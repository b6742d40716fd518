#include "cli/program.hpp"

namespace quiver::test {
namespace {

using testing::HasSubstr;

class BadInput : public Program {
protected:
  BadInput() { generate("a"); }

  // One message with all these parts, a failure status, and no file made or changed.
  void refused(const std::string& arguments, const Words& parts, int ranks = 1, const Words& prefix = {}) const {
    SCOPED_TRACE("quiver " + arguments);
    const auto before = snapshot();
    const Outcome outcome = run(arguments, ranks, prefix);
    EXPECT_GT(outcome.status, 0);
    const std::size_t start = outcome.err.find("quiver: ");
    ASSERT_NE(start, std::string::npos) << outcome.err;
    EXPECT_EQ(outcome.err.rfind("quiver: "), start) << outcome.err;
    const std::string message = outcome.err.substr(start, outcome.err.find('\n', start) - start);
    for (const std::string& part : parts) EXPECT_THAT(message, HasSubstr(part));
    EXPECT_TRUE(snapshot() == before);
  }

  // The message is all that it prints to standard error.
  void refused_in_one_line(const std::string& arguments, const Words& parts) const {
    refused(arguments, parts);
    const std::string printed = run(arguments).err;
    EXPECT_EQ(std::ranges::count(printed, '\n'), 1) << printed;
  }

private:
  [[nodiscard]] std::map<std::string, std::string> snapshot() const {
    std::map<std::string, std::string> contents;
    for (const std::string& name : files()) contents[name] = read(name);
    return contents;
  }
};

const std::string wilson = "pion a --action wilson --kappa 0.12 ";
// It would run for days.
const std::string endless = "generate --dim 4 4 4 4 --beta 6 --sweeps 2000000000 ";

TEST_F(BadInput, Commands) {
  refused("", {"no command", "info, generate, hmc, convert"});
  refused("poin a", {"poin", "pion"});
  refused("info", {"FILE", "quiver info --help"});
  refused("info a b", {"'b'"});
  refused("pion a --acton wilson", {"--acton"});
  refused("convert a b", {"--format"});
  refused("convert a b --format hdf5", {"hdf5", "ildg, nersc, milc"});
  refused("convert a b --format milc --bits 64", {"64", "MILC"});
  refused("info a --use links=fast", {"fast", "direct, readonly, texture, stream"});
}

TEST_F(BadInput, Numbers) {
  for (const std::string& value : words("nan inf -0.1 0 1e999 0.1x 0,12 --json")) {
    refused("pion a --action wilson --kappa " + value, {"--kappa", "'" + value + "'"});
    refused("pion a --action hisq --mass " + value, {"--mass", "'" + value + "'"});
    refused(wilson + "--tol " + value, {"--tol", "'" + value + "'"});
  }
  refused("pion a --action clover --kappa 0.1 --csw -1", {"--csw", "-1"});
  refused("pion a --action twisted-mass --kappa 0.1 --mu nan", {"--mu", "'nan'"});
  refused("pion a --action mobius --m5 -1.8", {"--m5", "'-1.8'", "above 0"});
  for (const std::string ls : {"1", "4.5", "65"})
    refused("pion a --action mobius --ls " + ls, {"--ls", "'" + ls + "'", "2 to 64"});
  refused("pion a --action wilson --kappa", {"--kappa"});
  refused(wilson + "--kappa 0.13", {"--kappa"});
  refused(wilson + "--tol 1", {"--tol", "below 1"});
  refused(wilson + "--max-iter 0", {"--max-iter", "'0'"});
  refused(wilson + "--save --json", {"--save", "file name"});
  refused(endless + "--out b --seed -1", {"--seed", "-1"});
  refused("generate --dim 4 4 4 4 --beta nan --sweeps 1 --out b", {"--beta", "nan"});
  refused("generate --dim 4 4 4 4 --beta 6 --sweeps 1.5 --out b", {"--sweeps", "1.5"});
  refused("generate --dim 4 4 4 4 --sweeps 1 --out b", {"--beta"});
}

TEST_F(BadInput, OptionsOfAnotherAction) {
  refused("pion a --kappa 0.12", {"--action"});
  refused("pion a --action overlap", {"overlap", "wilson, clover, staggered, hisq"});
  refused("pion a --action clover --kappa 0.12", {"clover needs --csw"});
  refused("pion a --action staggered", {"staggered needs --mass"});
  refused(wilson + "--csw 1", {"--csw does not apply", "clover"});
  refused(wilson + "--mass 0.1", {"--mass does not apply"});
  refused(wilson + "--solver lu", {"lu", "cg, bicgstab"});
  refused("pion a --action twisted-mass --kappa 0.12 --csw 1", {"twisted-mass needs --mu"});
  refused("pion a --action clover --kappa 0.12 --csw 1 --mu 0.1", {"--mu does not apply", "twisted-mass"});
  refused("pion a --action mobius --mass 0.1 --m5 1.8 --ls 4 --b5 1", {"mobius needs --c5"});
  refused("pion a --action laplace", {"laplace", "quiver eigen"});
  refused("pion a --action hisq --kappa 0.12", {"--kappa does not apply", "--mass"});
  refused("pion a --action hisq --mass 0.1 --save s", {"--save does not apply"});
}

TEST_F(BadInput, Multigrid) {
  const std::string multigrid = wilson + "--solver mg ";
  refused("pion a --action hisq --mass 0.1 --solver mg --mg-save-settings s", {"--mg-save-settings"});
  for (const std::string& option : words("--mg-settings --mg-save-settings --mg-vectors --mg-save-vectors")) {
    refused(wilson + "--solver bicgstab " + option + " s", {option, "--solver mg", "bicgstab"});
    refused(multigrid + option + " nowhere/s", {"nowhere"});
    refused(multigrid + option + " a", {"'a'"});
  }
  refused(multigrid + "--mg-save-settings s --mg-save-vectors ./s", {"would replace the vector file"});
  refused(multigrid + "--mg-vectors s --save s", {"--save 's'", "would replace the vector file"});
  refused(multigrid + "--max-iter 1 --mg-save-settings s --mg-save-vectors v", {"12 of 12"});
  write("s", R"({"format": "quiver-multigrid-settings", "version": 1, "stages": [{"block": [2, 2, 4, 2]}]})");
  refused(multigrid + "--mg-settings s", {"level 0", "z extent 6", "1, 2, 3, 6"}, 2);

  run(multigrid + "--tol 0.1 --mg-save-vectors v").require_success();
  write("cut", read("v").substr(0, 5000));
  refused(multigrid + "--mg-vectors cut", {"'cut'", "5000 bytes"});
  run("generate --dim 4 4 4 4 --beta 6 --sweeps 1 --out b").require_success();
  refused("pion b --action wilson --kappa 0.12 --solver mg --mg-vectors v", {"'v'", "4x2x6x8", "4x4x4x4"});
}

TEST_F(BadInput, DeflationAndGuesses) {
  refused(wilson + "--deflate -1", {"--deflate", "'-1'"});
  refused(wilson + "--deflate 4 --solver bicgstab", {"--deflate is 4", "--solver bicgstab", "cg"});
  refused(wilson + "--deflate 4 --solver mg", {"--deflate is 4", "--solver mg"});
  refused(wilson + "--deflate 5000 --save-modes m", {"5000", "2304 dimensions"});
  refused(wilson + "--save-modes m", {"--save-modes needs --deflate"});
  refused(wilson + "--deflate 4 --save-modes a", {"would replace the gauge file"});
  refused(wilson + "--guess missing", {"missing"});
  refused(wilson + "--guess a", {"'a'"});
  run(wilson + "--tol 0.1 --save s").require_success();
  refused("pion a --action staggered --mass 0.1 --guess s", {"--guess 's' holds", "12 vectors", "3 vectors"});
  refused(wilson + "--deflate 13 --modes s", {"--modes 's' holds", "12 vectors", "13 vectors"});
  refused("pion a --action mobius --mass 0.1 --m5 1.8 --ls 4 --b5 1 --c5 0 --guess s", {"--guess", "fifth dimension"});
}

TEST_F(BadInput, Extents) {
  const std::string generate = "generate --beta 6 --sweeps 1 --out b --dim ";
  refused(generate + "4 4 5 4", {"z extent 5"});
  refused(generate + "4 -4 4 4", {"y extent", "-4"});
  refused(generate + "4 4 4", {"--dim"});
  refused(generate + "1024 1024 1024 1024", {"1024x1024x1024x1024", "limit"});
  refused(generate + "256 256 128 128", {"256x256x128x128", "too large for memory", "GB"});
  refused("info a --dim 4 4 4 4", {"4x2x6x8", "4x4x4x4"});
}

TEST_F(BadInput, Grids) {
  refused("info a --grid 1 1 1 2", {"needs 2 ranks", "has 1"});
  refused("info a --grid 1 1 1 0", {"--grid", "t extent"});
  refused("info a --grid 1 1 1 2", {"needs 2 ranks", "has 3"}, 3);
  refused("info a --grid 1 1 2 1", {"local z extent 3", "1x1x1x2"}, 2);
  refused("pion a --action hisq --mass 0.1 --grid 2 1 1 1", {"local x extent is 2"}, 2);
}

TEST_F(BadInput, DamagedFiles) {
  refused("info missing", {"missing", "No such file"});
  refused("info .", {"folder"});
  write("b", "");
  refused("info b", {"empty"});
  std::string bytes = read("a");
  write("b", bytes.substr(0, bytes.size() / 2));
  refused("convert b a --format nersc", {"truncated"});
  bytes[bytes.size() / 2] ^= 1;
  write("b", bytes);
  refused("pion b --action wilson --kappa 0.12 --save s", {"checksum"});
  refused("convert b a --format ildg", {"checksum"}, 2);

  generate("b", "--format nersc");
  bytes = read("b");
  write("b", bytes.replace(bytes.find("PLAQUETTE = 0.") + 14, 1, "1"));
  refused("info b", {"header's plaquette is 0.1"});
}

TEST_F(BadInput, OutputsAreTriedBeforeTheWork) {
  refused(endless + "--out nowhere/b", {"nowhere", "does not exist"});
  refused(endless + "--out .", {"folder"});
  refused(wilson + "--save nowhere/s", {"nowhere", "does not exist"});
  refused(wilson + "--save ./a", {"would replace the gauge file"});
  refused("generate --dim 16 16 16 16 --beta 6 --sweeps 2000000000 --out a", {"limit on file size"}, 1,
          {"prlimit", "--fsize=30000000"});
  refused("info a", {"standard output"}, 1, {"sh", "-c", "exec \"$@\" >/dev/full", "sh"});
}

TEST_F(BadInput, SolvesThatDoNotConverge) {
  write("s", "an older propagator");
  refused(wilson + "--max-iter 3 --save s", {"12 of 12", "iteration limit", "3 iterations", "not saved"});
  refused(wilson + "--max-iter 3 --save s", {"12 of 12"}, 2);
  refused("pion a --action staggered --mass 0.5 --tol 1e-30", {"3 of 3", "stalled", "1e-30"});

  const Outcome outcome = run(wilson + "--max-iter 3 --json");
  const auto result = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(result.at("converged"), false);
  EXPECT_GT(result.at("true_residual").at(0), 1e-12);
}

TEST_F(BadInput, C42MessagesUseTheUsersNamesAndValues) {
  refused_in_one_line(wilson + "--max-iter 3", {"--max-iter above 3", "--tol 1e-12"});
  refused_in_one_line(wilson + "--max-iter 1 --solver mg", {"--max-iter above 1", "--tol 1e-12"});
  refused_in_one_line("pion a --action wilson --kappa 1e308", {"--kappa", "'1e308'"});
  const std::string mobius = "pion a --action mobius --mass 0.1 --ls 12 --b5 1 --c5 0 ";
  refused_in_one_line(mobius + "--m5 5", {"--m5 5,", "--b5 1"});
  refused_in_one_line(mobius + "--m5 4.9", {"--m5 4.9,", "--ls 12"});
  const std::string eigen = "eigen a --action wilson --kappa 0.12 --count ";
  refused_in_one_line(eigen + "2 --tol 1e-30", {"--tol 1e-30", "0 of 2"});
  refused_in_one_line(eigen + "2000000000 --save s", {"--count is 2000000000", "4608 dimensions"});
  for (const auto& [setting, advice] : {std::pair{R"("vectors": 8.5)", "vectors is 8.5, but takes a whole number"},
                                        {R"("block": 4)", "four whole numbers"},
                                        {R"("krylov": 1)", "true or false"},
                                        {"vectors", "'s': parse error at line 1"}}) {
    write("s", std::string(R"({"format": "quiver-multigrid-settings", "version": 2, "stages": [{)") + setting + "}]}");
    refused_in_one_line(wilson + "--solver mg --mg-settings s", {advice});
  }
}

TEST_F(BadInput, C33TooFewIterationsForTheFarTimeSlices) {
  run("generate --dim 2 2 2 48 --beta 6 --sweeps 1 --out long").require_success();
  refused("pion long --action wilson --kappa 0.01 --max-iter 10 --save s", {"time slices", "--max-iter above 10"});
}

} // namespace
} // namespace quiver::test
