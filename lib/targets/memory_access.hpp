// The one load function and the one store function behind every field.
#pragma once

#include "core/read_path.hpp"
#include "targets/intrinsics.hpp"

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace quiver {

// Whether kernels compiled here have more than one way to read memory.
#ifdef __CUDACC__
constexpr bool has_read_paths = true;
#else
constexpr bool has_read_paths = false;
#endif

// Device memory to read from.
struct Source {
  const std::byte* data = nullptr;
  std::uint64_t texture = 0;       // set only where the texture path is wanted
  std::uint32_t texture_start = 0; // the 16-byte element of the texture that `data` points to
};

#ifdef __CUDA_ARCH__
// For data that is read once: it takes no room in L1, and is the first to leave L2.
template <class T> __device__ __forceinline__ void load_streaming(T& v, const T* address) {
  std::uint64_t policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
  if constexpr (sizeof(T) == 16)
    asm("ld.global.nc.L1::no_allocate.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
        : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
        : "l"(address), "l"(policy));
  else if constexpr (sizeof(T) == 8)
    asm("ld.global.nc.L1::no_allocate.L2::cache_hint.v2.u32 {%0, %1}, [%2], %3;"
        : "=r"(v.x), "=r"(v.y)
        : "l"(address), "l"(policy));
  else
    v = __ldg(address);
}
#endif

// Reads `width` aligned bytes (16, 8, 4 or 2) into whole words. Every path but the direct one is for memory that the
// kernel does not write. A texture serves 16 bytes; anything narrower takes the read-only path instead.
template <int width, ReadPath path>
QUIVER_INLINE void load(std::uint32_t* words, const Source& source, std::size_t offset) {
  const std::byte* address = source.data + offset;
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
  auto fetch = [&]<class T>(T& value) {
    [[maybe_unused]] const T* typed = reinterpret_cast<const T*>(address);
    if constexpr (path == ReadPath::direct)
      value = *typed;
    else if constexpr (path == ReadPath::stream)
      load_streaming(value, typed);
    else if constexpr (path == ReadPath::texture && width == 16)
      value = tex1Dfetch<uint4>(source.texture, static_cast<int>(source.texture_start + offset / 16));
    else
      value = __ldg(typed);
  };
  if constexpr (width == 16) {
    uint4 v;
    fetch(v);
    words[0] = v.x, words[1] = v.y, words[2] = v.z, words[3] = v.w;
  } else if constexpr (width == 8) {
    uint2 v;
    fetch(v);
    words[0] = v.x, words[1] = v.y;
  } else {
    std::conditional_t<width == 4, unsigned, unsigned short> v;
    fetch(v);
    words[0] = v;
  }
#else
  words[0] = 0;
  std::memcpy(words, address, width);
#endif
}

template <int width> QUIVER_INLINE void store(std::byte* address, const std::uint32_t* words) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
  if constexpr (width == 16)
    *reinterpret_cast<uint4*>(address) = uint4{words[0], words[1], words[2], words[3]};
  else if constexpr (width == 8)
    *reinterpret_cast<uint2*>(address) = uint2{words[0], words[1]};
  else if constexpr (width == 4)
    *reinterpret_cast<unsigned*>(address) = words[0];
  else
    *reinterpret_cast<unsigned short*>(address) = static_cast<unsigned short>(words[0]);
#else
  std::memcpy(address, words, width);
#endif
}

} // namespace quiver
