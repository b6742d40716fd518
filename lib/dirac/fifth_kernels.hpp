// The kernels behind fifth_matrix.hpp.
#pragma once

#include "dirac/fifth_matrix.hpp"

namespace quiver {

struct DenseFifthArgs {
  CellOperands operands;
  const std::byte* elements; // complex [row][column][chirality]
  int columns;               // that a row has, from the one before its diagonal on
};

// A thread makes one slice, from a row of the matrix.
Kernel<DenseFifthArgs> dense_fifth_kernel(Format format);

struct FifthPassArgs {
  CellOperands operands;
  FifthView matrix;
};

// A team makes all slices of a vector, by the recurrence.
Kernel<FifthPassArgs> fifth_pass_kernel(Format format, int slices);

} // namespace quiver
