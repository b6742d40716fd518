#pragma once

#include <cuda_runtime_api.h>

namespace quiver {

// Throws an Error that names the action if a CUDA call failed.
void check_cuda(cudaError_t status, const char* action);

} // namespace quiver
