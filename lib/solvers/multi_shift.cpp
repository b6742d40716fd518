// Multi-shift CG (Jegerlehner, hep-lat/9612014), in two stages.
//
// CG on the least shift gives the others for a vector update each: their residuals are zeta r. Nothing can refresh
// those, so a shift leaves this recursion when it has converged or when rounding errors have overtaken its residual.
// Then all that miss their true residual are polished by CG as one batch, which reads the links once for all of them.
// If the least shift needs that as well, it joins the batch as soon as it is alone.
//
// A shifted direction is kept as zeta p + q. Built from r, as is usual, it would not share the rounding errors in p,
// and the matrix would magnify the difference.
#include "solvers/multi_shift.hpp"

#include "blas/blas.hpp"
#include "blas/shift_update.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"
#include "solvers/normalise.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

bool has_test(const Stop& stop, int k) {
  return stop.relative[k] > 0 || stop.absolute[k] > 0 || stop.heavy_quark[k] > 0;
}

// The scalars of one shifted system.
struct System {
  double shift;  // above the least
  double target; // for |r|^2
  double zeta = 1;
  double ratio = 1; // of zeta to the one before
  double rr = 0;
  double pp = 0; // |p|^2, Re <x,p> and |x|^2, as they would be without rounding
  double xp = 0;
  double xx = 0;
};

class Recursion {
public:
  Recursion(const LinearOperator& matrix, const Field& x, const Field& b, double bb, const Scalars& shifts,
            const Stop& stop, Format sloppy)
      : stop_(stop), bb_(bb), base_(static_cast<int>(std::ranges::min_element(shifts) - shifts.begin())),
        shifted_(matrix, shifts[base_]), matrix_(shifts[base_] == 0 ? matrix : shifted_), r_(b.like(sloppy)),
        p_(r_.like()), x_(more_precise(sloppy) < x.format() ? x.like(more_precise(sloppy)) : x), q_(x_.like()),
        live_(Mask::first(x.size())), tested_(live_.where([&](int k) { return has_test(stop, k); })) {
    for (const int k : live_) {
      double target = stop.relative[k] > 0 ? square(stop.relative[k]) * bb : tested_.has(k) ? HUGE_VAL : 0;
      if (stop.absolute[k] > 0) target = std::min(target, square(stop.absolute[k]));
      systems_.push_back({.shift = shifts[k] - shifts[base_], .target = target, .rr = bb, .pp = bb});
    }
    blas::copy(r_, b);
    blas::copy(p_, r_);
    blas::zero(x_);
    blas::zero(q_);
  }

  void run() {
    Field ap = r_.like();
    double rr = bb_;
    for (; iterations_ < stop_.max_iterations && goes_on(); iterations_++) {
      const double alpha = rr / matrix_.apply_hermitian(ap, p_)[0];
      if (!(alpha > 0 && std::isfinite(alpha))) return; // polishing will name the trouble
      const blas::NormAndChange sums = blas::axpy_cg_norm(r_, -alpha, ap);
      if (!std::isfinite(sums.norm2[0])) return;
      const double beta = (sums.change[0] > 0 ? sums.change[0] : sums.norm2[0]) / rr;
      rr = sums.norm2[0];
      advance(alpha, beta, rr);
      if (const Log& log = r_.context().log; log.shows(Verbosity::verbose))
        log.print(Verbosity::verbose, fmt::format("MultiShift CG: {} iterations, |r|/|b| = {:e}, {} shifts left",
                                                  iterations_ + 1, std::sqrt(rr / bb_), live_.size()));
    }
  }

  [[nodiscard]] const Field& solutions() const { return x_; }
  [[nodiscard]] int iterations() const { return iterations_; }
  [[nodiscard]] double residual(int k) const { return std::sqrt(systems_[k].rr / bb_); }
  // Whether a shift with a test of its own stopped short of it.
  [[nodiscard]] bool fell_short() const {
    return std::ranges::any_of(tested_, [&](int k) { return !meets_tests(k, systems_[k].rr); });
  }

private:
  // The heavy-quark residual is taken to be |r| / |x|; polishing sees to the real one.
  [[nodiscard]] bool meets_tests(int k, double rr) const {
    return rr <= systems_[k].target &&
           (stop_.heavy_quark[k] <= 0 || rr <= square(stop_.heavy_quark[k]) * systems_[k].xx);
  }

  // The |r|^2 that rounding errors in the matrix leave, at the least.
  [[nodiscard]] double floor(int k) const {
    return square(0.1 * epsilon(r_.format()) * (diagonal_ + systems_[k].shift)) * systems_[k].xx;
  }

  bool goes_on() {
    live_ = live_.where([&](int k) { return !meets_tests(k, systems_[k].rr) && systems_[k].rr > floor(k); });
    if (tested_ && !live_.where([&](int k) { return tested_.has(k); })) return false;
    if (live_.size() == 1 && live_[0] == base_) {
      const bool sloppy = r_.format() < x_.format();
      return !sloppy || (iterations_ > 0 && meets_tests(base_, floor(base_)));
    }
    return static_cast<bool>(live_);
  }

