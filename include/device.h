// Chroma includes this header and uses nothing from it. The C API is in quda.h.
#pragma once
