// What a solve is asked to do, and what it answers.
#pragma once

#include "core/format.hpp"
#include "core/interval.hpp"
#include "core/per_source.hpp"

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace quiver {

class Deflation;
class Field;
class LinearOperator;
class Preconditioner;

constexpr double square(double x) { return x * x; }

enum class Method {
  cg,
  pcg,
  block_cg,
  cgne,
  cgnr,
  ca_cg,
  ca_cgne,
  ca_cgnr,
  bicgstab,
  bicgstab_l,
  gcr,
  ca_gcr,
  mr,
};

// "CG", "BiCGstab", ...
std::string_view name_of(Method method);
// Whether the matrix must be Hermitian and positive.
bool needs_hermitian(Method method);

// Every test that is set must hold, for the true residual r = b - A x. Zero leaves a test out. With no test at all, a
// solve runs until it can do no better.
struct Stop {
  Scalars relative = 0;    // |r| <= relative |b|
  Scalars absolute = 0;    // |r| <= absolute
  Scalars heavy_quark = 0; // the root of the mean over sites of |r|^2 / |x|^2
  int max_iterations = 10000;
  int heavy_quark_interval = 10; // iterations between looks at the heavy-quark residual
  // A further limit, which its owner may lower while the solve runs.
  const int* ceiling = nullptr;
  // |b|^2 to use in the relative test and the report, if b is itself the residual of a larger problem.
  std::optional<Scalars> source_norm2 = {};
};

// The relative residual at which system k may end, for a source of this |b|^2 and a solution in this format. A
// heavy-quark target stands in if there is no other.
double goal_of(const Stop& stop, int k, double bb, Format format);

// The polynomials from which an s-step method builds its vectors: powers, or those of Chebyshev on an interval that
// holds the spectrum.
struct Basis {
  bool chebyshev = false;
  double lower = 0;
  double upper = -1; // estimated if negative
};

// Low modes with which a method for Hermitian matrices improves its guess, at the start and as the residual falls.
struct Deflating {
  // Called once in each solve, with the matrix that is iterated on and a batch of its vectors.
  std::function<Deflation(const LinearOperator&, const Field& like)> space;
  int vectors = 0;       // that it has yet to compute, so that batches leave room for them
  double restart = 5e-5; // the residual is deflated again after falling this far, or sooner if the modes are poor
};

struct SolverSettings {
  Method method = Method::cg;
  Stop stop = {};
  // The format in which iterations start. It never exceeds that of x, and rises by itself if it proves too coarse.
  Format sloppy = Format::f64;
  // Whether it may also rise, and CG may become block CG, where that saves enough iterations to be faster.
  bool may_change_for_speed = true;
  // The residual is recomputed in the format of x once it has fallen by this factor.
  double reliable_delta = 0.1;
  // A solve has stalled after this many such updates in a row that show rounding errors and no gain.
  int patience = 3;
  // GCR's restart length, the l of BiCGStab(l), or the s of an s-step method.
  int krylov_size = 8;
  // The approximate low modes that GCR keeps over a restart. With any, it is equivalent to GMRES-DR.
  int recycled = 0;
  Basis basis = {};
  double relaxation = 1; // of MR's steps
  // For GCR and PCG.
  std::shared_ptr<Preconditioner> preconditioner = {};
  // About where the eigenvalues lie, if the matrix is Hermitian and the quark mass tells.
  std::optional<Interval> spectrum = {};
  // If the systems' matrices differ: by what multiple of 1 each exceeds the matrix that `spectrum` describes.
  Scalars shifts = 0;
  // Trust the iterated residual, and end where a refresh would be due. For inner solves.
  bool rough = false;
  // Called after each iteration with its number and the largest relative residual in the batch.
  std::function<void(int, double)> on_iteration = {};
  std::optional<Deflating> deflation = {};
  // Whether solve_dirac prints how each system ended.
  bool announced = true;
};

// Whether x holds an initial guess. If not, it is never read.
enum class Guess { zero, given };

enum class Reason {
  converged,
  iteration_limit,
  stalled,    // rounding errors allow no further gain
  breakdown,  // the recursion met a zero divisor, overflowed or diverged
  indefinite, // the method needs a positive operator, and this one is not
};

std::string_view name_of(Reason reason);

// How one right-hand side ended. Residuals are relative to |b|, and 0 if b is.
struct Ending {
  Reason reason = Reason::converged;
  int iterations = 0;
  double true_residual = 0;
  double iterated_residual = 0;
  double heavy_quark = 0;    // true, whether or not it was a test
  double first_residual = 1; // of the initial guess
  bool in_block = false;     // CG became block CG
};

struct [[nodiscard]] SolveReport {
  std::vector<Ending> endings;

  [[nodiscard]] bool converged() const {
    return std::ranges::all_of(endings, [](const Ending& e) { return e.reason == Reason::converged; });
  }
  // Of the batch: those of its slowest member.
  [[nodiscard]] int iterations() const {
    int most = 0;
    for (const Ending& e : endings) most = std::max(most, e.iterations);
    return most;
  }
};

} // namespace quiver
