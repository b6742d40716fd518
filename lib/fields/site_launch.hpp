// Runs a formula of link algebra on all sites, as one kernel. A formula is a struct of views and numbers with
//
//   QUIVER_INLINE void operator()(const Coords& x, int row) const;
//
// which returns a real or complex number, or an array of reals, if it is to be summed. Rows are usually directions.
// One that is not summed may set `strides` (targets/kernel.hpp). Only sources that compile kernels include this.
#pragma once

#include "fields/site_field.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"
#include "target/compile.hpp"

#include <algorithm>

namespace quiver {

struct SiteWork {
  const char* name;
  int rows;
  int matrices; // that a row reads and writes at a site,
  int products; // and the pairs of them that it multiplies
  std::span<std::byte> overwritten = {};
  std::optional<Parity> parity = {}; // if the other is left out
};

namespace site_launch {

inline constexpr int flops_per_product = 198;

template <class Formula> struct SiteArgs {
  Geometry geometry;
  bool one_parity;
  Parity parity;
  int row_stride; // in sites, where rows are time slices
  SiteList order; // of pairs of sites
  Formula formula;

  [[nodiscard]] QUIVER_INLINE auto at(int item, int row) const {
    if (one_parity) return formula(geometry.site(order[item], parity).x, row);
    return formula(geometry.natural_site(row * row_stride + 2 * order[item >> 1] + (item & 1)).x, row);
  }
};

template <class Formula> struct Each {
  using Args = SiteArgs<Formula>;
  static constexpr bool strides = quiver::strides<Formula>(false);
  static QUIVER_INLINE void run(const Args& a, int item, int row) { a.at(item, row); }
};

template <class Formula> struct Sum {
  using Args = SiteArgs<Formula>;
  static constexpr int sums = sizeof(std::invoke_result_t<Formula, Coords, int>) / sizeof(double);
  static QUIVER_INLINE void run(double (&sum)[sums], const Args& a, int item, int row) {
    const auto value = a.at(item, row);
    if constexpr (sums == 1) {
      sum[0] += value;
    } else if constexpr (requires { value.re; }) {
      sum[0] += value.re, sum[1] += value.im;
    } else {
      QUIVER_UNROLL
      for (int k = 0; k < sums; k++) sum[k] += value[k];
    }
  }
};

inline Launch describe(const Lattice& lattice, const SiteWork& work, int sites) {
  const double count = static_cast<double>(sites) * work.rows;
  return {.key = lattice.key(work.name),
          .range = {sites, work.rows},
          .work = {Activity::gauge, count * work.products * flops_per_product, count * work.matrices * sizeof(Link)},
          .overwritten = {work.overwritten},
          .rare = true,
          .rows_share_data = work.products > 1};
}

// A formula that reads many neighbours finds more of them in cache if it goes slab by slab.
inline Launch describe(const Lattice& lattice, const SiteWork& work, SiteList& order) {
  Launch what = describe(lattice, work, work.parity ? lattice.half_volume() : lattice.volume());
  if (work.matrices <= 4) return what;
  what.rare = work.products < 4;
  what.orders = lattice.orders();
  what.set_order = [&](int number) { order = lattice.sites(Parity::even, Region::all, 1, number); };
  return what;
}

} // namespace site_launch

template <class Formula> void for_sites(const Lattice& lattice, const SiteWork& work, const Formula& formula) {
  site_launch::SiteArgs<Formula> args{
      lattice.geometry(), work.parity.has_value(), work.parity.value_or(Parity::even), 0, {}, formula};
  launch(lattice.context(), site_launch::describe(lattice, work, args.order), compile<site_launch::Each<Formula>>(),
         args);
}

// The reals of each row, over all ranks. Collective.
template <class Formula>
std::vector<double> sum_over_sites(const Lattice& lattice, const SiteWork& work, const Formula& formula) {
  site_launch::SiteArgs<Formula> args{
      lattice.geometry(), work.parity.has_value(), work.parity.value_or(Parity::even), 0, {}, formula};
  return reduce(lattice.context(), site_launch::describe(lattice, work, args.order),
                compile<site_launch::Sum<Formula>>(), args);
}

// The reals of each global time. The formula's row is the local time, whatever work.rows says. Collective.
template <class Formula>
std::vector<double> sum_by_time_slice(const Lattice& lattice, SiteWork work, const Formula& formula) {
  work.rows = lattice.local()[3];
  const int sites = lattice.volume() / work.rows;
  constexpr int sums = site_launch::Sum<Formula>::sums;
  std::vector<double> all(sums * lattice.global()[3]);
  {
    const Context::Isolation each_rank_alone(lattice.context());
    std::ranges::copy(reduce(lattice.context(), site_launch::describe(lattice, work, sites),
                             compile<site_launch::Sum<Formula>>(),
                             {lattice.geometry(), false, Parity::even, sites, {}, formula}),
                      all.begin() + sums * lattice.geometry().origin[3]);
  }
  lattice.context().comm.sum(all);
  return all;
}

} // namespace quiver
