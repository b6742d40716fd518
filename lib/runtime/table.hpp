#pragma once

#include "targets/device.hpp"
#include "targets/intrinsics.hpp"

#include <algorithm>
#include <vector>

namespace quiver {

// A list of any length in a kernel's arguments. A short one travels with the launch; a long one is copied to the
// device.
template <class T, int capacity = 16> struct Table {
  T near[capacity];
  const T* far;

  QUIVER_INLINE T operator[](int i) const {
    if (far != nullptr) return far[i];
    return near[i];
  }

  // Keep the result until the kernel has been launched.
  [[nodiscard]] Buffer fill(Device& device, const std::vector<T>& entries) {
    far = nullptr;
    if (entries.size() <= capacity) {
      std::copy(entries.begin(), entries.end(), near);
      return {};
    }
    Buffer buffer = device.allocate(std::span(entries).size_bytes());
    device.count_host_turn(); // a graph would read the entries after they have gone
    device.copy(buffer.data(), entries.data(), buffer.size());
    far = buffer.as<T>();
    return buffer;
  }
};

} // namespace quiver
