#include "solvers/progress.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"

#include <cmath>

namespace quiver {
namespace {

// A true residual this far above the iterated one, in the square, means that the recursion has lost touch.
constexpr double drift = 4;
// A refresh gains if it lowers the best residual by this factor.
constexpr double gain = 0.9;
// A residual that neither falls nor is refreshed could hide any drift.
constexpr int longest_stretch = 1000;

// Rounding in the correction is magnified by the condition number. That of staggered systems is large and their vectors
// are small beside the links, so they keep all the digits.
Format correction_format(const Field& x, Format sloppy) {
  return x.shape().cell == 3 ? x.format() : std::min(x.format(), std::max(sloppy, Format::f32));
}

} // namespace

Progress::Progress(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings, Guess guess,
                   const Mask& systems)
    : matrix_(matrix), x_(x), b_(b), settings_(settings), bb_(settings.stop.source_norm2.value_or(0)),
      true_residual_(b.like()), residual_(settings.sloppy < b.format() ? b.like(settings.sloppy) : true_residual_),
      correction_(b.like(correction_format(x, residual_.format()))), systems_(b.size()), watch_(matrix, b, settings),
      all_(systems) {
  const Stop& stop = settings.stop;
  for (const int k : systems) {
    double& target = systems_[k].target;
    target = stop.relative[k] > 0 ? square(stop.relative[k]) * bb_[k] : HUGE_VAL;
    if (stop.absolute[k] > 0) target = std::min(target, square(stop.absolute[k]));
    if (stop.relative[k] <= 0 && stop.absolute[k] <= 0 && stop.heavy_quark[k] <= 0) target = 0;
  }
  if (guess == Guess::given) {
    measure(systems);
  } else {
    blas::zero(x_, systems);
    blas::copy(true_residual_, b, systems);
    const Scalars rr = blas::norm2(b, systems);
    for (const int k : systems) systems_[k].true_rr = rr[k], systems_[k].ending.heavy_quark = 1;
  }
  for (const int k : systems) {
    require(std::isfinite(systems_[k].true_rr), "the initial guess for source {} holds a NaN or an infinity", k);
    systems_[k].ending.first_residual = systems_[k].ending.iterated_residual = std::sqrt(systems_[k].true_rr / bb_[k]);
  }
  begin(systems.where([&](int k) { return !meets_tests(k); }));
}

Mask Progress::where(const std::function<bool(const System&)>& holds) const {
  return all_.where([&](int k) { return holds(systems_[k]); });
}

bool Progress::meets_tests(int k) const {
  const System& s = systems_[k];
  const double heavy_quark = settings_.stop.heavy_quark[k];
  return s.true_rr == 0 || (s.true_rr <= s.target && (heavy_quark <= 0 || s.ending.heavy_quark <= heavy_quark));
}

void Progress::begin(const Mask& systems) {
  for (const int k : systems) {
    System& s = systems_[k];
    s.ending.reason = Reason::iteration_limit;
    s.live = iterations_left(k) > 0;
    s.aim = s.target;
    s.peak = s.best = s.lowest = s.true_rr;
    s.best_heavy_quark = s.ending.heavy_quark;
    s.lowest_at = s.refreshed_at = s.measured_at = s.ending.iterations;
    s.fruitless = 0;
    s.faster.reset();
  }
  blas::copy(residual_, true_residual_, systems);
  blas::zero(correction_, systems);
  started_ = false;
}

void Progress::measure(const Mask& systems) {
  matrix_.apply(true_residual_, x_, {systems});
  const Scalars rr = blas::axpbyz_norm(true_residual_, 1, b_, -1, true_residual_, systems);
  for (const int k : systems) systems_[k].true_rr = rr[k];
  const Mask tested = systems.where([&](int k) { return settings_.stop.heavy_quark[k] > 0; });
  if (!tested) return;
  const Scalars h = blas::heavy_quark_norms(x_, true_residual_, tested).value;
  for (const int k : tested) systems_[k].ending.heavy_quark = std::sqrt(h[k]);
}

bool Progress::is_due(int k, double rr) const {
  const System& s = systems_[k];
  return (rr <= s.aim && settings_.stop.heavy_quark[k] <= 0) || rr <= due_fall() * s.peak;
}

double Progress::due_fall() const { return square(std::max(settings_.reliable_delta, epsilon(residual_.format()))); }

Progress::Limits Progress::limits(int k) const {
  constexpr double grace = 0.1;
  return {settings_.stop.heavy_quark[k] <= 0 ? systems_[k].aim : 0, grace * std::min(1.0, due_fall())};
}

// Diverged, or, in a format that can be raised, wandering for much longer than it took to get this far.
bool Progress::is_lost(const System& s, double rr) const {
  constexpr double divergence = 1e14;
  constexpr int shortest_wait = 2000;
  return !(rr <= divergence * s.best) ||
         (residual_.format() < x_.format() && s.ending.iterations > shortest_wait + 4 * s.lowest_at);
}

void Progress::interrupt(int k, Reason why) { systems_[k].interrupted = why; }

Mask Progress::require_positive(const Scalars& value, const Mask& live) {
  return live.where([&](int k) {
    const bool positive = value[k] > 0 && std::isfinite(value[k]);
    if (!positive) interrupt(k, value[k] < 0 ? Reason::indefinite : Reason::breakdown);
    return positive;
  });
}

void Progress::count(const Scalars& rr, const Mask& systems, int iterations) {
  for (const int k : systems) {
    System& s = systems_[k];
    s.ending.iterations += iterations;
    if (s.interrupted) continue;
    s.peak = std::max(s.peak, rr[k]);
    if (rr[k] < s.lowest) s.lowest = rr[k], s.lowest_at = s.ending.iterations;
  }
  log(rr, systems);
}

Mask Progress::next(Scalars& rr, const Settle& settle, int iterations) {
  Mask live = where([](const System& s) { return s.live; });
  if (!started_) {
    started_ = true;
    rr = Scalars(b_.size(), 0);
    for (const int k : live) rr[k] = systems_[k].true_rr;
    return refreshed_ = restarted_ = live;
  }
  b_.context().check_for_interruption();
  if (iterations > 0) count(rr, live, iterations);
  for (const int k : live) {
    System& s = systems_[k];
    s.claims_convergence = !s.interrupted && rr[k] <= s.aim && settings_.stop.heavy_quark[k] <= 0;
  }
  look_at_heavy_quark(rr, settle);
  look_at_format(live);
  refreshed_ = restarted_ = {};
  const Mask due = live.where([&](int k) {
    const System& s = systems_[k];
    return s.interrupted || s.faster || s.claims_convergence || is_due(k, rr[k]) || is_lost(s, rr[k]) ||
           iterations_left(k) <= 0 || s.ending.iterations - s.refreshed_at >= longest_stretch;
  });
  const bool requested = std::exchange(requested_, false);
  if (!due && !requested) return live;
  refresh(together_ || requested ? live : due, rr, settle);
  return where([](const System& s) { return s.live; });
}

void Progress::look_at_heavy_quark(const Scalars& rr, const Settle& settle) {
  const Stop& stop = settings_.stop;
  const Mask due = all_.where([&](int k) {
    const System& s = systems_[k];
    return s.live && !s.interrupted && stop.heavy_quark[k] > 0 && rr[k] <= s.aim &&
           s.ending.iterations - s.measured_at >= stop.heavy_quark_interval;
  });
  if (!due) return;
  if (settle) settle(due);
  const Scalars h = blas::xpy_heavy_quark_norms(x_, correction_, residual_, due).value;
  for (const int k : due) {
    systems_[k].measured_at = systems_[k].ending.iterations;
    systems_[k].claims_convergence = h[k] <= square(stop.heavy_quark[k]);
  }
}

void Progress::look_at_format(const Mask& live) {
  for (const int k : live) {
    System& s = systems_[k];
    s.faster = watch_.faster_format(k, residual_.format(), s.ending.iterations, s.lowest, bb_[k]);
  }
}

void Progress::refresh(const Mask& due, Scalars& rr, const Settle& settle) {
  if (settle) settle(due);
  // Steps that ended in trouble are dropped unless they are harmless, so x is always finite.
  const Mask suspect = due.where([&](int k) { return systems_[k].interrupted || is_lost(systems_[k], rr[k]); });
  const Scalars size = suspect ? blas::norm2(correction_, suspect) : 0;
  blas::axpy(x_, 1, correction_, due.without(suspect.where([&](int k) {
    return !std::isfinite(size[k]) || !(rr[k] <= drift * systems_[k].true_rr);
  })));
  if (settings_.rough) {
    for (const int k : due) systems_[k].live = false;
    return;
  }
  measure(due);
  for (const int k : due) {
    judge(k, rr[k]);
    rr[k] = systems_[k].true_rr;
  }
  blas::copy(residual_, true_residual_, refreshed_);
  blas::zero(correction_, refreshed_);
}

void Progress::judge(int k, double iterated_rr) {
  System& s = systems_[k];
  const std::optional<Reason> interrupted = std::exchange(s.interrupted, std::nullopt);
  const bool lost = is_lost(s, iterated_rr) || !std::isfinite(s.true_rr);
  const bool drifted = s.true_rr > drift * iterated_rr;
  const bool gained = s.true_rr < square(gain) * s.best || s.ending.heavy_quark < gain * s.best_heavy_quark;
  if (std::isfinite(iterated_rr)) s.ending.iterated_residual = std::sqrt(iterated_rr / bb_[k]);
  s.fruitless = gained ? 0 : s.fruitless + int{drifted || interrupted || s.claims_convergence};
  if (gained)
    s.best = std::min(s.best, s.true_rr), s.best_heavy_quark = std::min(s.best_heavy_quark, s.ending.heavy_quark);
  if (s.claims_convergence && s.true_rr > s.target) s.aim = s.target / 2;
  s.peak = s.true_rr;
  s.refreshed_at = s.ending.iterations;

  s.live = false;
  if (meets_tests(k))
    s.ending.reason = Reason::converged;
  else if (iterations_left(k) <= 0)
    s.ending.reason = Reason::iteration_limit;
  else if (lost || interrupted == Reason::indefinite)
    s.ending.reason = interrupted.value_or(Reason::breakdown);
  else if (s.fruitless >= settings_.patience)
    s.ending.reason = interrupted.value_or(Reason::stalled);
  else
    s.live = !s.faster;
  if (s.ending.reason != Reason::iteration_limit || iterations_left(k) <= 0) s.faster.reset();
  if (s.live) refreshed_.add(k);
  if (s.live && (drifted || interrupted)) restarted_.add(k);
}

bool Progress::raise_precision() {
  const Format from = residual_.format();
  const Mask failed = where([](const System& s) {
    return s.ending.reason != Reason::converged && s.ending.reason != Reason::iteration_limit &&
           std::isfinite(s.true_rr);
  });
  const Mask slow = where([](const System& s) { return s.faster.has_value(); });
  if ((!failed && !slow) || from == x_.format()) return false;
  Format to = more_precise(from);
  for (const int k : slow) to = std::max(to, systems_[k].faster.value_or(to));
  const Log& log = b_.context().log;
  const auto likewise = [](const Mask& m) {
    return m.size() > 1 ? fmt::format(", and likewise for {} more sources", m.size() - 1) : "";
  };
  if (failed) {
    const System& first = systems_[failed[0]];
    log.warn(
        fmt::format("{}: {} in {} precision after {} iterations, at a residual of {:.2e}{}; going on in {} precision",
                    name_of(settings_.method), name_of(first.ending.reason), name_of(from), first.ending.iterations,
                    std::sqrt(first.true_rr / bb_[failed[0]]), likewise(failed), name_of(to)));
  } else {
    log.print(Verbosity::summarize,
              fmt::format("{}: {} precision will be faster than {} after {} iterations{}", name_of(settings_.method),
                          name_of(to), name_of(from), systems_[slow[0]].ending.iterations, likewise(slow)));
  }
  residual_ = correction_ = true_residual_; // frees them first
  if (to < x_.format()) residual_ = b_.like(to);
  correction_ = b_.like(correction_format(x_, to));
  begin(all_.where([&](int k) { return failed.has(k) || slow.has(k); }));
  return true;
}

SolveReport Progress::report() {
  const Scalars h = blas::heavy_quark_norms(x_, true_residual_, all_).value;
  SolveReport report{std::vector<Ending>(b_.size())};
  for (const int k : all_) {
    Ending& ending = report.endings[k] = systems_[k].ending;
    ending.true_residual = std::sqrt(systems_[k].true_rr / bb_[k]);
    ending.heavy_quark = std::sqrt(h[k]);
  }
  return report;
}

void Progress::log(const Scalars& rr, const Mask& systems) const {
  const Log& log = b_.context().log;
  if (!settings_.on_iteration && !log.shows(Verbosity::verbose)) return;
  int iteration = 0;
  double worst = 0;
  for (const int k : systems) {
    const double relative = std::sqrt(rr[k] / bb_[k]);
    iteration = std::max(iteration, systems_[k].ending.iterations);
    worst = std::max(worst, relative);
    log.print(Verbosity::verbose, fmt::format("{}: {} iterations, <r,r> = {:e}, |r|/|b| = {:e}{}",
                                              name_of(settings_.method), systems_[k].ending.iterations, rr[k], relative,
                                              b_.size() > 1 ? fmt::format(" (source {})", k) : ""));
  }
  if (settings_.on_iteration) settings_.on_iteration(iteration, worst);
}

} // namespace quiver