  void advance(double alpha, double beta, double rr) {
    const int n = x_.size();
    Scalars a(n, 0), b(n, 0), c(n, 0), d(n, 0);
    diagonal_ = std::max(diagonal_, 1 / alpha + last_beta_over_alpha_);
    for (const int k : live_) {
      System& s = systems_[k];
      s.ratio = 1 / (1 + alpha * (s.shift + last_beta_over_alpha_ * (1 - s.ratio)));
      a[k] = alpha * s.ratio;
      b[k] = a[k] * s.zeta;
      s.zeta *= s.ratio;
      c[k] = beta * square(s.ratio);
      d[k] = beta * s.zeta * (s.ratio - 1);
      s.rr = square(s.zeta) * rr;
      s.xx += a[k] * (2 * s.xp + a[k] * s.pp);
      s.xp = c[k] * (s.xp + a[k] * s.pp);
      s.pp = s.rr + square(c[k]) * s.pp;
    }
    last_beta_over_alpha_ = beta / alpha;

    Field directions = p_.like(p_.format(), 0);
    while (directions.size() < n) directions.append(p_);
    blas::update_shifted(x_, q_, directions, a, b, c, d, live_.where([&](int k) { return k != base_; }));
    if (Field x = x_[base_]; live_.has(base_))
      blas::axpy_zpbx(x, p_, alpha, r_, beta);
    else
      blas::axpbyz(p_, 1, r_, beta, p_);
  }

  const Stop& stop_;
  const double bb_;
  const int base_;
  const Shifted shifted_;
  const LinearOperator& matrix_;
  Field r_;
  Field p_;
  Field x_; // these two are one format above the sloppy one, so that their own rounding does not count
  Field q_;
  Mask live_;
  const Mask tested_;
  std::vector<System> systems_;
  int iterations_ = 0;
  double last_beta_over_alpha_ = 0;
  double diagonal_ = 0; // the largest of the Lanczos matrix: about the mean eigenvalue
};

// What a shift without a test is polished to: the residual that the recursion gave it, or would have given it.
Scalars polishing_targets(const Recursion& recursion, const Stop& stop, const Field& x) {
  const double least = std::pow(10, 4 - 2 * bytes_per_real(std::max(x.format(), Format::f32)));
  double most = HUGE_VAL;
  for (int k = 0; k < x.size() && recursion.fell_short(); k++)
    if (stop.relative[k] > 0) most = std::min(most, stop.relative[k]);
  Scalars targets(x.size(), 0);
  for (int k = 0; k < x.size(); k++)
    targets[k] = has_test(stop, k) ? stop.relative[k] : std::max(least, std::min(most, 1.1 * recursion.residual(k)));
  return targets;
}

} // namespace

SolveReport solve_shifted(const LinearOperator& matrix, Field& x, const Field& b, const Scalars& shifts,
                          const ShiftSettings& settings) {
  require_same_shape(x, b, "multi-shift solve");
  require(b.size() == 1 && x.size() > 0 && x.size() == shifts.size() && x.format() == b.format(),
          "multi-shift solve: {} solutions in {} precision for {} shifts and {} sources in {}", x.size(),
          name_of(x.format()), shifts.size(), b.size(), name_of(b.format()));
  const NamedRange range("multi-shift solve");
  const Normalised source = normalise(b);
  SolverSettings polishing{
      .stop = settings.stop, .sloppy = settings.polishing, .reliable_delta = settings.reliable_delta};
  polishing.stop.absolute = settings.stop.absolute * source.scale;

  int shared_iterations = 0;
  Scalars iterated(x.size(), 0);
  if (source.norm2[0] > 0) {
    Recursion recursion(matrix, x, source.b, source.norm2[0], shifts, polishing.stop,
                        std::min(settings.sloppy, x.format()));
    recursion.run();
    blas::copy(x, recursion.solutions());
    shared_iterations = recursion.iterations();
    for (int k = 0; k < x.size(); k++) iterated[k] = recursion.residual(k);
    polishing.stop.relative = polishing_targets(recursion, polishing.stop, x);
    polishing.stop.max_iterations -= shared_iterations;
  }

  const int most = largest_batch(x, polishing, x.vector_bytes() * (x.size() + 2));
  SolveReport report = in_parts(x.size(), most, polishing, [&](int first, int count, const SolverSettings& of_part) {
    Field sources = b.like(b.format(), 0);
    while (sources.size() < count) sources.append(source.b);
    Field part = x.part(first, count);
    return solve_quietly(Shifted(matrix, slice(shifts, first, count)), part, sources, of_part, Guess::given);
  });
  if (source.changed) blas::ax(x, 1 / source.scale[0]);
  for (int k = 0; Ending & ending : report.endings) {
    if (ending.iterations == 0) ending.iterated_residual = iterated[k];
    ending.iterations += shared_iterations;
    k++;
  }
  polishing.stop.absolute = settings.stop.absolute;
  announce(b.context().log, "MultiShift CG", polishing.stop, report, "shift");
  return report;
}

} // namespace quiver
