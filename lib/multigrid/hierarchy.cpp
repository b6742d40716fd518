// Setting up: vectors, transfers, coarse operators and smoothers.
#include "multigrid/hierarchy.hpp"

#include "core/error.hpp"
#include "fields/field_transfer.hpp"
#include "multigrid/mixing.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {
namespace {

// Relaxation alone finds good vectors slowly, and in the end only the few lowest modes. A short one, followed by passes
// of inverse iteration with the hierarchy itself, gives fewer iterations in the same time.
constexpr int first_rounds = 7;
constexpr int coarse_rounds = 2;
constexpr int bootstraps = 3;
constexpr int training_iterations = 7;
constexpr int rough_training_iterations = 3; // for a smoother that serves one pass
enum Seed : std::uint64_t { for_vectors = 0x6d67, for_extra_vectors, for_training };

// Every step of the set-up draws all vectors toward the lowest mode. This parts them again, before rounding hides the
// rest.
void make_orthonormal(Field& vectors) {
  if (const auto weights = orthonormal_weights(vectors)) blas::copy(vectors, combined(vectors, *weights));
}

void scale_to_norm_1(Field& out, const Field& in) {
  blas::scaled_copy(out, blas::norm2(in).map([](double n) { return n > 0 ? 1 / std::sqrt(n) : 0.0; }), in);
}

// Calls work(part) for parts of the kept parity, `rounds` times over, and then fills the other parity.
template <class Work> void improve(const Level& level, Field& whole, int rounds, Work work) {
  Field half = level.sites().half(whole, kept);
  for (int round = 0; round < rounds; round++) {
    half.context().check_for_interruption();
    make_orthonormal(half);
    for (int first = 0; first < half.size(); first += usual_batch) {
      Field part = half.part(first, std::min(usual_batch, half.size() - first));
      work(part);
    }
  }
  level.complete(whole, kept);
}

// What CA-GCR leaves of a vector is richer in low modes.
void relax(const Level& level, Field& whole, int rounds) {
  const ReducedLevel matrix(level, kept);
  improve(level, whole, rounds,
          [&](Field& part) { scale_to_norm_1(part, PowerStep(matrix, part, relaxation_steps).residual()); });
}

// A large twist lifts all low modes to the same height, where relaxation cannot tell them apart. Without any, the
// operator would need the inverse clover term.
std::unique_ptr<Coarsenable> hardly_twisted(const Coarsenable& action) {
  constexpr double most = 1e-3;
  Coarsenable::Variant variant = action.variant();
  variant.twist = std::clamp(variant.twist, -most, most);
  return action.with(variant);
}

} // namespace

Hierarchy::Hierarchy(const Lattice& lattice, SiteShape site, const Settings& settings)
    : lattice_(lattice), site_(site), settings_(settings) {
  for (const StageSettings& stage : settings.stages)
    stages_.emplace_back(lattice.context(), stages_.empty() ? Finer(lattice, site) : Finer(stages_.back().below.grid()),
                         stage);
  if (replicates(settings, lattice, site)) replica_.emplace(stages_.back().below.grid());
}

std::size_t Hierarchy::bytes() const {
  std::size_t sum = replica_ ? replica_->bytes() : 0;
  for (const Stage& stage : stages_)
    sum += (stage.vectors ? bytes_of(*stage.vectors) : 0) + stage.transfer.bytes() + stage.below.bytes();
  return sum;
}

double Hierarchy::bytes_per_source() const {
  return cycle_bytes(settings_, lattice_.local(), site_) +
         (replica_ ? replica_->bytes_per_source(settings_.stages.back().basis) : 0);
}

FineLevel Hierarchy::fine(const Coarsenable& action) const {
  const Lattice& theirs = action.dirac().lattice();
  require(theirs == lattice_, "this multigrid hierarchy is for a {} lattice, and the links are for {}",
          to_string(lattice_.global()), to_string(theirs.global()));
  require(site_shape(action) == site_,
          "this multigrid hierarchy is for vectors of {} complex numbers a site, and the operator takes {}; set up "
          "another one",
          site_.numbers(), site_shape(action).numbers());
  return {action, settings_.format};
}

const Level& Hierarchy::level(const FineLevel& top, std::size_t l) const {
  if (l == 0) return top;
  return stages_[l - 1].below.with_twist(0);
}

void Hierarchy::generate(const Coarsenable& action) {
  const FineLevel top = fine(action);
  Field vectors = top.new_whole(settings_.stages.front().vectors);
  Field half = vectors.parity(kept);
  fill_with_noise(half, for_vectors);
  relax(fine(*hardly_twisted(action)), vectors, first_rounds);
  stages_.front().vectors = vectors;
  follow_vectors(top, 0);
  for (int pass = 0; pass < passes(); pass++) bootstrap(top, 0);
  bootstrap_coarse_levels(top);
  finish(top);
}

void Hierarchy::refresh(const Coarsenable& action) {
  const FineLevel top = fine(action);
  relax(fine(*hardly_twisted(action)), *stages_.front().vectors, refresh_rounds);
  follow_vectors(top, 0);
  bootstrap(top, 0);
  bootstrap_coarse_levels(top);
  finish(top);
}

void Hierarchy::update(const Coarsenable& action, bool keep_low_modes) {
  const FineLevel top = fine(action);
  for (std::size_t l = 0; l < stages_.size(); l++) compute_below(top, l);
  keep_low_modes ? train_smoothers(top, training_iterations) : finish(top);
}

