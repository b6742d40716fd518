// For hops that are not worth the time to compile every HopVersion. QUIVER_USE does not change their read paths.
#pragma once

#include "dirac/stencil_kernel.hpp"

namespace quiver {

// Calls work(constant<v>) for the version v that stands in for this one, which is not HopVersion::part.
template <bool streams, class Work> auto with_few_versions(HopVersion version, Work work) {
  if constexpr (!has_read_paths) {
    return work(constant<HopVersion::general>);
  } else {
    if constexpr (streams)
      if (version == HopVersion::streaming) return work(constant<HopVersion::streaming>);
    return version >= HopVersion::halos_streaming ? work(constant<HopVersion::halos_caching>)
                                                  : work(constant<HopVersion::caching>);
  }
}

template <class Formula, class Term> HopKernel compile_few_versions(HopVersion version) {
  return with_few_versions<Formula::width == 1>(version, []<class V>(V) {
    return HopKernel{compile<HopKernelOf<Formula, V::value, Term>>(), Formula::width};
  });
}

} // namespace quiver
