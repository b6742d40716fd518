#include "solvers/precision_watch.hpp"

#include <cmath>
#include <utility>

namespace quiver {
namespace {

bool iterates_on_normal_form(Method m) {
  return m == Method::cgne || m == Method::cgnr || m == Method::ca_cgne || m == Method::ca_cgnr;
}

// The forecast is for one long recursion on a Hermitian matrix.
bool can_gain(const SolverSettings& s) {
  if (!s.may_change_for_speed || s.rough || s.preconditioner || s.method == Method::block_cg) return false;
  if (s.method == Method::bicgstab || s.method == Method::bicgstab_l) return s.spectrum.has_value();
  return needs_hermitian(s.method) || iterates_on_normal_form(s.method);
}

} // namespace

PrecisionWatch::PrecisionWatch(const LinearOperator& matrix, const Field& like, const SolverSettings& settings)
    : settings_(settings), outer_(like.format()), notes_(like.size()) {
  if (!can_gain(settings) || settings.sloppy >= outer_) return;
  const bool normal = iterates_on_normal_form(settings.method);
  if (!normal && !settings.deflation) spectrum_ = settings.spectrum;
  forecast_.emplace(matrix, normal, like.like(settings.sloppy, 0), settings.shifts);
}

std::optional<Format> PrecisionWatch::faster_format(int k, Format present, int iterations, double rr, double bb) {
  constexpr int first_note = 24;
  // Until the iterations have reached the low end of the spectrum, the residual falls as a power of their number, by
  // about this many e-folds for each doubling. A solve that does better is on its way.
  constexpr double power_law = 1.5;
  if (!forecast_ || present == outer_ || iterations < std::max(first_note, 2 * notes_[k].iterations)) return {};
  const Note before = std::exchange(notes_[k], {iterations, rr});
  const double gained = std::log(before.rr / rr) / 2;
  const double folds = std::log(std::sqrt(rr / bb) / goal_of(settings_.stop, k, bb, outer_));
  if (before.iterations == 0 || !(gained < power_law && folds > 0)) return {};

  const double shift = settings_.shifts[k];
  constexpr double unseen = 0.25; // a gain that the residual's ups and downs could hide
  const double rate = (std::max(gained, 0.0) + unseen) / (iterations - before.iterations);
  Task task{1, folds, {}, folds / rate, shift - std::ranges::min(settings_.shifts), iterations};
  if (spectrum_) task.spectrum = {spectrum_->lower + shift, spectrum_->upper + shift};
  std::vector<Plan> plans{{present}};
  while (plans.back().format < outer_) plans.push_back({more_precise(plans.back().format)});
  const Format best = forecast_->fastest(plans, task).format;
  return best != present ? std::optional(best) : std::nullopt;
}

} // namespace quiver