// Relaxation cannot improve vectors that a set-up has made for these links. On those of other links the even-odd
// matrix, whose diagonal is 1, acts as on noise, and relaxation soon halves their images.
bool Hierarchy::vectors_suit(const Coarsenable& action) const {
  constexpr int sample_size = 4;
  constexpr double near_null = 0.1;
  constexpr double most_gain = 1.25;
  const std::unique_ptr<Coarsenable> gentle = hardly_twisted(action);
  const FineLevel top = fine(*gentle);
  const Field& all = *stages_.front().vectors;
  Field sample = top.new_whole(std::min(all.size(), sample_size));
  blas::copy(sample, all.part(0, sample.size()));
  const auto size_of_images = [&] {
    const Field v = sample.parity(kept);
    Field image = v.like();
    ReducedLevel(top, kept).apply(image, v);
    double sum = 0;
    for (const double ratio : blas::norm2(image) / blas::norm2(v)) sum += ratio;
    return std::sqrt(sum / v.size());
  };
  const double before = size_of_images();
  if (before <= near_null || !std::isfinite(before)) return before <= near_null;
  relax(top, sample, refresh_rounds);
  return before <= most_gain * size_of_images();
}

void Hierarchy::build(const Coarsenable& action) {
  const FineLevel top = fine(action);
  compute_levels(top);
  finish(top);
}

void Hierarchy::set_cycle(const Coarsenable& action, const Settings& settings) {
  settings_ = settings;
  train_smoothers(fine(action), training_iterations);
}

// A coarse level starts from the images of the vectors above it, which it holds exactly, and noise if it needs more.
void Hierarchy::compute_levels(const FineLevel& top, std::size_t first) {
  deflate_coarsest(0);
  for (std::size_t l = first; l < stages_.size(); l++) {
    Stage& stage = stages_[l];
    const Level& on = level(top, l);
    if (!stage.vectors) {
      const int count = settings_.stages[l].vectors;
      const Field& above = *stages_[l - 1].vectors;
      Field vectors = stages_[l - 1].transfer.restricted(above.part(0, std::min(count, above.size())));
      while (vectors.size() < count) {
        Field noise = top.new_whole(1);
        fill_with_noise(noise, for_extra_vectors + (l << 16), vectors.size());
        for (std::size_t k = 0; k < l; k++) noise = stages_[k].transfer.restricted(noise);
        vectors.append(noise);
      }
      relax(on, vectors, coarse_rounds);
      stage.vectors = vectors;
    }
    stage.transfer.compute(*stage.vectors);
    compute_below(top, l);
  }
}

void Hierarchy::compute_below(const FineLevel& top, std::size_t l) {
  stages_[l].below.compute(level(top, l), stages_[l].transfer);
  if (replica_ && l + 1 == stages_.size()) replica_->compute(stages_[l].below);
}

void Hierarchy::deflate_coarsest(int count) {
  replica_ ? replica_->deflate(count, kept) : stages_.back().below.deflate(count, kept);
}

// After those of level l have changed.
void Hierarchy::follow_vectors(const FineLevel& top, std::size_t l) {
  for (std::size_t k = l + 1; k < stages_.size(); k++) stages_[k].vectors.reset();
  compute_levels(top, l);
}

int Hierarchy::passes() const { return volume_of(lattice_.global()) <= small_lattice ? 1 : bootstraps; }

// One step of inverse iteration on level l, with the hierarchy as the inverse.
void Hierarchy::bootstrap(const FineLevel& top, std::size_t l) {
  if (l == 0) train_smoothers(top, rough_training_iterations);
  const Level& on =
      l == 0 ? level(top, 0) : stages_[l - 1].below.with_twist(settings_.stages[l - 1].mu_factor * top.twist());
  improve(on, *stages_[l].vectors, 1, [&](Field& part) {
    const auto one_cycle = [&](const Field& r) { return cycle(on, l, top.twist(), r, kept); };
    scale_to_norm_1(part, inner_gcr(ReducedLevel(on, kept), part, {0, 1}, one_cycle));
  });
  follow_vectors(top, l);
}

// Near the critical mass most of a solve goes into the first coarse level, and passes there cost little.
void Hierarchy::bootstrap_coarse_levels(const FineLevel& top) {
  for (std::size_t l = 1; l < stages_.size(); l++)
    for (int pass = 0; pass < passes(); pass++) bootstrap(top, l);
}

void Hierarchy::finish(const FineLevel& top) {
  deflate_coarsest(settings_.deflation);
  train_smoothers(top, training_iterations);
}

// The smoothers see the residuals of the first iterations of a solve.
void Hierarchy::train_smoothers(const FineLevel& top, int iterations) {
  for (std::size_t l = 0; l < stages_.size(); l++) {
    const StageSettings& how = settings_.stages[l];
    stages_[l].pre = {how.smoother, how.pre_steps, how.omega};
    stages_[l].post = {how.smoother, how.post_steps, how.omega};
  }

  Field noise = top.new_whole(1).parity(kept);
  fill_with_noise(noise, for_training);
  inner_gcr(ReducedLevel(top, kept), noise, {1e-3, iterations},
            [&](const Field& r) { return cycle(top.action(), r, kept); });
  for (Stage& stage : stages_) stage.pre.freeze(), stage.post.freeze();
}

} // namespace quiver::mg
