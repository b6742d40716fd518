// Which settings a kernel can be launched with on a device.
#pragma once

#include "targets/device.hpp"
#include "tune/tunable.hpp"

#include <functional>
#include <optional>

namespace quiver {

inline constexpr int most_block_threads = 512;

struct LaunchRules {
  DeviceInfo device;
  SearchSpace space;
  // Is asked only about settings that are within the space and the device's limits.
  std::function<int(const LaunchParam&)> resident_blocks;

  // The blocks along the items that cover the range.
  [[nodiscard]] int covering_grid(const LaunchParam& param) const;
  [[nodiscard]] bool allows(const LaunchParam& param) const { return nearest_allowed(param) == param; }
  // `param` itself if it can be launched, else the same with smaller blocks or, failing that, in another variant.
  [[nodiscard]] std::optional<LaunchParam> nearest_allowed(const LaunchParam& param) const;
};

// "block=128x1,grid=0,shared=0,variant=2,order=0", or only the variant.
std::string describe(const LaunchParam& param, bool has_shape);

} // namespace quiver
