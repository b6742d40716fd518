// Adaptive aggregation multigrid (Babich et al., PRL 105, 201602; Frommer et al., SIAM J. Sci. Comput. 36, A1581).
//
// A hierarchy owns its vectors and coarse operators, and borrows the fine operator only during a call, so it outlives
// the links. All calls are collective.
#pragma once

#include "multigrid/coarse_operators.hpp"

#include <deque>

namespace quiver::mg {

// The parity on which vectors are improved, and coarse levels are solved.
inline constexpr Parity kept = Parity::even;

// Changed links leave the vectors rough, which this many rounds of relaxation mend.
inline constexpr int refresh_rounds = 2;

// From level l to level l + 1.
struct Stage {
  Stage(Context& context, const Sites& sites, const CoarseGrid* above, const StageSettings& settings)
      : transfer(context, sites, above, settings.block, settings.vectors), below(transfer.grid()) {}

  std::optional<Field> vectors; // whole ones of level l
  Transfer transfer;
  CoarseOperators below;
  Smoother pre{Smoothing::ca_gcr, 0, 1};
  Smoother post{Smoothing::ca_gcr, 0, 1};
  std::int64_t iterations_below = 0; // of the solver on level l + 1, summed over sources
};

class Hierarchy {
public:
  // The settings are complete. It allocates, and is ready after `generate`, or `build` with vectors from elsewhere.
  Hierarchy(const Lattice& lattice, const Settings& settings);

  // Finds vectors from noise.
  void generate(const Wilson& action);
  // Improves the vectors, after the links have changed.
  void refresh(const Wilson& action);
  // Keeps the vectors and the transfers, and computes the coarse operators again.
  void update(const Wilson& action, bool keep_low_modes);
  // Whether the first stage's vectors are near-null ones of this operator. It changes nothing.
  [[nodiscard]] bool vectors_suit(const Wilson& action) const;
  // From the vectors that the first stages hold. Those of later ones are derived from them.
  void build(const Wilson& action);
  // Takes other smoothers and coarse solvers. Blocks and vectors must be the same.
  void set_cycle(const Wilson& action, const Settings& settings);
  void set_coarsest_mu_factor(double factor) { settings_.stages.back().mu_factor = factor; }

  // An approximate inverse of the symmetric even-odd operator, on vectors in the settings' format.
  [[nodiscard]] Field cycle(const Wilson& action, const Field& r, Parity parity);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] std::deque<Stage>& stages() { return stages_; }
  [[nodiscard]] const std::deque<Stage>& stages() const { return stages_; }
  [[nodiscard]] FineLevel fine(const Wilson& action) const;
  // Coarse ones have no twist.
  [[nodiscard]] const Level& level(const FineLevel& top, std::size_t l) const;

private:
  void compute_levels(const FineLevel& top, std::size_t first = 0);
  void follow_vectors(const FineLevel& top, std::size_t l);
  [[nodiscard]] int passes() const;
  void bootstrap(const FineLevel& top, std::size_t l);
  void bootstrap_coarse_levels(const FineLevel& top);
  void finish(const FineLevel& top);
  void train_smoothers(const FineLevel& top);
  // `twist` is that of the lattice.
  [[nodiscard]] Field cycle(const Level& on, std::size_t l, double twist, const Field& r, Parity parity);
  [[nodiscard]] Field solve_below(std::size_t l, double twist, const Field& b);

  Lattice lattice_;
  Settings settings_;
  std::deque<Stage> stages_;
};

} // namespace quiver::mg
