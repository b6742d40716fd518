// Work on a batch as the basis of a subspace, in single or double precision. Every call is collective.
#pragma once

#include "eigen/eigensolver.hpp"
#include "eigen/small_problems.hpp"

namespace quiver::eig {

// How many vectors get the operator at once, where there is a choice.
inline constexpr int vectors_at_once = 8;
// A rotation works on one part of the sites after another, and needs this fraction of its inputs and outputs.
inline constexpr int rotation_parts = 8;

// V = V Y, in place. Y has no more columns than rows, and the batch shrinks to their number.
void rotate(Field& vectors, const Matrix& y);

// The Rayleigh quotients and true residuals of vectors, which it gives norm 1. The other members keep their defaults.
Eigenpairs measure(const LinearOperator& matrix, const Field& vectors);

// Turns independent vectors into the orthonormal Ritz vectors of a Hermitian operator, in order of the key.
Eigenpairs rayleigh_ritz(const LinearOperator& matrix, Field vectors, const Key& key);

// The first `count` in order of the key. The other members stay.
Eigenpairs most_wanted(const Eigenpairs& pairs, int count, const Key& key);
// Adds the vectors, values and residuals of `more`.
void join(Eigenpairs& pairs, const Eigenpairs& more);

} // namespace quiver::eig
