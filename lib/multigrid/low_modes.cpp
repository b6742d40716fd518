#include "multigrid/low_modes.hpp"

#include "eigen/eigensolver.hpp"
#include "fields/field_transfer.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {
namespace {

// K, for an eigensolver.
class ReducedMatrix final : public LinearOperator {
public:
  ReducedMatrix(const CoarseLevel& level, Parity parity) : level_(level), adjoint_(level.grid()), parity_(parity) {
    adjoint_.compute_adjoint_hops(level);
  }

  Products apply(Field& out, const Field& in, const Apply& how) const override {
    const Mask rows = members(how.live, in.size());
    const Field from = in.select(rows);
    Field to = out.select(rows);
    (how.dagger == Dagger::yes ? adjoint_ : level_).step(to, from, parity_, {-1, &from});
    return products_of(out, how);
  }

private:
  const CoarseLevel& level_;
  CoarseLevel adjoint_;
  Parity parity_;
};

} // namespace

// A mode serves once its error is small beside its singular value, which needs no tight tolerance. The hops cost no
// more for a batch than for one vector.
Field lowest_modes(const CoarseLevel& level, Parity parity, int count) {
  const CoarseGrid& grid = level.grid();
  const Context& context = grid.context();
  // Each rank numbers its sites from 0, so it needs a seed of its own. The site term clears the padding.
  const auto noise = [&](Field& out, std::uint64_t seed) {
    Field raw = out.like();
    fill_with_noise(raw, seed * context.comm.size() + context.comm.rank());
    level.site_term(out, raw, parity, CloverPart::term);
  };
  const ReducedMatrix matrix(level, parity);
  const Eigenpairs pairs = lanczos(Normal(matrix), grid.new_half(0),
                                   {.count = count,
                                    .tolerance = 1e-4,
                                    .block = std::min(count, usual_batch),
                                    .max_restarts = 20,
                                    .acceleration = Acceleration{},
                                    .complete = false,
                                    .noise = noise,
                                    .dimension = reduced_dimension(level.sites(), grid.colours())});
  context.log.print(Verbosity::summarize, "Multigrid, coarsest level: " + pairs.ending);
  return pairs.vectors;
}

LowModes::LowModes(const Level& level, Parity parity, const Field& modes) {
  Field images = modes.like();
  level.step(images, modes, parity, {-1, &modes});
  const std::optional<blas::Matrix> weights = orthonormal_weights(images);
  if (!weights) return;
  vectors_ = blas::as_set(combined(modes, *weights));
  images_ = blas::as_set(combined(images, *weights));
}

Field LowModes::solve(const Level& level, const Field& b, Parity parity, Effort effort, int basis) const {
  if (images_.empty()) return solve_by_powers(level, b, parity, effort, basis);
  const blas::Set sources = blas::as_set(b);
  const blas::Matrix c = blas::dot_block(images_, sources).front();
  const Field r = b.like();
  blas::Set out = blas::as_set(r);
  blas::caxpyz_block(out, {-c}, images_, sources);
  effort.removed = Scalars(b.size(), 0);
  for (int k = 0; k < b.size(); k++) effort.removed[k] = c.col(k).squaredNorm();
  Field x = solve_by_powers(level, r, parity, effort, basis);
  out = blas::as_set(x);
  blas::caxpy_block(out, {c}, vectors_);
  return x;
}

} // namespace quiver::mg
