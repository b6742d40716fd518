// Fields with several cells a site: two flavours, or the slices of a fifth dimension. To a hop the cells are more
// batch. What joins them is a kernel that stays within a site.
#pragma once

#include "dirac/stencil.hpp"
#include "runtime/launch.hpp"

namespace quiver {

// The operands of a hop on such fields, as the stencil driver takes them. Its sums are then those of each cell,
// until they are folded.
class Unfolded {
public:
  Unfolded(const Field& folded_out, const Field& folded_in, const Epilogue& folded_epilogue, const Apply& folded_how);
  Unfolded(const Unfolded&) = delete;
  Unfolded& operator=(const Unfolded&) = delete;

  Field out;
  Field in;
  Epilogue epilogue;
  Apply how;

private:
  std::optional<Field> x_;
  std::optional<Field> dot_with_;
};

// What happens to a site kernel's result v: out = a v + b x.
struct Blend {
  double a = 1;
  const Field* x = nullptr; // may be the output itself
  double b = 1;
};

// The fields of a site kernel.
struct CellOperands {
  struct Vectors {
    std::byte* out;
    const std::byte* in;
    const std::byte* x; // may be null
  };

  Table<Vectors> vectors;
  Divisor cells;
  int stride; // from one cell of a site to the next
  double a, b;
};

// Checks the fields of a site kernel, which have one parity and of which `out` is not `in`, and describes its launch
// with a row for each cell of each live vector. Keep it until the kernel has been launched.
struct CellLaunch {
  CellLaunch(const char* name, int flops_per_cell, Field& out, const Field& in, const Blend& with, const Live& live);

  CellOperands operands;
  Launch what;
  Buffer long_table;
};

} // namespace quiver
