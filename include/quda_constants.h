// Versions and array sizes of the C API.
#pragma once

#include <limits.h>

// The version of QUDA's interface that Quiver implements. Quiver's own version is in quda_define.h.
#define QUDA_VERSION_MAJOR 1
#define QUDA_VERSION_MINOR 1
#define QUDA_VERSION_SUBMINOR 0
#define QUDA_VERSION (QUDA_VERSION_MAJOR * 65536 + QUDA_VERSION_MINOR * 256 + QUDA_VERSION_SUBMINOR)

#define QUDA_MAX_DIM 6          // axes of a field
#define QUDA_MAX_GEOMETRY 8     // links at a site
#define QUDA_MAX_MULTI_SHIFT 32 // shifts in one solve
#define QUDA_MAX_MULTI_SRC 128  // sources in one solve
#define QUDA_MAX_DWF_LS 32      // slices of the fifth dimension
#define QUDA_MAX_MG_LEVEL 5     // multigrid levels

// The value of an enum that has not been set. MILC defines this macro too, so the spelling must stay.
#define QUDA_INVALID_ENUM INT_MIN
