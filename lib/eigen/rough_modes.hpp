// The low modes of a Hermitian positive matrix, as well as a preconditioner needs them, and no better: block Lanczos on
// a Chebyshev polynomial, with no restart. The polynomial runs on batches in the format in which the vectors are
// stored, which may be half precision. Every call is collective.
//
// The lowest modes lie so close in the polynomial that they come apart only once the Krylov space holds all modes below
// the cut. The next block is then no larger than the polynomial is above the cut, and that ends the search.
#pragma once

#include "eigen/density.hpp"

namespace quiver::eig {

inline constexpr int rough_block = 12;

struct RoughPlan {
  Interval damped; // from the cut to above all eigenvalues
  double lowest;   // about the least eigenvalue
  int most_blocks;
  // If 0, all below the cut, which is lowered should they not fit. Otherwise that many smooth vectors, from all blocks.
  int kept = 0;
  double lead = 2; // the first block's polynomial has so many times the degree

  [[nodiscard]] int degree() const;
};

// The vectors that the Krylov space will hold, and a plan with room for more, since a count is only an estimate.
double expected_basis(double modes);
RoughPlan plan_to_find(const ModeCount& count, double modes, double dimension);

// Ritz pairs, in rising order.
struct RoughModes {
  Field vectors;
  std::vector<double> values;
  double gap = 0; // from the last of them to the cut, if no mode is left below that
};

RoughModes rough_modes(const LinearOperator& matrix, const Field& like, RoughPlan plan,
                       const Noise& noise = plain_noise);
// The Ritz pairs in the span of independent vectors, which it overwrites.
RoughModes ritz_pairs(const LinearOperator& matrix, Field vectors);

} // namespace quiver::eig
