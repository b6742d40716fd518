#pragma once

namespace quiver {

// A kernel runs over `items` (sites, as a rule) times `rows` (right-hand sides, as a rule).
struct Range {
  int items = 0;
  int rows = 1;
};

// Reductions add up runs of this many items in a fixed order, and fields are stored in tiles of as many sites.
inline constexpr int warp_size = 32;

// How a range is spread over the device. No value changes a kernel's result.
struct LaunchParam {
  int block_items = 128; // a multiple of warp_size. On the host target: the items in one piece of the loop
  int block_rows = 1;
  int grid = 0;         // blocks along the items, each striding over the range; 0 means as many as cover it
  int shared_bytes = 0; // asked for and left unused, to limit the blocks on a multiprocessor
  int variant = 0;      // which compiled version of the kernel
  int order = 0;        // which order of sites

  bool operator==(const LaunchParam&) const = default;
};

} // namespace quiver
