#include "programs/blas/extra.hpp"

#include "blas/element_kernel.hpp"

namespace quiver::blas {
namespace {

struct CaxpbypzYmbw {
  static constexpr Usage usage{"caxpbypz_ymbw", X | Y | Z | W, Y | Z, Z, 12};
  static QUIVER_INLINE void apply(auto& e) {
    e.z = mad(e.a, e.x, mad(e.b, e.y, e.z));
    e.y = mad(-e.b, e.w, e.y);
  }
};

struct CabxpyAx {
  static constexpr Usage usage{"cabxpy_ax", X | Y, X | Y, Y, 5};
  static QUIVER_INLINE void apply(auto& e) {
    e.x = e.a.re * e.x;
    e.y = mad(e.b, e.x, e.y);
  }
};

struct TripleCgUpdate {
  static constexpr Usage usage{"triple_cg_update", X | Y | Z | W, Y | Z | W, Y, 6};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a.re, e.w, e.y);
    e.z = mad(-e.a.re, e.x, e.z);
    e.w = mad(e.b.re, e.w, e.z);
  }
};

struct CaxpyBxpz {
  static constexpr Usage usage{"caxpy_bxpz", X | Y | Z, Y | Z, Y, 8};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a, e.x, e.y);
    e.z = mad(e.b, e.x, e.z);
  }
};

struct CaxpyBzpx {
  static constexpr Usage usage{"caxpy_bzpx", X | Y | Z, X | Y, Y, 8};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a, e.x, e.y);
    e.x = mad(e.b, e.z, e.x);
  }
};

struct CabxpyzAxNorm {
  static constexpr Usage usage{"cabxpyz_ax_norm", X | Y, X | Z, Y | Z, 7, 1};
  static QUIVER_INLINE void apply(auto& e) {
    e.x = e.a.re * e.x;
    e.z = mad(e.b, e.x, e.y);
    add_norm2(e.sum[0], e.z);
  }
};

struct CaxpyDotZy {
  static constexpr Usage usage{"caxpy_dot_zy", X | Y | Z, Y, Y, 8, 2};
  static QUIVER_INLINE void apply(auto& e) {
    e.y = mad(e.a, e.x, e.y);
    add_dot(e.sum[0], e.sum[1], e.z, e.y);
  }
};

struct TripleCgReduction {
  static constexpr Usage usage{"triple_cg_reduction", X | Y | Z, 0, X, 6, 3};
  static QUIVER_INLINE void apply(auto& e) {
    add_norm2(e.sum[0], e.x);
    add_norm2(e.sum[1], e.y);
    add_re_dot(e.sum[2], e.y, e.z);
  }
};

} // namespace

void axpy_zpbx(Field& y, Field& x, Reals a, const Field& z, Reals b, const Live& live) {
  axpy_bzpcx(y, x, a, 1, z, b, live);
}

void caxpbypz_ymbw(Field& z, Field& y, Coefs a, const Field& x, Coefs b, const Field& w, const Live& live) {
  run<CaxpbypzYmbw>({{&x, &y, &z, &w}, {a, b}}, live);
}

void cabxpy_ax(Field& y, Field& x, Reals a, Coefs b, const Live& live) { run<CabxpyAx>({{&x, &y}, {a, b}}, live); }

void triple_cg_update(Field& y, Field& z, Field& w, Reals a, const Field& x, Reals b, const Live& live) {
  run<TripleCgUpdate>({{&x, &y, &z, &w}, {a, b}}, live);
}

void caxpy_bxpz(Field& y, Field& z, Coefs a, const Field& x, Coefs b, const Live& live) {
  run<CaxpyBxpz>({{&x, &y, &z}, {a, b}}, live);
}

void caxpy_bzpx(Field& y, Field& x, Coefs a, Coefs b, const Field& z, const Live& live) {
  run<CaxpyBzpx>({{&x, &y, &z}, {a, b}}, live);
}

Scalars cabxpyz_ax_norm(Field& z, Field& x, Reals a, Coefs b, const Field& y, const Live& live) {
  return run<CabxpyzAxNorm>({{&x, &y, &z}, {a, b}}, live).real(0);
}

Complexes caxpy_dot_zy(Field& y, Coefs a, const Field& x, const Field& z, const Live& live) {
  return run<CaxpyDotZy>({{&x, &y, &z}, {a}}, live).complex(0);
}

NormsAndValue triple_cg_reduction(const Field& x, const Field& y, const Field& z, const Live& live) {
  const Reduction sums = run<TripleCgReduction>({{&x, &y, &z}}, live);
  return {sums.real(0), sums.real(1), sums.real(2)};
}

void axpy_bzpcx_block(Field& z, Field& x, Reals a, Reals b, const Field& y, Reals c, const Live& live) {
  Field repeated = y.like(y.format(), 0);
  for (int i = 0; i < x.size(); i++) repeated.append(y);
  axpy_bzpcx(z, x, a, b, repeated, c, live);
}

} // namespace quiver::blas
