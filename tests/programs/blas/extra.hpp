// The kernels of QUDA's blas_test that no solver here uses, in the notation of blas/blas.hpp.
#pragma once

#include "blas/blas.hpp"

namespace quiver::blas {

// y* += a x; x = z + b x
void axpy_zpbx(Field& y, Field& x, Reals a, const Field& z, Reals b, const Live& live = {});
// z* += a x + b y; y -= b w
void caxpbypz_ymbw(Field& z, Field& y, Coefs a, const Field& x, Coefs b, const Field& w, const Live& live = {});
// x = a x; y* += b x
void cabxpy_ax(Field& y, Field& x, Reals a, Coefs b, const Live& live = {});
// y* += a w; z -= a x; w = z + b w
void triple_cg_update(Field& y, Field& z, Field& w, Reals a, const Field& x, Reals b, const Live& live = {});
// y* += a x; z += b x
void caxpy_bxpz(Field& y, Field& z, Coefs a, const Field& x, Coefs b, const Live& live = {});
// y* += a x; x += b z
void caxpy_bzpx(Field& y, Field& x, Coefs a, Coefs b, const Field& z, const Live& live = {});
// x = a x; z* = y* + b x; |z|^2
Scalars cabxpyz_ax_norm(Field& z, Field& x, Reals a, Coefs b, const Field& y, const Live& live = {});
// y* += a x; <z,y>
Complexes caxpy_dot_zy(Field& y, Coefs a, const Field& x, const Field& z, const Live& live = {});
// |x*|^2, |y|^2, Re <y,z>
NormsAndValue triple_cg_reduction(const Field& x, const Field& y, const Field& z, const Live& live = {});
// z_i += a_i x_i; x_i = b_i y + c_i x_i, where z and x are batches and y is one vector: the step of multi-shift CG.
void axpy_bzpcx_block(Field& z, Field& x, Reals a, Reals b, const Field& y, Reals c, const Live& live = {});

} // namespace quiver::blas
