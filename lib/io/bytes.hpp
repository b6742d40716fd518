// Numbers of 2, 4 or 8 bytes in either byte order, at any alignment.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace quiver {

template <class T> T reordered(T value, std::endian order) {
  if (order == std::endian::native) return value;
  if constexpr (sizeof(T) == 2) return std::bit_cast<T>(__builtin_bswap16(std::bit_cast<std::uint16_t>(value)));
  if constexpr (sizeof(T) == 4) return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
  if constexpr (sizeof(T) == 8) return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
}

template <class T> T load_number(const void* from, std::endian order) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return reordered(value, order);
}

template <class T> void store_number(void* to, T value, std::endian order) {
  value = reordered(value, order);
  std::memcpy(to, &value, sizeof value);
}

} // namespace quiver
