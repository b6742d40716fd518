#include "solvers/recurrences.hpp"

#include "target/compile_step.hpp"

#include <array>
#include <limits>

namespace quiver {
namespace {

using Number = Complex<double>;

QUIVER_INLINE bool is_ordinary(double size) {
  return size >= std::numeric_limits<double>::min() && size <= std::numeric_limits<double>::max();
}

QUIVER_INLINE bool is_ordinary(Number z) { return is_ordinary(std::fabs(z.re) + std::fabs(z.im)); }

QUIVER_INLINE void end_iteration(Convergence& c, double rr, int position) {
  c.history[position] = c.rr = rr;
  c.peak = std::fmax(c.peak, rr);
  c.left--, c.made++;
  if (c.failure == Failure::none && !(rr <= std::numeric_limits<double>::max())) c.failure = Failure::breakdown;
}

// An iteration that cannot be made counts too.
QUIVER_INLINE void give_up(Convergence& c, Failure why, int position) {
  c.failure = why;
  end_iteration(c, c.rr, position);
}

struct CgLength {
  using State = CgScalars;
  static QUIVER_INLINE void run(State& s, const StepSums& sums, int position) {
    const double pap = sums[0][0];
    if (!s.convergence.halts() && !(pap > 0 && is_ordinary(s.convergence.rr / pap)))
      give_up(s.convergence, pap < 0 ? Failure::indefinite : Failure::breakdown, position);
    s.alpha[position] = s.convergence.halts() ? 0 : s.convergence.rr / pap;
    s.length[0] = {-s.alpha[position], 0};
  }
};

struct CgTurn {
  using State = CgScalars;
  // Returns beta, or 0 if no iteration was made.
  static QUIVER_INLINE double run(State& s, const StepSums& sums, int position) {
    double beta = 0;
    if (!s.convergence.halts()) {
      const double change = s.length[0].re * sums[0][1]; // Re <r, r - old r>
      beta = (change > 0 ? change : sums[0][0]) / s.convergence.rr;
      s.old_rr = s.convergence.rr;
      end_iteration(s.convergence, sums[0][0], position);
    }
    s.turn[0] = {s.convergence.halts() ? 0.0 : 1.0, 0};
    s.turn[1] = {s.convergence.halts() ? 1 : beta, 0};
    return beta;
  }
};

struct BicgstabHalf {
  using State = BicgstabScalars;
  static QUIVER_INLINE void run(State& s, const StepSums& sums, int position) {
    s.step[0] = {};
    if (!s.convergence.halts()) {
      s.sigma = {sums[0][1], sums[0][2]};
      if (const Number alpha = State::quotient(s.rho, s.sigma); is_ordinary(alpha))
        s.step[0] = alpha;
      else
        give_up(s.convergence, Failure::breakdown, position);
    }
    s.half_step[0] = -s.step[0];
  }
};

struct BicgstabStep {
  using State = BicgstabScalars;
  static QUIVER_INLINE void run(State& s, const StepSums& sums, int /*position*/) {
    constexpr double limit = 0.7;
    s.step[1] = {};
    if (s.convergence.halts()) return;
    // The minimising omega can be so small that rho loses its digits. Keeping it from that costs a little now and saves
    // iterations later (Sleijpen and van der Vorst, Numer. Algorithms 10, 1995).
    const Number least = (1 / sums[0][0]) * Number{sums[0][1], -sums[0][2]};
    const double cosine2 = abs2(least) * (sums[0][0] / sums[1][0]);
    const Number omega = cosine2 < limit * limit ? (limit / std::sqrt(cosine2)) * least : least;
    s.omega = s.step[1] = is_ordinary(omega) ? omega : Number{};
  }
};

struct BicgstabTurn {
  using State = BicgstabScalars;
  static QUIVER_INLINE void run(State& s, const StepSums& sums, int position) {
    if (!s.convergence.halts()) {
      if (!is_ordinary(s.omega)) s.convergence.failure = Failure::breakdown;
      s.rho = {sums[0][0], sums[0][1]};
      end_iteration(s.convergence, sums[0][2], position);
    }
    s.prepare_turn();
  }
};

struct ShiftLength {
  using State = ShiftScalars;
  static QUIVER_INLINE void run(State& s, const StepSums& sums, int position) { CgLength::run(s.cg, sums, position); }
};

struct ShiftTurn {
  using State = ShiftScalars;
  static QUIVER_INLINE void run(State& s, const StepSums& sums, int position) {
    const double alpha = -s.cg.length[0].re;
    const double beta = CgTurn::run(s.cg, sums, position);
    const bool moves = alpha > 0 && s.cg.convergence.failure == Failure::none;
    s.update[0] = {}, s.update[1] = {1, 0};
    s.base_update[0] = {moves ? alpha : 0, 0}, s.base_update[1] = s.cg.turn[0], s.base_update[2] = s.cg.turn[1];
    if (!moves || !s.live) return;
    s.diagonal = std::fmax(s.diagonal, 1 / alpha + s.last_beta_over_alpha);
    s.ratio = 1 / (1 + alpha * (s.shift + s.last_beta_over_alpha * (1 - s.ratio)));
    const double a = alpha * s.ratio;
    const double c = beta * s.ratio * s.ratio;
    s.update[0] = {a, a * s.zeta};
    s.zeta *= s.ratio;
    s.update[1] = {c, beta * s.zeta * (s.ratio - 1)};
    s.rr = s.zeta * s.zeta * s.cg.convergence.rr;
    s.xx += a * (2 * s.xp + a * s.pp);
    s.xp = c * (s.xp + a * s.pp);
    s.pp = s.rr + c * c * s.pp;
    s.last_beta_over_alpha = beta / alpha;
  }
};

} // namespace

const void* compiled(Step step) {
  return std::array{compile_step<CgLength>(),     compile_step<CgTurn>(),       compile_step<BicgstabHalf>(),
                    compile_step<BicgstabStep>(), compile_step<BicgstabTurn>(), compile_step<ShiftLength>(),
                    compile_step<ShiftTurn>()}
      .at(static_cast<std::size_t>(step));
}

} // namespace quiver
