#pragma once

namespace quiver {

// Sixteen hexadecimal digits that change with the kernels' sources, the compiler and the architectures.
// cmake/KernelFingerprint.cmake writes the definition.
const char* kernel_fingerprint();

} // namespace quiver
