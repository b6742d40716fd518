#include "quarks/inverse.hpp"

#include "blas/blas.hpp"
#include "multigrid/multigrid.hpp"
#include "quarks/remainder.hpp"
#include "runtime/context.hpp"
#include "solvers/dirac_solve.hpp"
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
  Passes(const Quarks& quarks, const Inverse& inverse, Field& x, const Normalised& source, const Goal& goal)
      : quarks_(quarks), inverse_(inverse), goal_(goal), x_(x), b_(source.b), r_(b_.like()), size_(roots(source.norm2)),
        b_slices_(time_slice_norms(b_)), report_{std::vector<Ending>(b_.size())} {
    for (const double size : size_) left_.push_back(whole_remainder(times(), size, size, goal.tolerance));
  }

  SolveReport run() {
    Mask open = Mask::first(b_.size()).where([&](int k) { return size_[k] > 0; });
    blas::zero(x_, Mask::first(b_.size()).without(open));
    for (bool first = true; open; first = false) open = judge(open, first ? start(open) : correct(open));
    return report_;
  }

private:
  [[nodiscard]] int times() const { return b_.lattice().global()[3]; }

  // For the remainders, each multiplied by its scale.
  [[nodiscard]] SolverSettings settings_for(const Mask& open, const Scalars& scale) const {
    const int done = report_.iterations();
    double worst = 0;
    SolverSettings settings;
    settings.announced = false; // its norms are not the caller's, and it is not the last word
    settings.stop.max_iterations = goal_.max_iterations - done;
    settings.stop.relative = 0.1; // so that a pass gains even where residual_ratio is far out
    settings.stop.absolute = Scalars(open.size(), 0);
    for (int i = 0; i < open.size(); i++) {
      settings.stop.absolute[i] = left_[open[i]].aim * scale[i] * quarks_.residual_ratio;
      worst = std::max(worst, left_[open[i]].size / size_[open[i]]);
    }
    settings.on_iteration = [this, done, worst](int n, double residual) { goal_.watch(done + n, worst * residual); };
    return settings;
  }

  SolveReport start(const Mask& open) {
    Field solution = x_.select(open);
    return inverse_(solution, b_.select(open), settings_for(open, 1));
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
    SolveReport pass = inverse_(step, r_.select(open), settings_for(open, scale));
    blas::axpy(solution, 1 / scale, step);
    return pass;
  }

  // Returns the sources that go on: those that are not done, and for which this pass has at least halved what is left.
  Mask judge(const Mask& open, const SolveReport& pass) {
    quarks_.action->full(r_, x_, {open});
    const Scalars residuals = roots(blas::axpbyz_norm(r_, 1, b_, -1, r_, open));
    const std::vector<TimeProfile> r = time_slice_norms(r_.select(open));
    const std::vector<TimeProfile> x = time_slice_norms(x_.select(open));
    Mask gaining;
    for (int i = 0; i < open.size(); i++) {
      const int k = open[i];
      Ending& ending = report_.endings[k];
      ending.iterations += pass.endings[i].iterations;
      ending.true_residual = residuals[k] / size_[k];
      const Remainder before =
          std::exchange(left_[k], ending.true_residual <= goal_.tolerance
                                      ? slice_remainder(quarks_, {b_slices_[k], x[i], r[i]}, goal_.tolerance)
                                      : whole_remainder(times(), size_[k], residuals[k], goal_.tolerance));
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
  const Inverse& inverse_;
  const Goal& goal_;
  Field x_;
  Field b_;
  Field r_;
  Scalars size_; // of b
  std::vector<TimeProfile> b_slices_;
  std::vector<Remainder> left_;
  SolveReport report_;
};

} // namespace

// CG takes the normal error rather than the normal equations, whose residual says little about that of M.
Inverse krylov_inverse(const DiracOperator& action, Method method, std::optional<Format> sloppy) {
  const Route route = needs_hermitian(method) && !action.reduced_is_hermitian() ? Route::normal_error : Route::direct;
  const Format format = sloppy.value_or(action.lattice().context().device.info().is_gpu ? Format::i16 : Format::f32);
  return [&action, method, route, format](Field& x, const Field& b, SolverSettings settings) {
    settings.method = method;
    settings.sloppy = format;
    return solve_dirac(action, x, b, {.even_odd = EvenOdd{}, .route = route}, settings);
  };
}

Inverse multigrid_inverse(const Wilson& action, std::shared_ptr<mg::Multigrid> multigrid,
                          std::optional<Format> sloppy) {
  return [&action, multigrid = std::move(multigrid), sloppy](Field& x, const Field& b, SolverSettings settings) {
    settings.sloppy = sloppy.value_or(Format::f32);
    settings.reliable_delta = 1e-5;
    settings.krylov_size = 12;
    return multigrid->solve(action, x, b, {.even_odd = EvenOdd{}}, settings);
  };
}

SolveReport solve_to_goal(const Quarks& quarks, const Inverse& inverse, Field& x, const Field& b, const Goal& goal) {
  const Normalised source = normalise(b);
  SolveReport report = Passes(quarks, inverse, x, source, goal).run();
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
