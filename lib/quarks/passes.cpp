#include "quarks/passes.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "quarks/remainder.hpp"
#include "runtime/context.hpp"
#include "solvers/normalise.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace quiver {
namespace {

Scalars roots(const Scalars& squares) {
  return squares.map([](double square) { return std::sqrt(square); });
}

// Iterative refinement. The first pass solves for b, and is usually enough. Each further one solves for the residual on
// the time slices that still miss their tests. In double precision that residual is accurate against the solution
// nearby, however small, so every pass carries the solution some ten digits further down its tail.
class Passes {
public:
  Passes(const Quarks& quarks, const Pass& pass, Field& x, const Normalised& source, const Goal& goal)
      : quarks_(quarks), pass_(pass), goal_(goal), x_(x), b_(source.b), r_(b_.like()), scale_(source.scale),
        size_(roots(source.norm2)), b_slices_(time_slice_norms(b_)), report_{std::vector<Ending>(b_.size())} {
    for (const double size : size_) left_.push_back(whole_remainder(times(), size, size, goal.tolerance));
  }

  SolveReport run() {
    Mask open = Mask::first(b_.size()).where([&](int k) { return size_[k] > 0; });
    const bool guessed = goal_.guess == Guess::given;
    if (guessed) take_guess(open);
    blas::zero(x_, Mask::first(b_.size()).without(open));
    if (guessed) open = judge_guess(open);
    for (bool first = !guessed; open; first = false) open = judge(open, first ? start(open) : correct(open));
    return report_;
  }

private:
  [[nodiscard]] int times() const { return b_.lattice().global()[3]; }

  // For the remainders, each multiplied by its scale.
  SolveReport iterate(Field& x, const Field& b, const Mask& open, const Scalars& scale) const {
    const int done = report_.iterations();
    double worst = 0;
    Stop stop{.relative = 0.1, // so that a pass gains even where residual_ratio is far out
              .absolute = Scalars(open.size(), 0),
              .max_iterations = goal_.max_iterations - done};
    for (int i = 0; i < open.size(); i++) {
      stop.absolute[i] = left_[open[i]].aim * scale[i] * quarks_.traits().residual_ratio;
      worst = std::max(worst, left_[open[i]].size / size_[open[i]]);
    }
    return pass_(x, b, stop, [&](int n, double residual) {
      if (goal_.watch) goal_.watch(done + n, worst * residual);
    });
  }

  void take_guess(const Mask& open) {
    blas::scaled_copy(r_, scale_, x_, open);
    const Scalars squares = blas::norm2(r_, open);
    for (const int k : open)
      require(std::isfinite(squares[k]), "guess {} holds a NaN or an infinity, or is over 1e150 times its source", k);
    blas::copy(x_, r_, open);
  }

  // A guess that is worse than none gives way to zero. Returns the sources that are not done.
  Mask judge_guess(const Mask& open) {
    const Scalars residuals = update_residual(open);
    blas::zero(x_, open.where([&](int k) { return !(residuals[k] < size_[k]); }));
    measure(open);
    for (const int k : open) report_.endings[k].first_residual = report_.endings[k].true_residual;
    return open.where([&](int k) { return left_[k].stage != Remainder::Stage::done; });
  }

  // Returns its norms.
  Scalars update_residual(const Mask& open) {
    quarks_.dirac().full(r_, x_, {open});
    return roots(blas::axpbyz_norm(r_, 1, b_, -1, r_, open));
  }

  // Where times do not couple, x vanishes on the slices where b does. Modes and aggregates leak into them.
  void clear_idle_slices(const Mask& open) {
    for (const int k : open) {
      TimeProfile factors = b_slices_[k];
      for (double& factor : factors) factor = factor > 0 ? 1 : 0;
      scale_time_slices(x_, k, factors);
    }
  }

