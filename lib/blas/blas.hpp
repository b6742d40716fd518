// Fused vector kernels. Each works on a whole batch in one launch, with coefficients and sums for each right-hand
// side. Outputs come first, steps run left to right, and <x,y> = sum of conj(x) y. Those that return sums are
// collective; sums are in double precision and do not depend on how the kernel is launched.
//
// All operands have one format, except that those marked * may share a more precise one.
#pragma once

#include "fields/field.hpp"

namespace quiver::blas {

using Reals = const Scalars&;
using Coefs = const Complexes&;

void zero(Field& x, const Live& live = {});
// y = x, and y = a x, between any two formats
void copy(Field& y, const Field& x, const Live& live = {});
void scaled_copy(Field& y, Reals a, const Field& x, const Live& live = {});

// x = a x
void ax(Field& x, Reals a, const Live& live = {});
// z* = a x + b y*
void axpbyz(Field& z, Reals a, const Field& x, Reals b, const Field& y, const Live& live = {});
// y* += a x
inline void axpy(Field& y, Reals a, const Field& x, const Live& live = {}) { axpbyz(y, a, x, 1, y, live); }
// w* = a x + b y + c z*
void axpbypczw(Field& w, Reals a, const Field& x, Reals b, const Field& y, Reals c, const Field& z,
               const Live& live = {});
// w = a x + b y + c z - w, the step of a three-term recurrence
void axpbypczmw(Field& w, Reals a, const Field& x, Reals b, const Field& y, Reals c, const Field& z,
                const Live& live = {});
// y* += a x
void caxpy(Field& y, Coefs a, const Field& x, const Live& live = {});
// y* = a x + b y
void caxpby(Field& y, Coefs a, const Field& x, Coefs b, const Live& live = {});
// z* = x + a y + b z
void cxpaypbz(Field& z, const Field& x, Coefs a, const Field& y, Coefs b, const Live& live = {});
// y* += a x; x = b z + c x
void axpy_bzpcx(Field& y, Field& x, Reals a, Reals b, const Field& z, Reals c, const Live& live = {});
// y* += a x; x -= a z
void caxpy_xmaz(Field& y, Field& x, Coefs a, const Field& z, const Live& live = {});

struct NormAndChange {
  Scalars norm2;
  Scalars change;
};
struct DotAndNorm {
  Complexes dot;
  Scalars norm2;
};
struct DotAndNorms {
  Complexes dot;
  Scalars x_norm2;
  Scalars y_norm2;
};
struct NormsAndValue {
  Scalars x_norm2;
  Scalars y_norm2;
  Scalars value;
};

Scalars norm2(const Field& x, const Live& live = {});
// Re <x,y*>
Scalars re_dot(const Field& x, const Field& y, const Live& live = {});
// <x,y*>
Complexes dot(const Field& x, const Field& y, const Live& live = {});
// <x,y*>, |x|^2, |y|^2
DotAndNorms dot_and_norms(const Field& x, const Field& y, const Live& live = {});
// z* = a x + b y*; |z|^2
Scalars axpbyz_norm(Field& z, Reals a, const Field& x, Reals b, const Field& y, const Live& live = {});
// y* += a x; |y|^2, Re <y, y - old y>
NormAndChange axpy_cg_norm(Field& y, Reals a, const Field& x, const Live& live = {});
// y* += a x; |y|^2
Scalars caxpy_norm(Field& y, Coefs a, const Field& x, const Live& live = {});
// y* += a x; Re <x,y>
Scalars axpy_re_dot(Field& y, Reals a, const Field& x, const Live& live = {});
// z* += a x + b y; y -= b w; <v,y>, |y|^2
DotAndNorm caxpbypz_ymbw_dot_norm(Field& z, Field& y, Coefs a, const Field& x, Coefs b, const Field& w, const Field& v,
                                  const Live& live = {});

// |x|^2, |r|^2, and the mean over sites of |r|^2 / |x|^2, to which a site where x is zero contributes 1. Any formats.
NormsAndValue heavy_quark_norms(const Field& x, const Field& r, const Live& live = {});
// The same with x + y for x.
NormsAndValue xpy_heavy_quark_norms(const Field& x, const Field& y, const Field& r, const Live& live = {});

// A minimal-residual step that does not wait for the host. The first call leaves <z,x> and |z|^2 on the device. The
// second, which must follow before any other reduction and with the same mask, is caxpy_xmaz with
// a = omega <z,x> / |z|^2, or 0 if z is.
struct DeviceStep {
  const double* sums;
};
[[nodiscard]] DeviceStep minimal_residual_step(const Field& z, const Field& x, const Live& live = {});
void caxpy_xmaz(Field& y, Field& x, Reals omega, DeviceStep step, const Field& z, const Live& live = {});

} // namespace quiver::blas
