// Turns a team kernel (targets/kernel.hpp) into a function that runs its phases in turn on each tile of a stretch.
#pragma once

#include "targets/host/compile.hpp"

#include <vector>

namespace quiver {

namespace host {

template <class K>
[[gnu::flatten]] void run_team(const void* erased, const SumTarget& target, int first, int end, int row) {
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16);
  const auto& args = *static_cast<const typename K::Args*>(erased);
  constexpr bool in_lanes = requires(Lanes<int> items) { K::produce(args, nullptr, items, 0, 0); };
  const int size = K::size(args);
  std::vector<std::byte> memory(K::shared_bytes(size));
  std::byte* shared = memory.data();
  K::prepare(args, shared, 0, 1);
  for (; first < end; first += warp_size) {
    const int last = std::min(end, first + warp_size);
    for (int part = 0; part < K::parts(size); part++)
      for_items<in_lanes>(args, first, last, [&](auto item) { K::produce(args, shared, item, row, part); });
    for (int strand = 0; strand < K::strands; strand++)
      for (int item = first; item < last; item++) K::mix(args, shared, item, strand);
    for (int member = 0; member < size; member++) {
      if constexpr (sums_of<K>() == 0) {
        for (int item = first; item < last; item++) K::consume(args, shared, item, row, member);
      } else {
        double sum[K::sums] = {};
        for (int item = first; item < last; item++) K::consume(sum, args, shared, item, row, member);
        if (target.limbs != nullptr) add_to_limbs(target, sum, row * size + member);
      }
    }
  }
}

} // namespace host

template <class K> Kernel<typename K::Args> compile_team(int size) {
  return {{reinterpret_cast<const void*>(&host::run_team<K>), sums_of<K>() * size}};
}

} // namespace quiver
