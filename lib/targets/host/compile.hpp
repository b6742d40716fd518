// Turns a kernel type into a function that runs it over a stretch of items of one row.
#pragma once

#include "targets/host/kernel.hpp"

#include <algorithm>

namespace quiver {

namespace host {

// `first` is a multiple of warp_size.
template <class K> void run(const void* erased, const SumTarget& target, int first, int end, int row) {
  const auto& args = *static_cast<const typename K::Args*>(erased);
  if constexpr (sums_of<K>() == 0) {
    for (int item = first; item < end; item++) K::run(args, item, row);
  } else {
    for (; first < end; first += warp_size) {
      double sum[K::sums] = {};
      for (int item = first; item < std::min(end, first + warp_size); item++) K::run(sum, args, item, row);
      if (target.limbs != nullptr) add_to_limbs(target, sum, row);
    }
  }
}

} // namespace host

template <class K> Kernel<typename K::Args> compile() {
  return {{reinterpret_cast<const void*>(&host::run<K>), sums_of<K>(), 1}};
}

} // namespace quiver
