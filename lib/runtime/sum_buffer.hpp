// What vector kernels and hops exchange with a recurrence that runs on the device (targets/step.hpp).
#pragma once

#include "core/complex.hpp"
#include "core/per_source.hpp"
#include "targets/step.hpp"

namespace quiver {

class Context;

// Coefficients in device memory: up to three in a row for each right-hand side.
struct OnDevice {
  const std::byte* first = nullptr;
  std::size_t stride = 0;
  int sharers = 1; // consecutive right-hand sides that have the same ones

  [[nodiscard]] const Complex<double>* of(int k) const {
    return first != nullptr ? reinterpret_cast<const Complex<double>*>(first + k / sharers * stride) : nullptr;
  }
};

// Holds the sums of one reduction until a step takes them.
class SumBuffer {
public:
  // For reductions over so many items of each source.
  SumBuffer(Context& context, int sources, int items);

  // For a kernel that leaves its sums here. Empty if they must be added over ranks first.
  [[nodiscard]] std::optional<SumTarget> target(int per_row, int rows);
  // For sums that the host has, row by row. It has waited for them, and so for the step that took the last ones.
  void give(const std::vector<double>& sums, int per_row);

  [[nodiscard]] const PendingSums& pending() const { return pending_; }
  [[nodiscard]] bool came_through_host() const { return pending_.numbers != nullptr; }

private:
  Context& context_;
  int values_;
  int replicas_;
  Buffer limbs_;
  Buffer numbers_;
  PendingSums pending_;
};

} // namespace quiver
