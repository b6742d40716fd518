// The Wilson hop on all slices of a site, followed by a matrix along the fifth dimension, in one kernel:
//
//   out = a F D in + b G x
//
// F and G are in HopArgs::fifth. Either may be missing, and then is 1. G is banded and has a unit diagonal.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

// For unfolded fields. The links have 18, 12 or 8 numbers.
HopKernel fused_hop_kernel(Format format, Recon recon, HopVersion version, int slices);

} // namespace quiver
