// Runs the quiver program as a user would. The environment chooses how:
//
//   QUIVER_PROGRAM   its path; by default it lies next to this test program
//   QUIVER_LAUNCHER  words to put just before it, such as a memory checker
//   QUIVER_MPIRUN    words to put before the number of ranks; by default "mpirun -n"
//   QUIVER_RANKS     the ranks for the Reference tests; by default 1
#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <set>
#include <string>
#include <vector>

namespace quiver::test {

using Words = std::vector<std::string>;

// Splits at blanks.
Words words(const std::string& text);
Words operator+(Words a, const Words& b);

std::string variable(const char* name, const std::string& fallback);

struct Outcome {
  int status; // negative if a signal ended it
  std::string out;
  std::string err;

  // These throw, quoting standard error, if the status is not 0.
  void require_success() const;
  [[nodiscard]] nlohmann::json json() const;
};

// Each test runs the program in an empty folder of its own, with tuning off unless QUDA_ENABLE_TUNING is set.
class Program : public testing::Test {
protected:
  Program();
  ~Program() override;

  // `prefix` goes in front of everything, as in {"env", "NAME=value"}.
  [[nodiscard]] Outcome run(const Words& arguments, int ranks = 1, const Words& prefix = {}) const;
  [[nodiscard]] Outcome run(const std::string& arguments, int ranks = 1, const Words& prefix = {}) const {
    return run(words(arguments), ranks, prefix);
  }

  // A thermalised configuration of 4x2x6x8 sites.
  void generate(const std::string& name, const std::string& options = "", int ranks = 1) const;

  [[nodiscard]] std::string read(const std::string& name) const;
  void write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::set<std::string> files() const;

private:
  std::string folder_; // holds the output streams, and the folder that the program runs in
};

} // namespace quiver::test
