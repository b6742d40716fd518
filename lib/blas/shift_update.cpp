#include "blas/shift_update.hpp"

#include "blas/element_kernel.hpp"

namespace quiver::blas {
namespace {

// The four real coefficients travel as two complex ones.
struct ShiftUpdate {
  static constexpr Usage usage{"shift_update", X | Y | Z, X | Y, X | Y, 7};
  static QUIVER_INLINE void apply(auto& e) {
    e.x = mad(e.a.re, e.y, mad(e.a.im, e.z, e.x));
    e.y = mad(e.b.re, e.y, e.b.im * e.z);
  }
};

} // namespace

void update_shifted(Field& x, Field& q, const Field& p, const Scalars& a, const Scalars& b, const Scalars& c,
                    const Scalars& d, const Mask& live) {
  Complexes for_x(x.size(), 0);
  Complexes for_q(x.size(), 0);
  for (const int k : live) for_x[k] = {a[k], b[k]}, for_q[k] = {c[k], d[k]};
  run<ShiftUpdate>({{&x, &q, &p}, {for_x, for_q}}, live);
}

} // namespace quiver::blas
