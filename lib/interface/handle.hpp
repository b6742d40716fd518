#pragma once

#include <cstddef>
#include <cstdint>

namespace quiver::api {

// What a client holds in place of an object of the library's. Unlike an address, it is never given out again.
inline void* new_handle() {
  static std::uintptr_t latest = 0;
  return reinterpret_cast<void*>(latest += alignof(std::max_align_t));
}

} // namespace quiver::api
