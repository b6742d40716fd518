// Kernels on sets of fields, of any size, each in one launch. All fields of a call are batches of one size, and every
// right-hand side has its own matrix. The fields of a set share a format; y and w may have a more precise one than x.
#pragma once

#include "blas/blas.hpp"

#include <Eigen/Core>

namespace quiver::blas {

using Set = std::vector<Field>;
using Matrix = Eigen::MatrixXcd;
// One for each right-hand side; empty for those that are not live. A single one serves as coefficients for all.
using Matrices = std::vector<Matrix>;

// The vectors of one batch, as a set of batches of one.
Set as_set(const Field& batch);

// Entry (i, j) is <x_i, y_j>. Collective, with one message.
Matrices dot_block(const Set& x, const Set& y, const Live& live = {});
// The same where the result is known to be Hermitian, as with y = x or y = A x. Only the upper triangle is summed.
Matrices hermitian_dot_block(const Set& x, const Set& y, const Live& live = {});

// In the three that follow, no output may be among the x.
// w_j = sum over i of a_ij x_i
void combine(Set& w, const Matrices& a, const Set& x, const Live& live = {});
// y_j += sum over i of a_ij x_i
void caxpy_block(Set& y, const Matrices& a, const Set& x, const Live& live = {});
// w_j = y_j + sum over i of a_ij x_i
void caxpyz_block(Set& w, const Matrices& a, const Set& x, const Set& y, const Live& live = {});

} // namespace quiver::blas
