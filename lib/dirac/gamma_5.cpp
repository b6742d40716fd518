#include "dirac/gamma_5.hpp"

#include "blas/blas.hpp"
#include "fields/cell.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

struct SwapSpins {
  struct Args {
    std::byte* out;
    const std::byte* in;
    Format format;
    int stride; // from one slice to the next
  };

  static QUIVER_INLINE void run(const Args& a, int site, int slice) {
    const Vector<double, 12> psi = read_any<12>(a.format, a.in, slice * a.stride + site);
    Vector<double, 12> swapped;
    QUIVER_UNROLL
    for (int i = 0; i < 12; i++) swapped[i] = psi[(i + 6) % 12];
    write_any(a.format, a.out, slice * a.stride + site, swapped);
  }
};

} // namespace

Field times_gamma_5(const Field& in) {
  Field out = in.like();
  if (in.shape().cell == 3) {
    Field odd = out.parity(Parity::odd);
    blas::copy(out, in);
    blas::ax(odd, -1);
    return out;
  }
  const Lattice& lattice = in.lattice();
  for (int k = 0; k < in.size(); k++)
    launch(in.context(),
           {.key = lattice.key("gamma_5", name_of(in.format()) + rows_key(in.shape().slices())),
            .range = {lattice.half_volume(), in.shape().slices()},
            .work = {Activity::blas, 0, 2.0 * static_cast<double>(in.vector_bytes())},
            .rare = true},
           compile<SwapSpins>(), {out.data(k), in.data(k), in.format(), padded(lattice.half_volume())});
  return out;
}

Products Gamma5Times::apply(Field& out, const Field& in, const Apply& how) const {
  const bool adjoint = how.dagger == Dagger::yes;
  k_.apply(out, adjoint ? times_gamma_5(in) : in, {how.live, how.dagger});
  if (!adjoint) blas::copy(out, times_gamma_5(out), how.live);
  return products_of(out, how);
}

} // namespace quiver
