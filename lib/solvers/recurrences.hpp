// The scalars of CG, BiCGStab and multi-shift CG, which live on the device, and the steps that advance them
// (targets/step.hpp). The host looks at them only after a run of iterations.
#pragma once

#include "core/complex.hpp"

namespace quiver {

inline constexpr int iterations_in_run = 8;

enum class Failure { none, breakdown, indefinite };

// Where a system stands. Once it halts, its coefficients leave its vectors as they are.
struct Convergence {
  double rr;
  double peak;    // of rr since the last refresh
  double aim;     // it halts when rr falls to this,
  double overdue; // or to this fraction of the peak,
  int left;       // or when it has made this many more iterations
  int made;       // since the solve began
  Failure failure;
  double history[iterations_in_run]; // rr after each iteration of the run

  [[nodiscard]] QUIVER_INLINE bool halts() const {
    return failure != Failure::none || left <= 0 || !(rr > aim && rr > overdue * peak);
  }
};

// Each array of complex numbers holds the coefficients of one kernel in blas/queued.hpp.

struct CgScalars {
  Convergence convergence;
  double old_rr;
  Complex<double> turn[3];
  Complex<double> length[3];
  double alpha[iterations_in_run];
};

struct BicgstabScalars {
  Convergence convergence;
  Complex<double> rho;   // <shadow, r>
  Complex<double> sigma; // <shadow, v>
  Complex<double> omega;
  Complex<double> turn[3];
  Complex<double> half_step[3];
  Complex<double> step[3];

  // Sets `turn` for the next iteration.
  QUIVER_INLINE void prepare_turn() {
    const Complex<double> beta = quotient(rho, sigma * omega);
    const bool halts = convergence.halts();
    turn[0] = halts ? Complex<double>{} : -(beta * omega);
    turn[1] = halts ? Complex<double>{1, 0} : beta;
    turn[2] = {halts ? 0.0 : 1.0, 0};
  }

  // Without overflow in the square of b.
  static QUIVER_INLINE Complex<double> quotient(Complex<double> a, Complex<double> b) {
    const double scale = 1 / std::fmax(std::fabs(b.re), std::fabs(b.im));
    return (scale / abs2(scale * b)) * (a * conj(scale * b));
  }
};

// One shift. Each has its own copy of the CG that they all follow.
struct ShiftScalars {
  CgScalars cg;
  double shift; // above the least
  double zeta;
  double ratio; // of zeta to the one before
  double rr;
  double pp; // |p|^2, Re <x,p> and |x|^2, as they would be without rounding
  double xp;
  double xx;
  double last_beta_over_alpha;
  double diagonal; // the largest of the Lanczos matrix: about the mean eigenvalue
  bool live;
  Complex<double> update[3];
  Complex<double> base_update[3];
};

// The steps, each with the sums that it takes.
enum class Step {
  cg_length,     // <p, A p>
  cg_turn,       // |r|^2, Re <A p, r>
  bicgstab_half, // the products of v
  bicgstab_step, // the products of t; |s|^2
  bicgstab_turn, // <shadow, r>, |r|^2
  shift_length,  // these two as CG's
  shift_turn,
};

const void* compiled(Step step);

} // namespace quiver
