// Multigrid as its users see it: set up, keep up with the links, and solve. All calls are collective.
#pragma once

#include "dirac/coarsenable.hpp"
#include "multigrid/settings.hpp"
#include "solvers/dirac_solve.hpp"

#include <memory>

namespace quiver::mg {

class Hierarchy;

// A cycle that needs more than this is slower than no multigrid.
inline constexpr int most_iterations = 300;

enum class Update {
  thin,           // nothing is computed: the cycle smooths with the new operator and corrects with the old one
  operators,      // the coarse operators follow, and the low modes of the coarsest
  operators_only, // those modes stay
  vectors,        // the near-null vectors do too
};

class Multigrid {
public:
  // Chooses what is automatic, and prints the settings. The vectors come from the file, if one is named and
  // they suit the operator. Unless it is `timed`, no trials are made.
  Multigrid(const Coarsenable& action, const Settings& asked, const std::string& vector_file = "", bool timed = true);
  Multigrid(const Multigrid&) = delete;
  Multigrid& operator=(const Multigrid&) = delete;
  ~Multigrid();

  // Call it when the links or the mass have changed. A change of the twist alone needs no update.
  void update(const Coarsenable& action, Update how);

  // As solve_dirac, by GCR with the cycle as its preconditioner, which needs the direct route and no square. If that
  // fails, BiCGStab goes on from there. The vectors are refreshed first if, since updates made them stale, solves have
  // lost more operator applications than a refresh takes.
  SolveReport solve(const Coarsenable& action, Field& x, const Field& b, const Problem& problem,
                    const SolverSettings& settings, Guess guess = Guess::zero);

  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] Hierarchy& hierarchy() { return *hierarchy_; }
  // The device memory that the hierarchy holds on this rank, without the pool's rounding. Solves add to it: work
  // vectors of coarse levels, and the coarse operators of each sign of a twist. Not collective.
  [[nodiscard]] std::size_t bytes() const;
  // Of the last solve, on each coarse level that has a Krylov solver, summed over the sources.
  [[nodiscard]] std::vector<std::int64_t> coarse_iterations() const;
  // How often the vectors have been refreshed.
  [[nodiscard]] int refreshes() const { return refreshes_; }

  void verify(const Coarsenable& action) const;
  void save_vectors(const std::string& path) const;
  void save_settings(const std::string& path) const;

private:
  void follow_twist(const Coarsenable& action);
  void account(const SolveReport& report);

  std::unique_ptr<Hierarchy> hierarchy_;
  std::optional<double> coarsest_twist_; // the least that it may be, if its mu_factor is automatic
  bool stale_ = false;
  double fresh_rate_ = 0; // iterations for each digit with fresh vectors; 0 until a solve has shown it
  double lost_iterations_ = 0;
  int refreshes_ = 0;
};

} // namespace quiver::mg
