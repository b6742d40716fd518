#pragma once

#include <cstddef>

namespace quiver {

// Copies host memory with several threads: one alone cannot keep up with the bus to a GPU.
void copy_with_threads(std::byte* to, const std::byte* from, std::size_t bytes);

} // namespace quiver
