#include "two_level/two_level.hpp"

#include "core/error.hpp"
#include "eigen/density.hpp"
#include "eigen/files.hpp"
#include "eigen/subspace.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"

namespace quiver::two_level {
namespace {

class CyclePreconditioner final : public Preconditioner {
public:
  CyclePreconditioner(const CoarseSpace& space, const Cycle& cycle)
      : Preconditioner(Format::f32), space_(space), cycle_(cycle) {}

  // r and z, the smoother's vectors in half precision with those between its hops, and the pieces of a transfer.
  [[nodiscard]] double bytes(const Field& like) const override { return 8 * vector_bytes(like); }

  void start(const LinearOperator& /*matrix*/, Field& z, const Field& r, const Mask& live) override {
    Field out = z.select(live);
    Field half = out.like(Format::i16);
    Field sum = out.like(Format::f32);
    blas::copy(half, r.select(live));
    // A little of r itself keeps the direction from vanishing, should r be orthogonal to the space.
    blas::scaled_copy(sum, 0.01 / cycle_.top, half);
    space_.correct(sum, half);
    blas::copy(out, sum);
  }

private:
  void approximate(const LinearOperator& matrix, Field& z, const Field& r, const Mask& live) override {
    Field out = z.select(live);
    Field half = out.like(Format::i16);
    blas::copy(half, r.select(live));
    cycle_.apply(matrix, space_, out, half);
  }

  const CoarseSpace& space_;
  Cycle cycle_;
};

} // namespace

TwoLevel::TwoLevel(const LinearOperator& matrix, const Field& like, const Plan& plan) : probes_(like) {
  const NamedRange range("two-level set-up");
  eig::RoughModes modes = eig::rough_modes(matrix, like, plan.vectors);
  cycle_ = {plan.vectors.damped.upper, plan.blocks ? fall_with_blocks : fall_with_modes};
  if (plan.blocks)
    space_ = std::make_unique<BlockSpace>(matrix, std::move(modes.vectors), *plan.blocks, cycle_.top);
  else
    space_ = std::make_unique<ModeSpace>(std::move(modes));
  note(matrix);
}

// Modes have a norm of 1, and the columns of a multigrid have that in every block.
TwoLevel::TwoLevel(const LinearOperator& matrix, const Field& like, const Request& request, const std::string& path)
    : second_hand_(true), probes_(like) {
  const int count = describe_vectors(path, like.context().comm).set.count;
  const double bytes = 1.5 * count * static_cast<double>(like.vector_bytes());
  const double room = room_on_all_ranks(like);
  require(bytes <= room, "the {} vectors in '{}' need {:.1f} GB on each rank, and {:.1f} are left; use more ranks",
          count, path, 1e-9 * bytes, 1e-9 * room);
  Field vectors = read_vectors(path, like, request.parity, count);
  const bool in_blocks =
      request.kind.value_or(blas::norm2(vectors[0])[0] > 1.5 ? Kind::blocks : Kind::modes) == Kind::blocks;
  cycle_ = {eig::upper_bound(matrix, like), in_blocks ? fall_with_blocks : fall_with_modes};
  if (in_blocks)
    space_ = std::make_unique<BlockSpace>(matrix, std::move(vectors), blocks_for(like.lattice(), request), cycle_.top);
  else
    space_ = std::make_unique<ModeSpace>(eig::ritz_pairs(matrix, std::move(vectors)));
  note(matrix);
}

Scalars TwoLevel::quotients(const LinearOperator& matrix) const {
  Field image = probes_.like();
  return matrix.apply_hermitian(image, probes_).real() / blas::norm2(probes_);
}

// Low modes show a small change of the links or the mass, and noise a change of scale.
void TwoLevel::note(const LinearOperator& matrix) {
  probes_ = probes_.like(Format::f32, 2);
  Field lowest = probes_[0];
  Field noise = probes_[1];
  blas::copy(lowest, space_->lowest());
  eig::plain_noise(noise, 0);
  quotients_ = quotients(matrix);
}

bool TwoLevel::follow(const LinearOperator& matrix, const Field& like) {
  if (like.lattice() != probes_.lattice() || like.shape() != probes_.shape()) return false;
  const Scalars now = quotients(matrix);
  require(std::isfinite(now[0] + now[1]), "the operator gave a NaN or an infinity");
  const double change = now[0] - quotients_[0];
  if (now[0] > now[1] / 2 && now[1] - now[0] < (quotients_[1] - quotients_[0]) / 2) return false; // as rough as noise
  if (std::abs(now[1] - quotients_[1] - change) <= 0.02 * std::min(now[0], quotients_[0]) + 1e-7 * now[1]) {
    space_->shift(change);
    cycle_.top += change;
    quotients_ = now;
    return true;
  }
  cycle_.top = eig::upper_bound(matrix, like);
  space_->recompute(matrix, cycle_.top);
  second_hand_ = true;
  has_failed_ = false;
  note(matrix);
  return true;
}

// Vectors of other links are all about equally high, and tell nothing of the quark's mass.
bool TwoLevel::gains() const {
  const Interval covered = space_->covered();
  return !has_failed_ && (second_hand_ || covered.upper > 3 * covered.lower);
}

int TwoLevel::patience(double folds) const {
  const double allowance = second_hand_ ? 3 : 6;
  return static_cast<int>(4 + allowance * space_->slowness() * folds / std::acosh(1 / cycle_.fall));
}

std::shared_ptr<Preconditioner> TwoLevel::preconditioner() const {
  return std::make_shared<CyclePreconditioner>(*space_, cycle_);
}

void TwoLevel::save(const std::string& path, const LinearOperator& matrix, Parity parity) const {
  Eigenpairs pairs{space_->vectors()};
  for (int k = 0; k < pairs.vectors.size(); k++) {
    Field v = pairs.vectors.like(Format::f32, 1);
    blas::copy(v, pairs.vectors[k]);
    const Eigenpairs seen = eig::measure(matrix, v);
    pairs.values.push_back(seen.values[0]);
    pairs.residuals.push_back(seen.residuals[0]);
  }
  write_eigenpairs(path, pairs, parity, 32);
}

} // namespace quiver::two_level
