#include "multigrid/transfer.hpp"

#include "multigrid/orthonormalise.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {

Transfer::Transfer(Context& context, const Finer& finer, const Extents& block, int vectors)
    : sites_(finer.sites), block_(block), grid_(context, sites_.coarsened(block), finer.site.chiralities, vectors),
      aggregates_(finer, block, grid_) {
  for (int p = 0; p < sites_.parity_count(); p++)
    columns_.emplace_back(context.device, aggregates_.pieces(), 1, aggregates_.length(), round_up(vectors, tile));
}

std::size_t Transfer::bytes() const { return aggregates_.bytes() + columns_.size() * columns_.front().view().bytes(); }

void Transfer::compute(const Field& vectors) {
  std::vector<Pieces> halves;
  for (const Parity p : sites_.parities()) halves.push_back(aggregates_.gather(sites_.half(vectors, p), p));
  orthonormalise(grid_.context(), columns_, halves);
}

template <class Work>
void Transfer::in_parts(const Field& finer, const Field& coarse, std::optional<Parity> parity, Work work) const {
  for (int first = 0; first < finer.size(); first += usual_batch) {
    const int count = std::min(usual_batch, finer.size() - first);
    const Field part = finer.part(first, count);
    for (const Parity p : parity ? std::vector{*parity} : sites_.parities())
      work(p, parity ? part : sites_.half(part, p), coarse.part(first, count), columns_[index_of(p)].view());
  }
}

Field Transfer::restricted(const Field& finer, std::optional<Parity> parity) const {
  Field result = grid_.new_whole(finer.size());
  in_parts(finer, result, parity, [&](Parity p, const Field& half, const Field& coarse, const MatrixView& columns) {
    const Pieces pieces = aggregates_.gather(half, p);
    const bool adds = !parity && p == Parity::odd;
    std::vector<ProductRow> rows(half.size());
    for (int k = 0; k < half.size(); k++)
      rows[k] = {numbers_of(coarse, k), pieces[k].as<Number>(), adds ? numbers_of(coarse, k) : nullptr};
    multiply(grid_.context(), {.matrices = columns, .adjoint = true}, rows);
  });
  return result;
}

void Transfer::prolong(Field& finer, const Field& coarse, std::optional<Parity> parity) const {
  in_parts(finer, coarse, parity, [&](Parity p, Field half, const Field& from, const MatrixView& columns) {
    const Pieces pieces = aggregates_.allocate(half.size());
    std::vector<ProductRow> rows(half.size());
    for (int k = 0; k < half.size(); k++) rows[k] = {pieces[k].as<Number>(), numbers_of(from, k), nullptr};
    multiply(grid_.context(), {columns}, rows);
    aggregates_.scatter(half, pieces, p);
  });
}

} // namespace quiver::mg
