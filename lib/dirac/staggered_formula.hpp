// The definitions behind staggered_hop.hpp.
#pragma once

#include "dirac/staggered_hop.hpp"
#include "dirac/stencil_kernel.hpp"

namespace quiver {

template <Format storage> struct StaggeredSite {
  static constexpr Format format = storage;
  static constexpr int cell = 3;
  static constexpr int halo_cell = 3;

  template <class Index>
  static QUIVER_INLINE auto shared(const Source& in, Index site, Leg /*leg*/, int /*sign*/, ReadMode path) {
    return Cell<format, cell, Index>::read_packed(in, site, path);
  }

  static constexpr bool reads_halos_alike = true;
  static QUIVER_INLINE auto shared_or_halo(const std::byte* data, bool /*is_halo*/, int site, Leg leg, int sign,
                                           ReadMode path) {
    return shared({data}, site, leg, sign, path);
  }
};

template <Format format, Recon recon, int sources> struct StaggeredFormula : StaggeredSite<format> {
  static constexpr int width = sources;

  template <Recon numbers, class T>
  static QUIVER_INLINE void add_legs(Vector<T, 3> (&sum)[width], const auto& at, int set, int distance) {
    QUIVER_UNROLL
    for (int n = 0; n < 8; n++) {
      const Leg leg{n / 2, n % 2 == 0 ? 1 : -1};
      const auto far = at.end(leg, distance);
      const auto u = at.template link<numbers>(set, far, distance);
      const T factor = leg.dir * static_cast<T>(at.sign()) * u.factor;
      QUIVER_UNROLL
      for (int k = 0; k < width; k++) {
        const auto psi = at.spinor(far, k);
        sum[k] = add_product(u.value, (factor * psi.factor) * psi.value, sum[k]);
      }
    }
  }

  template <class T> static QUIVER_INLINE void add_hops(Vector<T, 3> (&sum)[width], const auto& at) {
    add_legs<recon>(sum, at, 1, at.depth());
    if (at.depth() == 3) add_legs<Recon::r18>(sum, at, 0, 1);
  }
};

template <Format format> Stencil staggered_stencil(const PackedLinks* fat, const PackedLinks& compressed) {
  const auto kernel = [recon = compressed.recon()](HopVersion version, bool /*clover*/, int count) {
    return with_constant<Recon::r9, Recon::r13, Recon::r18>(recon, [&]<class R>(R) {
      if constexpr (has_read_paths)
        if (count > 1 && version != HopVersion::general)
          return count % 6 == 0 ? compile_tuned_hop<StaggeredFormula<format, R::value, 6>, NoTerm>(version)
                                : compile_tuned_hop<StaggeredFormula<format, R::value, 4>, NoTerm>(version);
      return compile_hop<StaggeredFormula<format, R::value, 1>, NoTerm>(version, false);
    });
  };
  const bool improved = fat != nullptr;
  return {.name = improved ? "asqtad_hop" : "staggered_hop",
          .depth = improved ? 3 : 1,
          .halo_cell = 3,
          .links = {fat, &compressed},
          .kernel = kernel,
          .pack = compile<PackKernelOf<StaggeredSite<format>>>(),
          .flops = improved ? 1146 : 570,
          .spinor_reads = improved ? 16 : 8};
}

} // namespace quiver
