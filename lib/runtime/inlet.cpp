#include "runtime/inlet.hpp"

#include "runtime/context.hpp"
#include "targets/exact_sum.hpp"

namespace quiver {

Inlet::Inlet(Context& context, int sources) : context_(context), values_(sums_in_inflow * sources) {}

std::optional<SumTarget> Inlet::target(int per_row, int rows) {
  if (context_.reducer.is_global()) return {};
  const int replicas = Reducer::replicas(values_);
  if (!limbs_) {
    limbs_ = context_.device.allocate(sizeof(std::int64_t) * limbs_per_sum * replicas * values_);
    context_.device.zero(limbs_.data(), limbs_.size());
  }
  inflow_ = {.limbs = limbs_.as<std::int64_t>(), .replicas = replicas, .per_row = per_row};
  return SumTarget{.limbs = inflow_.limbs, .replicas = replicas, .values = per_row * rows, .finish = false};
}

void Inlet::give(const std::vector<double>& sums, int per_row) {
  if (!numbers_) numbers_ = context_.device.allocate(sizeof(double) * values_, Memory::pinned);
  std::ranges::copy(sums, numbers_.as<double>());
  inflow_ = {.numbers = numbers_.as<double>(), .per_row = per_row};
}

} // namespace quiver
