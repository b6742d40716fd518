// Some eigenpairs A v = lambda v at one end of an operator's spectrum. Only the operator and the vector kernels touch
// the fields. Every call is collective, and gives the same bits each time.
#pragma once

#include "dirac/linear_operator.hpp"

#include <cstdint>
#include <string>

namespace quiver {

// Which eigenvalues are wanted, and the order in which they are returned.
enum class Spectrum { smallest_real, largest_real, smallest_modulus, largest_modulus, smallest_imag, largest_imag };

// Lanczos iterates on a Chebyshev polynomial of A that is small on the part of the spectrum that is not wanted. What is
// left out here it finds itself, and it corrects what would hide a wanted eigenvalue.
struct Acceleration {
  int degree = 0;
  std::optional<double> lower = {}; // the ends of the part that is not wanted
  std::optional<double> upper = {};
};

inline constexpr int largest_eigen_block = 64;
inline constexpr int largest_eigen_basis = 16384;

struct EigenSettings {
  int count = 1;
  Spectrum spectrum = Spectrum::smallest_real;
  // Of the true residual |A v - lambda v| with |v| = 1.
  double tolerance = 1e-6;
  int basis = 0; // vectors in the Krylov space before a restart; chosen if 0
  int block = 1; // vectors to which the operator is applied at once
  int max_restarts = 100;
  std::optional<Acceleration> acceleration = {};
  // The search goes on from fresh noise, orthogonal to what it has found, until nothing better turns up. Without this,
  // a repeated eigenvalue may be returned too few times.
  bool complete = true;
  // Fills a batch with start vectors that differ from seed to seed; fill_with_noise if empty. Fields with numbers that
  // must stay zero need it, and `dimension`.
  std::function<void(Field&, std::uint64_t seed)> noise = {};
  std::int64_t dimension = 0; // of the space; if 0, all the numbers of a vector
};

// Failing to converge is a result: the pairs are then the best that were found.
struct [[nodiscard]] Eigenpairs {
  Field vectors; // of norm 1, and orthogonal if A is Hermitian
  std::vector<std::complex<double>> values = {};
  std::vector<double> residuals = {}; // true
  bool converged = false;
  bool stalled = false; // rounding errors kept it from converging
  int restarts = 0;
  std::int64_t applications = 0; // of A, to one vector
  std::string ending = {};       // one line that says how it went, with the numbers
};

// Throws if the settings make no sense, or are too large for the space or the device's memory.
void check_eigenproblem(const Field& like, const EigenSettings& settings);

// Both work on vectors of the shape and format of `like`, single or double precision, which is not read and may be an
// empty batch. They make that check before any work.

// Thick-restart Lanczos for a Hermitian A, such as Normal(M) (Wu and Simon, SIAM J. Matrix Anal. Appl. 22, 2000).
// It throws if A is not Hermitian.
Eigenpairs lanczos(const LinearOperator& matrix, const Field& like, const EigenSettings& settings);
// Restarted Arnoldi for any A (Stewart, SIAM J. Matrix Anal. Appl. 23, 2001). It has no acceleration.
Eigenpairs arnoldi(const LinearOperator& matrix, const Field& like, const EigenSettings& settings);

// Turns eigenpairs of K^dagger K into singular values of K and their right vectors, and returns the left ones, K v / |K
// v|.
Field to_singular_triplets(const LinearOperator& k, Eigenpairs& pairs);

} // namespace quiver
