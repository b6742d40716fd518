// The kernels of blas.hpp and queued.hpp that return sums.
#include "blas/blas.hpp"

#include "blas/element_kernel.hpp"
#include "blas/queued.hpp"

namespace quiver::blas {
namespace {

struct Norm2 {
  static constexpr Usage usage{"norm2", X, 0, 0, 2, 1};
  static QUIVER_INLINE void apply(auto& e) { add_norm2(e.sum[0], e.x); }
};

struct Dot {
  static constexpr Usage usage{"dot", X | Y, 0, Y, 4, 2};
  static QUIVER_INLINE void apply(auto& e) { add_dot(e.sum[0], e.sum[1], e.x, e.y); }
};

struct DotWithNorms {
  static constexpr Usage usage{"dot_and_norms", X | Y, 0, Y, 8, 4};
  static QUIVER_INLINE void apply(auto& e) {
    add_norm2(e.sum[0], e.y);
    add_dot(e.sum[1], e.sum[2], e.x, e.y);
    add_norm2(e.sum[3], e.x);
  }
};

struct AxpbyzNorm {
  static constexpr Usage usage{"axpbyz_norm", X | Y, Z, Y | Z, 5, 1};
  static QUIVER_INLINE void apply(auto& e) {
    e.z = mad(e.a.re, e.x, e.b.re * e.y);
    add_norm2(e.sum[0], e.z);
  }
};

// |y|^2 and Re <x,y> after the update, which is all that axpy_cg_norm and axpy_re_dot need.
struct AxpyNormDot {
  static constexpr Usage usage{"axpy_norm_dot", X | Y, Y, Y, 6, 2};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a.re, e.x, e.y);
    add_norm2(e.sum[0], e.y);
    add_re_dot(e.sum[1], e.x, e.y);
  }
};

struct CaxpyNorm {
  static constexpr Usage usage{"caxpy_norm", X | Y, Y, Y, 6, 1};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a, e.x, e.y);
    add_norm2(e.sum[0], e.y);
  }
};

struct BicgstabUpdate {
  static constexpr Usage usage{"caxpbypz_ymbw_dot_norm", X | Y | Z | W | V, Y | Z, Z, 18, 3};
  static QUIVER_INLINE void apply(auto& e) {
    e.z = mad(e.a, e.x, mad(e.b, e.y, e.z));
    e.y = mad(-e.b, e.w, e.y);
    add_dot(e.sum[0], e.sum[1], e.v, e.y);
    add_norm2(e.sum[2], e.y);
  }
};

} // namespace

Scalars norm2(const Field& x, const Live& live) { return run<Norm2>({{&x}}, live).real(0); }
Scalars re_dot(const Field& x, const Field& y, const Live& live) { return run<Dot>({{&x, &y}}, live).real(0); }
Complexes dot(const Field& x, const Field& y, const Live& live) { return run<Dot>({{&x, &y}}, live).complex(0); }

DotAndNorms dot_and_norms(const Field& x, const Field& y, const Live& live) {
  const Reduction sums = queued::norm_dot_norm(x, y, live);
  return {sums.complex(1), sums.real(3), sums.real(0)};
}

DeviceStep minimal_residual_step(const Field& z, const Field& x, const Live& live) {
  return {queued::norm_dot_norm(z, x, live).on_device()};
}

Scalars axpbyz_norm(Field& z, Reals a, const Field& x, Reals b, const Field& y, const Live& live) {
  return run<AxpbyzNorm>({{&x, &y, &z}, {a, b}}, live).real(0);
}

NormAndChange axpy_cg_norm(Field& y, Reals a, const Field& x, const Live& live) {
  const Reduction sums = run<AxpyNormDot>({{&x, &y}, {a}}, live);
  return {sums.real(0), a * sums.real(1)};
}

Scalars axpy_re_dot(Field& y, Reals a, const Field& x, const Live& live) {
  return run<AxpyNormDot>({{&x, &y}, {a}}, live).real(1);
}

Scalars caxpy_norm(Field& y, Coefs a, const Field& x, const Live& live) {
  return run<CaxpyNorm>({{&x, &y}, {a}}, live).real(0);
}

DotAndNorm caxpbypz_ymbw_dot_norm(Field& z, Field& y, Coefs a, const Field& x, Coefs b, const Field& w, const Field& v,
                                  const Live& live) {
  const Reduction sums = run<BicgstabUpdate>({{&x, &y, &z, &w, &v}, {a, b}}, live);
  return {sums.complex(0), sums.real(2)};
}

Reduction queued::norm2(const Field& x, const Live& live) { return run<Norm2>({{&x}}, live); }

Reduction queued::norm_dot_norm(const Field& x, const Field& y, const Live& live) {
  return run<DotWithNorms>({{&x, &y}}, live);
}

Reduction queued::axpy_norm_dot(Field& y, Reals a, const Field& x, const Live& live) {
  return run<AxpyNormDot>({{&x, &y}, {a}}, live);
}

Reduction queued::axpy_norm_dot(Field& y, const Field& x, OnDevice a, const Live& live) {
  return run<AxpyNormDot>({.fields = {&x, &y}, .on_device = a}, live);
}

Reduction queued::caxpy_norm(Field& y, const Field& x, OnDevice a, const Mask& live) {
  return run<CaxpyNorm>({.fields = {&x, &y}, .on_device = a}, live);
}

Reduction queued::caxpbypz_ymbw_dot_norm(Field& z, Field& y, const Field& x, const Field& w, const Field& v,
                                         OnDevice ab, const Mask& live) {
  return run<BicgstabUpdate>({.fields = {&x, &y, &z, &w, &v}, .on_device = ab}, live);
}

} // namespace quiver::blas
