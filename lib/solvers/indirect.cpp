#include "solvers/indirect.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "solvers/block_choice.hpp"
#include "solvers/normalise.hpp"

#include <cmath>

namespace quiver {
namespace {

// Takes x from zero towards the solution. The settings have no absolute test, and they have source_norm2.
using Attempt = std::function<SolveReport(Field& x, const Field& b, const SolverSettings&)>;

// Defect correction, for sources of ordinary size.
class Rounds {
public:
  Rounds(const LinearOperator& equation, Field& x, const Normalised& source, const SolverSettings& settings)
      : equation_(equation), x_(x), b_(source.b), bb_(source.norm2), settings_(settings), tolerance_(x.size(), 0),
        r_(source.b), report_{std::vector<Ending>(x.size())} {
    const Stop& stop = settings.stop;
    open_ = Mask::first(x.size()).where([&](int k) { return bb_[k] > 0; });
    blas::zero(x_, Mask::first(x.size()).without(open_));
    for (const int k : open_) {
      const double absolute = stop.absolute[k] * source.scale[k] / std::sqrt(bb_[k]);
      const bool has_both = absolute > 0 && stop.relative[k] > 0;
      tolerance_[k] = has_both ? std::min(absolute, stop.relative[k]) : std::max(absolute, stop.relative[k]);
    }
  }

  // An attempt may make `passes` times as many iterations as it is allowed.
  SolveReport run(const Attempt& attempt, int passes, Guess guess) {
    if (guess == Guess::given) take_guess();
    for (bool first = true; open_; first = false) {
      const int left = settings_.stop.max_iterations - report_.iterations() / passes;
      const Scalars before = first ? Scalars(HUGE_VAL) : misses();
      const SolveReport made = correct(attempt, stop_for_round(first, left), first && guess == Guess::zero);
      measure();
      const Scalars after = misses();
      Mask gaining;
      for (int i = 0; i < open_.size(); i++) {
        const int k = open_[i];
        const bool did_as_asked = made.endings[i].reason == Reason::converged;
        Ending& ending = report_.endings[k];
        ending.iterations += made.endings[i].iterations;
        ending.iterated_residual = made.endings[i].iterated_residual;
        ending.in_block |= made.endings[i].in_block;
        if (first && guess == Guess::zero) ending.first_residual = made.endings[i].first_residual;
        ending.reason = after[k] <= 1 ? Reason::converged : did_as_asked ? Reason::stalled : made.endings[i].reason;
        if (after[k] > 1 && did_as_asked && after[k] < margin * before[k]) gaining.add(k);
      }
      open_ = gaining;
    }
    return report_;
  }

private:
  static constexpr double margin = 0.5;

  void take_guess() {
    measure();
    for (const int k : open_) {
      Ending& ending = report_.endings[k];
      require(std::isfinite(ending.true_residual), "the initial guess for source {} holds a NaN or an infinity", k);
      ending.first_residual = ending.iterated_residual = ending.true_residual;
    }
    open_ = open_.where([miss = misses()](int k) { return miss[k] > 1; });
  }

  void measure() {
    r_ = b_.like();
    equation_.apply(r_, x_, {open_});
    const Scalars rr = blas::axpbyz_norm(r_, 1, b_, -1, r_, open_);
    const Scalars h = blas::heavy_quark_norms(x_, r_, open_).value;
    for (const int k : open_) {
      report_.endings[k].true_residual = std::sqrt(rr[k] / bb_[k]);
      report_.endings[k].heavy_quark = std::sqrt(h[k]);
    }
  }

  // The factor by which each system misses its worst test. With no test, only a zero residual will do.
  [[nodiscard]] Scalars misses() const {
    Scalars miss(x_.size(), 0);
    for (const int k : open_) {
      const Ending& ending = report_.endings[k];
      const double heavy_quark = settings_.stop.heavy_quark[k];
      if (ending.true_residual == 0) continue;
      if (tolerance_[k] > 0 || heavy_quark <= 0) miss[k] = ending.true_residual / tolerance_[k];
      if (heavy_quark > 0) miss[k] = std::max(miss[k], ending.heavy_quark / heavy_quark);
      if (std::isnan(miss[k])) miss[k] = HUGE_VAL;
    }
    return miss;
  }

