// The vector kernels for which the host does not wait. Their coefficients a, b, c may be on the device, and they return
// a handle to their sums, in the order given. Otherwise they are like those of blas.hpp, and so are the operands marked
// *.
#pragma once

#include "blas/blas.hpp"
#include "runtime/on_device.hpp"
#include "runtime/reduction.hpp"

#include <span>

namespace quiver::blas::queued {

// z* = a x + b y*, for real a and b
void axpbyz(Field& z, const Field& x, const Field& y, OnDevice ab, const Mask& live);
// z* = c x + a y + b z, for real c
void cxpaypbz(Field& z, const Field& x, const Field& y, OnDevice abc, const Mask& live);
// y* += a x; x = b z + c x, for real a, b and c
void axpy_bzpcx(Field& y, Field& x, const Field& z, OnDevice abc, const Mask& live);
// |x|^2
Reduction norm2(const Field& x, const Live& live);
// |y*|^2, <x,y>, |x|^2
Reduction norm_dot_norm(const Field& x, const Field& y, const Live& live);
// y* += a x, for real a; |y|^2, Re <x,y>
Reduction axpy_norm_dot(Field& y, Reals a, const Field& x, const Live& live);
Reduction axpy_norm_dot(Field& y, const Field& x, OnDevice a, const Live& live);
// y* += a x; |y|^2
Reduction caxpy_norm(Field& y, const Field& x, OnDevice a, const Mask& live);
// z* += a x + b y; y -= b w; <v,y>, |y|^2
Reduction caxpbypz_ymbw_dot_norm(Field& z, Field& y, const Field& x, const Field& w, const Field& v, OnDevice ab,
                                 const Mask& live);
// x* += Re a q* + Im a p; q = Re b q + Im b p
void update_shifted(Field& x, Field& q, const Field& p, OnDevice ab, const Mask& live);

inline constexpr int most_accumulated = 8;
// y* += the sum of a_i x_i, where the a_i are doubles in a row
void accumulate(Field& y, std::span<const Field> x, OnDevice a, const Mask& live);

} // namespace quiver::blas::queued
