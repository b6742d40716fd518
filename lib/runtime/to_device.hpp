#pragma once

#include "targets/device.hpp"

#include <vector>

namespace quiver {

// A list of indices in device memory.
inline Buffer to_device(Device& device, const std::vector<int>& values) {
  Buffer buffer = device.allocate(values.size() * sizeof(int));
  if (!values.empty()) device.copy(buffer.data(), values.data(), buffer.size());
  device.synchronize();
  return buffer;
}

} // namespace quiver
