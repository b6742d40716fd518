// A kernel is a type that says what to do at one item of one row:
//
//   struct Example {
//     using Args = ...;                                    // plain data, the same for all items
//     static QUIVER_INLINE void run(const Args&, int item, int row);
//   };
//
// A kernel that also adds things up has
//
//     static constexpr int sums = 3;                       // for each row
//     static QUIVER_INLINE void run(double (&sum)[sums], const Args&, int item, int row);
//
// and perhaps `static constexpr int longest_run`: on a large range a thread adds up to that many items before the
// threads' sums are combined. Any kernel may have `resident_warps`: a GPU then gives it all the registers with which so
// many fit a multiprocessor. One that is short of registers sets `strides` to false: a GPU thread then takes a single
// item, and keeps nothing for the next. Kernel sources include "target/compile.hpp" and call compile<Example>().
//
// A kernel that is a template on the type of its item (index.hpp), and has
//
//     template <class Index> using For = ...;              // itself, for that type
//
// takes several items at once on a processor. Its items are then a multiple of 8, unless its Args have
// go_together(), which can also have items taken singly. The same holds for a `produce` that is such a
// template.
//
// In a team kernel, several threads work on each item of a row, in three phases with barriers between them. The items
// of a tile share some memory, in which item i has the place i % warp_size.
//
//     static int size(const Args&);                        // members of a row; each has its own sums
//     static constexpr int shared_bytes(int size), parts(int size), strands;
//     static void prepare(const Args&, std::byte* shared, int thread, int threads);       // once, for the second phase
//     static void produce(const Args&, std::byte* shared, int item, int row, int part);
//     static void mix(const Args&, std::byte* shared, int item, int strand);
//     static void consume([sum,] const Args&, std::byte* shared, int item, int row, int member);
//
// Its source includes "target/compile_team.hpp" and calls compile_team<Example>(size).
#pragma once

#include "targets/device.hpp"
#include "targets/launch_param.hpp"

#include <cstdint>

namespace quiver {

// Where launches add up their sums: value v of row r is number r * sums + v. Nothing is added up if `limbs` is null.
struct SumTarget {
  std::int64_t* limbs = nullptr; // [value][replica][limb]; zero at first, and cleared by whoever takes the sums
  int replicas = 1;              // a power of two; copies of each sum spread the atomics over the memory system
  int values = 0;
};

struct LaunchRange {
  Range range;
  int run_length = 1; // items for each thread. It affects rounding, so it follows from the range alone
  SumTarget sums;
  bool backward = false; // set by the target: the last items go first

  [[nodiscard]] constexpr int threads() const {
    const int warps = (range.items + warp_size - 1) / warp_size;
    return (warps + run_length - 1) / run_length * warp_size;
  }
};

// How a team kernel is launched on a GPU: a block is one warp of items, and up to `parts` rows of threads.
struct Team {
  int parts = 0; // 0 for other kernels
  int shared_bytes = 0;
  int warps = 0; // that share a multiprocessor's registers
};

struct CompiledKernel {
  const void* entry = nullptr;
  int sums = 0;
  int longest_run = 1;
  bool strides = true; // over the range, if the grid does not cover it
  Team team = {};
};

// Typed by its arguments, so that a caller cannot hand it others.
template <class Args> struct Kernel : CompiledKernel {};

template <class K> constexpr int sums_of() {
  if constexpr (requires { K::sums; })
    return K::sums;
  else
    return 0;
}

template <class K> constexpr int longest_run_of() {
  if constexpr (requires { K::longest_run; })
    return K::longest_run;
  else
    return 1;
}

template <class K> constexpr bool strides(bool unless_stated = true) {
  if constexpr (requires { K::strides; })
    return K::strides;
  else
    return unless_stated;
}

// Each target defines these.
void start_kernel(Device& device, Stream stream, const CompiledKernel& kernel, const void* args,
                  const LaunchRange& range, const LaunchParam& param);
int resident_blocks(const CompiledKernel& kernel, const LaunchParam& param);
// Keeps the compute stream busy for about as long as the host needs to queue so many launches behind this.
void hold_for_launches(Device& device, int launches);
// Queues a kernel that turns the limbs into numbers, in device or pinned memory.
void finish_sums(Device& device, const SumTarget& sums, double* results);
// Or one that adds the replicas, and writes the limbs that are not zero to `limbs`, as [value][limb]. Once the host can
// see those of a value, its entry of `occupied` is written, with a bit for each. Both are pinned memory.
void export_limbs(Device& device, const SumTarget& sums, double* occupied, std::int64_t* limbs);
// Or one that takes them, and adds each run of from.values / to.values rows to one row of other sums.
void move_limbs(Device& device, const SumTarget& to, const SumTarget& from, int per_row);

} // namespace quiver
