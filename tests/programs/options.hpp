// The command line that all test programs share. Lattice sizes are those of one rank.
#pragma once

#include "programs/multigrid.hpp"
#include "programs/spellings.hpp"

#include <array>
#include <optional>
#include <set>

namespace quiver::programs {

// What tells one program from another.
struct Program {
  std::string description;
  bool staggered = false;
  // For --compute-fat-long. A pointer, so that only the staggered programs need the function.
  decltype(&computeKSLinkQuda) smear_links = nullptr;
  bool finds_eigenpairs = false;
};

// One configuration of the library. The precisions are those in `invert`; stages left unset follow earlier ones.
struct Parameters {
  QudaGaugeParam gauge = newQudaGaugeParam();
  QudaInvertParam invert = newQudaInvertParam();
};

struct Options {
  Program program;
  Parameters parameters;
  MultigridOptions multigrid;
  QudaEigParam eigen = newQudaEigParam();

  std::array<int, 4> dim{24, 24, 24, 24};
  std::array<int, 4> grid{1, 1, 1, 1};
  bool x_rank_fastest = false;
  int partition = 0;
  int device = -1;
  std::string use;

  std::string load_gauge, save_gauge;
  bool unit_gauge = false;
  bool compute_fat_long = false;
  double epsilon_naik = 0;

  std::string test; // each program reads it in its own way
  bool verify = true;
  bool enable_testing = false;
  int niter = 100;
  int nsrc = 1, nsrc_tile = 1;
  int msrc = 1, msrc_tile = 1;
  int batch = 1;
  std::vector<double> multishift_shifts, multishift_masses, multishift_tols, multishift_tols_hq;

  std::set<std::string> on_command_line; // such as "--prec"
  std::vector<std::string> ignored;      // hints, those of eigCG and Moebius variants, and those without effect

  [[nodiscard]] bool given(const std::string& name) const { return on_command_line.contains(name); }

  // One axis of a test matrix: the user's value if the option was given, else all of them.
  template <class Value>
  [[nodiscard]] std::vector<Value> axis(const std::string& name, Value chosen, std::vector<Value> all) const {
    return given(name) ? std::vector{chosen} : all;
  }
  [[nodiscard]] std::vector<QudaDslashType> action_axis() const;
};

// Throws on a bad command line. For --help it prints the options and gives nothing.
std::optional<Options> parse_options(int argc, char** argv, const Program& program);

} // namespace quiver::programs
