// Adaptive aggregation multigrid (Babich et al., PRL 105, 201602; Frommer et al., SIAM J. Sci. Comput. 36, A1581).
//
// A hierarchy owns its vectors and coarse operators, and borrows the fine operator only during a call, so it outlives
// the links. All calls are collective.
#pragma once

#include "multigrid/replica.hpp"
#include "multigrid/smoother.hpp"

#include <deque>

namespace quiver::mg {

// The parity on which vectors are improved, and coarse levels are solved.
inline constexpr Parity kept = Parity::even;

// A round of relaxation is one restart of CA-GCR, whose vectors then make one tile of inner products.
inline constexpr int relaxation_steps = 7;
// Changed links leave the vectors rough, which this many rounds of relaxation mend.
inline constexpr int refresh_rounds = 2;

// From level l to level l + 1.
struct Stage {
  Stage(Context& context, const Finer& finer, const StageSettings& settings)
      : transfer(context, finer, settings.block, settings.vectors), below(transfer.grid()) {}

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
  Hierarchy(const Lattice& lattice, SiteShape site, const Settings& settings);

  // Finds vectors from noise.
  void generate(const Coarsenable& action);
  // Improves the vectors, after the links have changed.
  void refresh(const Coarsenable& action);
  // Keeps the vectors and the transfers, and computes the coarse operators again.
  void update(const Coarsenable& action, bool keep_low_modes);
  // Whether the first stage's vectors are near-null ones of this operator. It changes nothing.
  [[nodiscard]] bool vectors_suit(const Coarsenable& action) const;
  // From the vectors that the first stages hold. Those of later ones are derived from them.
  void build(const Coarsenable& action);
  // Takes other smoothers and coarse solvers. Blocks and vectors must be the same.
  void set_cycle(const Coarsenable& action, const Settings& settings);
  void set_coarsest_mu_factor(double factor) { settings_.stages.back().mu_factor = factor; }

  // An approximate inverse of the symmetric even-odd operator, on vectors in the settings' format.
  [[nodiscard]] Field cycle(const Coarsenable& action, const Field& r, Parity parity);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] SiteShape site() const { return site_; }
  [[nodiscard]] std::size_t bytes() const;
  // The most that a cycle takes for each source.
  [[nodiscard]] double bytes_per_source() const;
  [[nodiscard]] bool has_replica() const { return replica_.has_value(); }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] std::deque<Stage>& stages() { return stages_; }
  [[nodiscard]] const std::deque<Stage>& stages() const { return stages_; }
  // Throws if the operator is for another lattice, or for other vectors.
  [[nodiscard]] FineLevel fine(const Coarsenable& action) const;
  // Coarse ones have no twist.
  [[nodiscard]] const Level& level(const FineLevel& top, std::size_t l) const;

private:
  void compute_levels(const FineLevel& top, std::size_t first = 0);
  void compute_below(const FineLevel& top, std::size_t l);
  void deflate_coarsest(int count);
  void follow_vectors(const FineLevel& top, std::size_t l);
  [[nodiscard]] int passes() const;
  void bootstrap(const FineLevel& top, std::size_t l);
  void bootstrap_coarse_levels(const FineLevel& top);
  void finish(const FineLevel& top);
  void train_smoothers(const FineLevel& top, int iterations);
  // `twist` is that of the lattice.
  [[nodiscard]] Field cycle(const Level& on, std::size_t l, double twist, const Field& r, Parity parity);
  [[nodiscard]] Field solve_below(std::size_t l, double twist, const Field& b);
  [[nodiscard]] Field solve_with(const CoarseOperators& operators, std::size_t l, double twist, const Field& b);

  Lattice lattice_;
  SiteShape site_;
  Settings settings_;
  std::deque<Stage> stages_;
  std::optional<Replica> replica_; // of the coarsest level, on which that is solved and deflated
};

} // namespace quiver::mg
