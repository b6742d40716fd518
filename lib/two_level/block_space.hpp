// Multigrid on the even-odd normal matrix (Boyle, arXiv:2409.03904). A few smooth vectors, cut into blocks and into
// chiralities, span all the low modes (Luescher, JHEP 07, 081, 2007), so the cost for each site does not grow with the
// volume. A block spans the whole fifth dimension. The coarse system gets one cycle with its own low modes.
#pragma once

#include "two_level/mode_space.hpp"
#include "two_level/wide_operator.hpp"

namespace quiver::two_level {

struct BlockPlan {
  Extents block;
  int hops; // of the matrix
  Parity parity;
};

class BlockSpace final : public CoarseSpace {
public:
  // `top` bounds the matrix's spectrum.
  BlockSpace(const LinearOperator& matrix, Field smooth, const BlockPlan& plan, double top);

  void correct(Field& z, const Field& r) const override;
  void shift(double change) override;
  void recompute(const LinearOperator& matrix, double top) override;

  [[nodiscard]] Interval covered() const override { return {modes_->covered().lower, edge_}; }
  [[nodiscard]] double slowness() const override { return 4; }
  [[nodiscard]] Field lowest() const override { return prolonged(modes_->lowest(), like_.format()); }
  [[nodiscard]] Field vectors() const override;
  [[nodiscard]] std::size_t bytes() const override;
  [[nodiscard]] std::string description() const override;
  // Of the coarse matrix against P^dagger A P, on noise.
  [[nodiscard]] double galerkin_error(const LinearOperator& matrix) const;

private:
  class Galerkin;

  [[nodiscard]] Field restricted(const Field& fine) const;
  [[nodiscard]] Field prolonged(const Field& coarse, Format format) const;
  void fill_with_coarse_noise(Field& coarse, std::uint64_t seed) const;

  Field like_;
  BlockPlan plan_;
  mg::Finer finer_;
  mg::CoarseGrid grid_;
  mg::Aggregates aggregates_;
  std::vector<mg::BlockMatrices> columns_; // one
  WideOperator coarse_;
  std::unique_ptr<ModeSpace> modes_;
  Cycle coarse_cycle_{};
  double edge_ = 0;
};

} // namespace quiver::two_level
