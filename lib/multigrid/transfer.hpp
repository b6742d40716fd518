// The prolongator P between a level and the next. Its columns are near-null vectors, cut into blocks of sites and into
// chiralities, and made orthonormal within each piece. So P^dagger P = 1, and P commutes with gamma_5.
#pragma once

#include "multigrid/aggregates.hpp"

namespace quiver::mg {

// The right-hand sides that share one pass over the matrices. Work on more goes in parts, to bound its memory.
inline constexpr int usual_batch = 12;

class Transfer {
public:
  // P is zero until `compute` is called.
  Transfer(Context& context, const Finer& finer, const Extents& block, int vectors);

  // From whole vectors of the finer level.
  void compute(const Field& vectors);

  [[nodiscard]] const Extents& block() const { return block_; }
  [[nodiscard]] const CoarseGrid& grid() const { return grid_; }
  [[nodiscard]] std::size_t bytes() const;

  // Coarse vectors are whole. So are the finer ones, unless a parity is given; the other one is then zero.
  [[nodiscard]] Field restricted(const Field& finer, std::optional<Parity> parity = {}) const;
  void prolong(Field& finer, const Field& coarse, std::optional<Parity> parity = {}) const;

private:
  // Calls work(parity, finer half, coarse, matrices) for parts of the batch.
  template <class Work>
  void in_parts(const Field& finer, const Field& coarse, std::optional<Parity> parity, Work work) const;

  Sites sites_;
  Extents block_;
  CoarseGrid grid_;
  Aggregates aggregates_;
  std::vector<BlockMatrices> columns_; // for each parity of the finer level
};

} // namespace quiver::mg
