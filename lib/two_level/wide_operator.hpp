// P^dagger A P for an even-odd normal matrix, which joins each block to those that touch it, corners included: up to 81
// dense matrices a block, in 16 bits. A batch reads them once, on tensor cores. It takes the whole vectors of its grid.
#pragma once

#include "dirac/linear_operator.hpp"
#include "multigrid/aggregates.hpp"

#include <map>

namespace quiver::two_level {

class WideOperator final : public LinearOperator {
public:
  // A has so many hops, and none of its paths crosses a whole block. The matrices are zero until `compute` is called.
  WideOperator(const mg::CoarseGrid& grid, int hops);
  static int legs_for(const Extents& blocks, int hops);
  // The vectors to which `compute` applies A, for each number of a site.
  static int colours_for(const Extents& blocks);

  // `galerkin` gives P^dagger A P v, and `top` bounds the spectrum. Collective.
  void compute(const std::function<Field(const Field&)>& galerkin, double top);
  void shift(double change) { shift_ += change; }

  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  [[nodiscard]] std::size_t bytes() const { return matrices_.view().bytes() + neighbours_.size(); }

private:
  // Two lists of slots, for the side behind and the side ahead.
  struct Layers {
    int mu;
    int sites;
    Buffer sent;
    Buffer received;
  };

  void lay_out_border(std::map<Coords, int>& slots);
  // Copies with the border after the rank's own sites.
  [[nodiscard]] mg::Pieces bordered(const Field& in) const;

  mg::CoarseGrid grid_;
  std::vector<Coords> offsets_;
  mg::BlockMatrices matrices_;
  Buffer neighbours_;
  std::vector<Layers> layers_;
  int all_slots_;
  std::unique_ptr<HaloExchange> exchange_;
  double scale_ = 1; // of the stored entries
  double shift_ = 0;
};

} // namespace quiver::two_level
