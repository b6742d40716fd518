// A step of a recurrence: a kernel that turns the sums which earlier kernels left on the device into the coefficients
// of later ones, so that the host need not wait. It is a type with
//
//   using State = ...;                                               // plain data
//   static QUIVER_INLINE void run(State&, const StepSums&, int position);
//
// A right-hand side has one state, or several that all see its sums. Sources that compile steps include
// "target/compile_step.hpp" and call compile_step<Example>(). Steps are not tuned, since they cannot run twice.
#pragma once

#include "targets/kernel.hpp"

namespace quiver {

inline constexpr int step_reductions = 2;
inline constexpr int sums_per_reduction = 4;

using StepSums = double[step_reductions][sums_per_reduction];

// The sums of one reduction: in limbs, which the step clears, or else as numbers.
struct PendingSums {
  std::int64_t* limbs = nullptr;
  const double* numbers = nullptr;
  int replicas = 1;
  int per_row = 0;
  int skipped = 0; // the first few of each row, which the step does not see
};

struct StepArgs {
  std::byte* states;
  const int* sources; // the right-hand side of each row
  int members;        // states of a right-hand side
  int position;
  PendingSums pending[step_reductions];
};

// Each target defines this. The entry comes from compile_step.
void start_step(Device& device, const void* entry, const StepArgs& args, int rows);

} // namespace quiver
