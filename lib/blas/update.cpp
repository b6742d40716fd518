// The kernels of blas.hpp that return nothing.
#include "blas/blas.hpp"

#include "blas/element_kernel.hpp"
#include "blas/queued.hpp"
#include "runtime/context.hpp"

namespace quiver::blas {
namespace {

// Between two formats, the more precise field is the `precise` operand, whichever way the copy goes.
template <Operand precise> struct ScaledCopy {
  static constexpr Usage usage{"scaled_copy", X, Y, precise, 0};
  static QUIVER_INLINE void apply(auto& e) { e.y = e.a.re * e.x; }
};

struct Ax {
  static constexpr Usage usage{"ax", X, X, 0, 1};
  static QUIVER_INLINE void apply(auto& e) { e.x = e.a.re * e.x; }
};

struct Axpbyz {
  static constexpr Usage usage{"axpbyz", X | Y, Z, Y | Z, 3};
  static QUIVER_INLINE void apply(auto& e) { e.z = mad(e.a.re, e.x, e.b.re * e.y); }
};

struct Axpbypczw {
  static constexpr Usage usage{"axpbypczw", X | Y | Z, W, Z | W, 5};
  static QUIVER_INLINE void apply(auto& e) { e.w = mad(e.a.re, e.x, mad(e.b.re, e.y, e.c.re * e.z)); }
};

struct Axpbypczmw {
  static constexpr Usage usage{"axpbypczmw", X | Y | Z | W, W, 0, 6};
  static QUIVER_INLINE void apply(auto& e) {
    e.w = mad(e.a.re, e.x, mad(e.b.re, e.y, mad(e.c.re, e.z, decltype(e.a.re){-1} * e.w)));
  }
};

struct Caxpy {
  static constexpr Usage usage{"caxpy", X | Y, Y, Y, 4};
  static QUIVER_INLINE void apply(auto& e) { e.y = mad(e.a, e.x, e.y); }
};

struct Caxpby {
  static constexpr Usage usage{"caxpby", X | Y, Y, Y, 7};
  static QUIVER_INLINE void apply(auto& e) { e.y = mad(e.a, e.x, e.b * e.y); }
};

struct Cxpaypbz {
  static constexpr Usage usage{"cxpaypbz", X | Y | Z, Z, Z, 8};
  static QUIVER_INLINE void apply(auto& e) { e.z = mad(e.b, e.z, mad(e.a, e.y, e.c.re * e.x)); }
};

struct AxpyBzpcx {
  static constexpr Usage usage{"axpy_bzpcx", X | Y | Z, X | Y, Y, 5};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a.re, e.x, e.y);
    e.x = mad(e.c.re, e.x, e.b.re * e.z);
  }
};

struct CaxpyXmaz {
  static constexpr Usage usage{"caxpy_xmaz", X | Y | Z, X | Y, Y, 8};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a, e.x, e.y);
    e.x = mad(-e.a, e.z, e.x);
  }

  // From the four sums of queued::norm_dot_norm. Without them the coefficient is the caller's.
  static QUIVER_INLINE Complex<double> first_coefficient(Complex<double> given, const double* step, int row) {
    if (step == nullptr) return given;
    const double* sum = step + 4 * row;
    return (sum[3] > 0 ? given.re / sum[3] : 0) * Complex<double>{sum[1], sum[2]};
  }
};

} // namespace

void zero(Field& x, const Live& live) {
  for (const int k : members(live, x.size())) x.context().device.zero(x.data(k), x.vector_bytes());
}

void copy(Field& y, const Field& x, const Live& live) {
  if (y.format() != x.format()) return scaled_copy(y, 1, x, live);
  require_alike(x, y, "copy");
  for (const int k : members(live, x.size()))
    if (y.data(k) != x.data(k)) x.context().device.copy(y.data(k), x.data(k), x.vector_bytes());
}

void scaled_copy(Field& y, Reals a, const Field& x, const Live& live) {
  if (y.format() >= x.format())
    run<ScaledCopy<Y>>({{&x, &y}, {a}}, live);
  else
    run<ScaledCopy<X>>({{&x, &y}, {a}}, live);
}

void ax(Field& x, Reals a, const Live& live) { run<Ax>({{&x}, {a}}, live); }

void axpbyz(Field& z, Reals a, const Field& x, Reals b, const Field& y, const Live& live) {
  run<Axpbyz>({{&x, &y, &z}, {a, b}}, live);
}

void axpbypczw(Field& w, Reals a, const Field& x, Reals b, const Field& y, Reals c, const Field& z, const Live& live) {
  run<Axpbypczw>({{&x, &y, &z, &w}, {a, b, c}}, live);
}

void axpbypczmw(Field& w, Reals a, const Field& x, Reals b, const Field& y, Reals c, const Field& z, const Live& live) {
  run<Axpbypczmw>({{&x, &y, &z, &w}, {a, b, c}}, live);
}

void caxpy(Field& y, Coefs a, const Field& x, const Live& live) { run<Caxpy>({{&x, &y}, {a}}, live); }

void caxpby(Field& y, Coefs a, const Field& x, Coefs b, const Live& live) { run<Caxpby>({{&x, &y}, {a, b}}, live); }

void cxpaypbz(Field& z, const Field& x, Coefs a, const Field& y, Coefs b, const Live& live) {
  run<Cxpaypbz>({{&x, &y, &z}, {a, b, 1}}, live);
}

void axpy_bzpcx(Field& y, Field& x, Reals a, Reals b, const Field& z, Reals c, const Live& live) {
  run<AxpyBzpcx>({{&x, &y, &z}, {a, b, c}}, live);
}

void caxpy_xmaz(Field& y, Field& x, Coefs a, const Field& z, const Live& live) {
  run<CaxpyXmaz>({{&x, &y, &z}, {a}}, live);
}

void caxpy_xmaz(Field& y, Field& x, Reals omega, DeviceStep step, const Field& z, const Live& live) {
  run<CaxpyXmaz>({{&x, &y, &z}, {omega}, step.sums}, live);
}

void queued::axpbyz(Field& z, const Field& x, const Field& y, OnDevice ab, const Mask& live) {
  run<Axpbyz>({.fields = {&x, &y, &z}, .on_device = ab}, live);
}

void queued::cxpaypbz(Field& z, const Field& x, const Field& y, OnDevice abc, const Mask& live) {
  run<Cxpaypbz>({.fields = {&x, &y, &z}, .on_device = abc}, live);
}

void queued::axpy_bzpcx(Field& y, Field& x, const Field& z, OnDevice abc, const Mask& live) {
  run<AxpyBzpcx>({.fields = {&x, &y, &z}, .on_device = abc}, live);
}

} // namespace quiver::blas