  // Finds the true residuals, and what is left to do.
  void measure(const Mask& open) {
    if (!open) return;
    if (quarks_.traits().time_hop == 0) clear_idle_slices(open);
    const Scalars residuals = update_residual(open);
    const std::vector<TimeProfile> r = time_slice_norms(r_.select(open));
    const std::vector<TimeProfile> x = time_slice_norms(x_.select(open));
    for (int i = 0; i < open.size(); i++) {
      const int k = open[i];
      const double relative = report_.endings[k].true_residual = residuals[k] / size_[k];
      left_[k] = relative <= goal_.tolerance
                     ? slice_remainder(quarks_.traits(), {b_slices_[k], x[i], r[i]}, goal_.tolerance)
                     : whole_remainder(times(), size_[k], residuals[k], goal_.tolerance);
    }
  }

  SolveReport start(const Mask& open) {
    Field solution = x_.select(open);
    return iterate(solution, b_.select(open), open, 1);
  }

  SolveReport correct(const Mask& open) {
    Scalars scale(open.size(), 0);
    for (int i = 0; i < open.size(); i++) {
      const Remainder& left = left_[open[i]];
      scale[i] = std::ldexp(1.0, -std::ilogb(left.size));
      TimeProfile factors(times());
      for (int t = 0; t < times(); t++) factors[t] = left.open[t] ? scale[i] : 0;
      scale_time_slices(r_, open[i], factors);
    }
    Field solution = x_.select(open);
    Field step = solution.like();
    SolveReport pass = iterate(step, r_.select(open), open, scale);
    blas::axpy(solution, 1 / scale, step);
    return pass;
  }

  // Returns the sources that go on: those that are not done, and for which this pass has at least halved what is left.
  Mask judge(const Mask& open, const SolveReport& pass) {
    const std::vector<Remainder> earlier = left_;
    measure(open);
    Mask gaining;
    for (int i = 0; i < open.size(); i++) {
      const int k = open[i];
      Ending& ending = report_.endings[k];
      ending.iterations += pass.endings[i].iterations;
      const Remainder& before = earlier[k];
      const Remainder& now = left_[k];
      const Reason reason = pass.endings[i].reason;
      ending.reason = now.stage == Remainder::Stage::done ? Reason::converged
                      : !std::isfinite(now.size)          ? Reason::breakdown
                      : reason == Reason::converged       ? Reason::stalled
                                                          : reason;
      if (ending.reason == Reason::stalled && (now.size < before.size / 2 || now.stage > before.stage)) gaining.add(k);
      b_.context().log.print(Verbosity::verbose,
                             fmt::format("Source {}: {} iterations, |b - Mx|/|b| = {:e}, {} time slices to go", k,
                                         ending.iterations, ending.true_residual,
                                         ending.reason == Reason::converged ? 0 : std::ranges::count(now.open, true)));
    }
    if (report_.iterations() < goal_.max_iterations) return gaining;
    for (const int k : gaining) report_.endings[k].reason = Reason::iteration_limit;
    return {};
  }

  const Quarks& quarks_;
  const Pass& pass_;
  const Goal& goal_;
  Field x_;
  Field b_;
  Field r_;
  Scalars scale_; // by which b has been multiplied
  Scalars size_;  // of b
  std::vector<TimeProfile> b_slices_;
  std::vector<Remainder> left_;
  SolveReport report_;
};

} // namespace

SolveReport solve_to_goal(const Quarks& quarks, const Pass& pass, Field& x, const Field& b, const Goal& goal) {
  const Normalised source = normalise(b);
  SolveReport report = Passes(quarks, pass, x, source, goal).run();
  blas::ax(x, 1 / source.scale, source.changed);
  return report;
}

std::string describe_failure(const SolveReport& report, double tolerance, std::string_view tolerance_name) {
  const auto failed = [](const Ending& ending) { return ending.reason != Reason::converged; };
  const auto first = std::ranges::find_if(report.endings, failed);
  return fmt::format(
      "{} of {} solves did not converge: source {} {} after {} iterations, at a residual of {:.2e} with "
      "{} {}{}",
      std::ranges::count_if(report.endings, failed), report.endings.size(), first - report.endings.begin(),
      name_of(first->reason), first->iterations, first->true_residual, tolerance_name, tolerance,
      first->true_residual <= tolerance ? ", before the time slices far from the source were accurate" : "");
}

} // namespace quiver
