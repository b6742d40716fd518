#pragma once

#include "targets/kernel.hpp"

#include <vector>

namespace quiver {

class Context;

// The memory that reductions work in. One reduction is under way at a time.
class Reducer {
public:
  explicit Reducer(Context& context) : context_(context) {}

  enum class For { host, device };

  // For the launches that add up `values` numbers.
  [[nodiscard]] SumTarget target(int values, For reader = For::host);
  // Marks the results as missing. Call it just before the launch that finishes them.
  static void expect(const SumTarget& target);
  // Waits for the numbers, but not for kernels queued since, and sums them over all ranks with one message. Collective.
  [[nodiscard]] std::vector<double> collect(int values);
  // The same sums in device memory, for later kernels, until the next reduction. One rank does not wait for them.
  [[nodiscard]] const double* on_device(int values);

  // Whether sums go through the host, to other ranks.
  [[nodiscard]] bool is_global() const;

private:
  Context& context_;
  int expected_ = 0;
  Buffer limbs_;

  Buffer device_results_;
  Buffer host_results_;
};

} // namespace quiver
