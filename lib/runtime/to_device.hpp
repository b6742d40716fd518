#pragma once

#include "targets/device.hpp"

#include <vector>

namespace quiver {

// A list in device memory.
template <class T> Buffer to_device(Device& device, const std::vector<T>& values) {
  Buffer buffer = device.allocate(values.size() * sizeof(T));
  if (!values.empty()) device.copy(buffer.data(), values.data(), buffer.size());
  device.synchronize();
  return buffer;
}

} // namespace quiver
