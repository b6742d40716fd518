#include "runtime/sum_buffer.hpp"

#include "runtime/context.hpp"
#include "targets/exact_sum.hpp"

namespace quiver {

SumBuffer::SumBuffer(Context& context, int sources, int items)
    : context_(context), values_(sums_per_reduction * sources) {
  constexpr int items_for_replica = 4096;
  constexpr int most_replicas = 16;
  replicas_ = static_cast<int>(std::bit_floor<unsigned>(std::clamp(items / items_for_replica, 1, most_replicas)));
}

std::optional<SumTarget> SumBuffer::target(int per_row, int rows) {
  if (context_.reducer.is_global()) return {};

  if (!limbs_) {
    limbs_ = context_.device.allocate(sizeof(std::int64_t) * limbs_per_sum * replicas_ * values_);
    context_.device.zero(limbs_.data(), limbs_.size());
  }
  pending_ = {.limbs = limbs_.as<std::int64_t>(), .replicas = replicas_, .per_row = per_row};
  return SumTarget{.limbs = pending_.limbs, .replicas = replicas_, .values = per_row * rows, .finish = false};
}

void SumBuffer::give(const std::vector<double>& sums, int per_row) {
  if (!numbers_) numbers_ = context_.device.allocate(sizeof(double) * values_, Memory::pinned);
  std::ranges::copy(sums, numbers_.as<double>());
  pending_ = {.numbers = numbers_.as<double>(), .per_row = per_row};
}

} // namespace quiver
