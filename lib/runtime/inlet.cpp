#include "runtime/inlet.hpp"

#include "runtime/context.hpp"
#include "targets/exact_sum.hpp"

namespace quiver {

Inlet::Inlet(Context& context, int sources, int items) : context_(context), values_(sums_in_inflow * sources) {
  constexpr int items_for_replica = 4096;
  constexpr int most_replicas = 16;
  replicas_ = static_cast<int>(std::bit_floor<unsigned>(std::clamp(items / items_for_replica, 1, most_replicas)));
}

std::optional<SumTarget> Inlet::target(int per_row, int rows) {
  if (context_.reducer.is_global()) return {};

  if (!limbs_) {
    limbs_ = context_.device.allocate(sizeof(std::int64_t) * limbs_per_sum * replicas_ * values_);
    context_.device.zero(limbs_.data(), limbs_.size());
  }
  inflow_ = {.limbs = limbs_.as<std::int64_t>(), .replicas = replicas_, .per_row = per_row};
  return SumTarget{.limbs = inflow_.limbs, .replicas = replicas_, .values = per_row * rows, .finish = false};
}

void Inlet::give(const std::vector<double>& sums, int per_row) {
  if (!numbers_) numbers_ = context_.device.allocate(sizeof(double) * values_, Memory::pinned);
  std::ranges::copy(sums, numbers_.as<double>());
  inflow_ = {.numbers = numbers_.as<double>(), .per_row = per_row};
}

} // namespace quiver
