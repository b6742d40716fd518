#include "targets/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>

namespace quiver {

void copy_with_threads(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t piece = std::size_t{1} << 17;
  constexpr int most_threads = 16;
  const std::size_t pieces = (bytes + piece - 1) / piece;
#pragma omp parallel for schedule(dynamic) num_threads(std::min(omp_get_max_threads(), most_threads)) if (pieces > 1)
  for (std::size_t k = 0; k < pieces; k++)
    std::memcpy(to + k * piece, from + k * piece, std::min(piece, bytes - k * piece));
}

} // namespace quiver
