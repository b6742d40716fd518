// The enums of the C API. Every one is here so that clients compile; a value that the library does not support is
// refused by name when it is used.
#pragma once

#include "enum_quda_field.h"
#include "enum_quda_measure.h"
#include "enum_quda_solver.h"

#define QUDA_BOOLEAN_NO QUDA_BOOLEAN_FALSE
#define QUDA_BOOLEAN_YES QUDA_BOOLEAN_TRUE
