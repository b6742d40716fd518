#include "blas/block_kernels.hpp"

namespace quiver::blas {

std::optional<Kernel<DotBlockArgs>> wide_dot_block_kernel(Format /*x*/, Format /*y*/, int /*cell*/) { return {}; }

} // namespace quiver::blas