  // For the open systems, in order. The heavy-quark residual of a small correction means nothing, so later rounds ask
  // the residual to fall by the factor that is missing.
  [[nodiscard]] Stop stop_for_round(bool first, int iterations) const {
    const Scalars zeros(open_.size(), 0);
    Stop stop{zeros, 0, zeros, iterations, settings_.stop.heavy_quark_interval, settings_.stop.ceiling};
    Scalars bb = zeros;
    const Scalars miss = misses();
    for (int i = 0; i < open_.size(); i++) {
      const int k = open_[i];
      stop.relative[i] = first ? tolerance_[k] : margin / 2 * report_.endings[k].true_residual / miss[k];
      stop.heavy_quark[i] = first ? settings_.stop.heavy_quark[k] : 0;
      bb[i] = bb_[k];
    }
    stop.source_norm2 = bb;
    return stop;
  }

  SolveReport correct(const Attempt& attempt, const Stop& stop, bool from_zero) {
    SolverSettings settings = settings_;
    settings.stop = stop;
    Field solution = x_.select(open_);
    Field step = from_zero ? solution : solution.like();
    SolveReport made = attempt(step, r_.select(open_), settings);
    if (!from_zero) blas::axpy(solution, 1, step);
    return made;
  }

  const LinearOperator& equation_;
  Field x_;
  const Field b_;
  const Scalars bb_;
  const SolverSettings& settings_;
  Scalars tolerance_; // for |r| / |b|; 0 if there is none
  Field r_;
  Mask open_;
  SolveReport report_;
};

SolveReport in_rounds(const LinearOperator& equation, Field& x, const Field& b, const SolverSettings& settings,
                      Guess guess, int passes, const Attempt& attempt) {
  const Normalised source = normalise(b);
  if (guess == Guess::given) blas::ax(x, source.scale, source.changed);
  SolveReport report = Rounds(equation, x, source, settings).run(attempt, passes, guess);
  blas::ax(x, 1 / source.scale, source.changed);
  return report;
}

} // namespace

// b - K^dagger K x = (b - K^dagger y) + K^dagger (y - K x). Each term gets half the tolerance, and K^dagger is taken to
// magnify the second as it does b.
SolveReport solve_in_two_passes(const LinearOperator& k, Field& x, const Field& b, const SolverSettings& settings,
                                const History* history) {
  const auto attempt = [&](Field& solution, const Field& source, SolverSettings pass) {
    Field y = source.like();
    const Scalars gain2 = k.apply(y, source, {.dagger = Dagger::yes, .norm = true}).norm2() / blas::norm2(source);
    const Scalars gain = gain2.map([](double g) { return std::isnormal(g) ? std::sqrt(g) : 1; });
    Stop& stop = pass.stop;
    stop.relative = stop.relative / 2;
    const SolveReport first = solve_fastest(Adjoint(k), y, source, pass);

    stop.source_norm2 = stop.source_norm2.value_or(0) / (gain * gain);
    stop.heavy_quark = stop.heavy_quark / (2 * gain);
    const History* const past = std::exchange(history, nullptr); // it knows nothing of corrections
    const bool guessed = past != nullptr && past->guess(k, needs_hermitian(pass.method), solution, y);
    SolveReport both = solve_fastest(k, solution, y, pass, guessed ? Guess::given : Guess::zero);
    for (int i = 0; Ending & ending : both.endings) {
      const Ending& earlier = first.endings[i++];
      ending.iterations += earlier.iterations;
      ending.iterated_residual = std::hypot(ending.iterated_residual, earlier.iterated_residual);
      if (earlier.reason != Reason::converged) ending.reason = earlier.reason;
    }
    return both;
  };
  return in_rounds(Normal(k), x, b, settings, Guess::zero, 2, attempt);
}

SolveReport solve_by_normal_error(const LinearOperator& k, Field& x, const Field& b, const SolverSettings& settings,
                                  Guess guess) {
  return in_rounds(k, x, b, settings, guess, 1, [&](Field& solution, const Field& source, const SolverSettings& pass) {
    Field y = source.like();
    SolveReport report = solve_fastest(Normal(k, Dagger::yes), y, source, pass);
    k.apply(solution, y, {.dagger = Dagger::yes});
    return report;
  });
}

} // namespace quiver
