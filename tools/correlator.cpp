#include "correlator.hpp"

#include "core/error.hpp"
#include "fields/cell.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

namespace quiver::program {
namespace {

struct SliceArgs {
  const std::byte* vector;
  int slices;       // of the field: parities times cells
  int slice_stride; // in cells
  int sites;        // of one parity at one time
};

template <int n> struct SliceNorm {
  using Args = SliceArgs;
  static constexpr int sums = 1;

  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int t) {
    QUIVER_NO_UNROLL
    for (int slice = 0; slice < a.slices; slice++)
      add_norm2(sum[0],
                Cell<Format::f64, n>::read({a.vector}, slice * a.slice_stride + t * a.sites + item, ReadPath::direct));
  }
};

// For this rank's times and sites.
std::vector<double> local_norms(const Field& x, int k) {
  const Lattice& lattice = x.lattice();
  const int times = lattice.local()[3];
  const SliceArgs args{x.data(k), x.shape().slices(), padded(lattice.half_volume()), lattice.half_volume() / times};
  const Context::Isolation each_rank_alone(x.context());
  return reduce(x.context(),
                {.key = lattice.key("slice_norms", "n=" + std::to_string(x.shape().cell)),
                 .range = {args.sites, times},
                 .work = {Activity::blas, 4.0 * x.shape().cell * x.cells(), static_cast<double>(x.vector_bytes())},
                 .rare = true},
                x.shape().cell == 12 ? compile<SliceNorm<12>>() : compile<SliceNorm<3>>(), args);
}

} // namespace

std::vector<double> slice_norms(const Field& x) {
  require(x.format() == Format::f64 && x.shape().parities == 2, "a correlator needs whole vectors in double precision");
  std::vector<double> norms(x.lattice().global()[3]);
  for (int k = 0; k < x.size(); k++)
    for (int t = x.lattice().geometry().origin[3]; const double norm : local_norms(x, k)) norms[t++] += norm;
  x.context().comm.sum(norms);
  return norms;
}

} // namespace quiver::program
