#include "quarks/time_slices.hpp"

#include "core/error.hpp"
#include "fields/cell.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "runtime/table.hpp"
#include "target/compile.hpp"

#include <cmath>

namespace quiver {
namespace {

// Keeps the squares of a solution's far tail from underflowing.
constexpr double magnification = 0x1p350;

struct TimeSlices {
  std::byte* vector;
  int slices;       // of the field: parities times cells
  int slice_stride; // in cells
  int sites;        // of one parity at one time

  [[nodiscard]] QUIVER_INLINE int cell(int slice, int t, int item) const {
    return slice * slice_stride + t * sites + item;
  }
};

template <int n> struct TimeSliceNorm {
  using Args = TimeSlices;
  static constexpr int sums = 1;

  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int t) {
    const double factor = magnification;
    QUIVER_NO_UNROLL
    for (int slice = 0; slice < a.slices; slice++)
      add_norm2(sum[0], factor * Cell<Format::f64, n>::read({a.vector}, a.cell(slice, t, item), ReadPath::direct));
  }
};

struct TimeScaleArgs {
  TimeSlices of;
  Table<double> factors; // for this rank's times
};

template <int n> struct TimeScale {
  using Args = TimeScaleArgs;

  static QUIVER_INLINE void run(const Args& a, int item, int t) {
    using Storage = Cell<Format::f64, n>;
    const double factor = a.factors[t];
    QUIVER_NO_UNROLL
    for (int slice = 0; slice < a.of.slices; slice++) {
      const int cell = a.of.cell(slice, t, item);
      Storage::write(a.of.vector, cell, factor * Storage::read({a.of.vector}, cell, ReadPath::direct));
    }
  }
};

TimeSlices time_slices_of(const Field& x, int k) {
  require(x.format() == Format::f64 && x.shape().parities == 2, "time slices need whole vectors in double precision");
  const Lattice& lattice = x.lattice();
  return {x.data(k), x.shape().slices(), padded(lattice.half_volume()), lattice.half_volume() / lattice.local()[3]};
}

// `passes` counts the reads and writes of the vector.
Launch over_time_slices(const Field& x, const char* name, int passes) {
  const Lattice& lattice = x.lattice();
  const int times = lattice.local()[3];
  return {.key = lattice.key(name, "n=" + std::to_string(x.shape().cell)),
          .range = {lattice.half_volume() / times, times},
          .work = {Activity::blas, 4.0 * x.shape().cell * x.cells(), static_cast<double>(passes * x.vector_bytes())},
          .rare = true};
}

} // namespace

std::vector<TimeProfile> time_slice_norms(const Field& x) {
  const std::ptrdiff_t times = x.lattice().global()[3];
  std::vector<double> all(x.size() * times);
  for (int k = 0; k < x.size(); k++) {
    const Context::Isolation each_rank_alone(x.context());
    std::ranges::copy(reduce(x.context(), over_time_slices(x, "slice_norms", 1),
                             x.shape().cell == 12 ? compile<TimeSliceNorm<12>>() : compile<TimeSliceNorm<3>>(),
                             time_slices_of(x, k)),
                      all.begin() + k * times + x.lattice().geometry().origin[3]);
  }
  x.context().comm.sum(all);
  for (double& value : all) value = std::sqrt(value) / magnification;
  std::vector<TimeProfile> norms;
  for (auto first = all.begin(); first != all.end(); first += times) norms.emplace_back(first, first + times);
  return norms;
}

void scale_time_slices(Field& x, int k, const TimeProfile& factors) {
  const auto first = factors.begin() + x.lattice().geometry().origin[3];
  TimeScaleArgs args{time_slices_of(x, k), {}};
  const Buffer table = args.factors.fill(x.context().device, {first, first + x.lattice().local()[3]});
  Launch what = over_time_slices(x, "scale_slices", 2);
  what.overwritten = {x.bytes(k)};
  launch(x.context(), what, x.shape().cell == 12 ? compile<TimeScale<12>>() : compile<TimeScale<3>>(), args);
}

} // namespace quiver
