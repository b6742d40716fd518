// The Galerkin operator P^dagger M P of the level above. X, its inverse and G are stored in 16 bits, and vectors in
// single precision.
#pragma once

#include "multigrid/level.hpp"
#include "multigrid/transfer.hpp"
#include "runtime/recording.hpp"

namespace quiver::mg {

class CoarseLevel final : public Level {
public:
  // The matrices are zero until `compute` is called.
  explicit CoarseLevel(const CoarseGrid& grid);
  CoarseLevel(const CoarseLevel&) = delete;
  CoarseLevel& operator=(const CoarseLevel&) = delete;

  // Of the level above without its twist.
  void compute(const Level& above, const Transfer& transfer);
  // Another level on the same grid, with i twist gamma_5 added to X.
  void compute_twisted(const CoarseLevel& other, double twist);
  // The other's matrices, on other sites. `move` takes whole vectors from its grid to this one.
  void compute_moved(const CoarseLevel& other, const std::function<Field(const Field&)>& move);
  // G becomes the exact adjoint of the other's, and X stays as it is.
  void compute_adjoint_hops(const CoarseLevel& other);

  [[nodiscard]] const CoarseGrid& grid() const { return grid_; }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] const Sites& sites() const override { return grid_.sites(); }
  [[nodiscard]] Field new_whole(int count) const override { return grid_.new_whole(count); }
  void hop(Field& out, const Field& in, Parity to, const Combination& with = {}) const override;
  void site_term(Field& out, const Field& in, Parity parity, CloverPart which) const override;
  void apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const override;
  // Without halos the hops are replayed as a graph.
  [[nodiscard]] std::vector<Field> powers(const Field& v, Parity parity, int steps) const override;

  // X^-1 on whole vectors.
  [[nodiscard]] Field divided(const Field& whole) const { return times(inverse_, whole); }

private:
  [[nodiscard]] MatrixView of_parity(const BlockMatrices& matrices, Parity parity) const;
  [[nodiscard]] Field times(const BlockMatrices& site_matrices, const Field& whole) const;
  void set_site_term(const Field& columns);
  void complete_hops(int mu);
  // For each site, the adjoint of the other's matrix that leads back from the neighbour along a leg. This level's own
  // matrices of that leg are overwritten.
  [[nodiscard]] Field adjoints_of_way_back(const CoarseLevel& other, int leg);
  void hop_along(const Buffer& neighbours, Field& out, const Field& in, Parity to, const Combination& with = {}) const;
  void exchange_halos(Product& product, const Field& in, Parity from) const;

  CoarseGrid grid_;
  BlockMatrices term_;
  BlockMatrices inverse_;
  BlockMatrices hops_;
  std::array<Buffer, 2> neighbours_;
  std::array<Buffer, 2> faces_;
  std::unique_ptr<HaloExchange> exchange_; // null without halos
  mutable Field graph_vectors_;
  mutable Recordings<std::tuple<int, Parity, int>> graphs_; // by batch size, parity and steps
};

} // namespace quiver::mg
