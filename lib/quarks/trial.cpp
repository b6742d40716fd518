#include "quarks/trial.hpp"

#include "solvers/iteration_time.hpp"

namespace quiver {

Trial::Trial(const Field& like, int batch, double folds, int later, std::optional<Interval> spectrum, Offer offer)
    : batch_(batch), iteration_time_(iteration_time(like, {like.format()}, batch, Sums::stay_on_device)), folds_(folds),
      later_(later), offer_(std::move(offer)) {
  if (spectrum && spectrum->lower > 0)
    most_iterations_ = (folds + 1) / 2 * std::sqrt(spectrum->upper / spectrum->lower);
}

// It looks each time that the iterations have doubled, and goes on at the rate since then. Until the iterations reach
// the low end of the spectrum, the residual falls only as a power of their number, so the estimate is low, and grows.
void Trial::watch(int iteration, double residual) {
  constexpr int first_note = 16;
  constexpr double least_gain = 0.7; // in e-folds: the residual's ups and downs can hide so much
  if (first_ == 0) first_ = residual;
  lowest_ = std::min(lowest_, residual);
  if (has_stopped() || iteration < std::max(first_note, 2 * noted_at_)) return;
  const int before = std::exchange(noted_at_, iteration);
  const double gained = std::log(std::exchange(noted_, lowest_) / lowest_);
  const double left = folds_ - std::log(first_ / lowest_);
  if (before == 0 || !(left > 0)) return;
  expected_ = std::min(iteration + left * (iteration - before) / std::max(gained, least_gain), most_iterations_);
  const double plain_time = iteration_time_ * (expected_ - iteration + expected_ * later_ / batch_);
  const double folds = batch_ * left + later_ * folds_;
  const std::optional<SetUpCost> cost = offer_(plain_time, folds);
  if (cost && cost->time + folds * cost->fold_time < plain_time) ceiling_ = 0;
}

} // namespace quiver
