#include "runtime/lent_memory.hpp"

namespace quiver {

LentMemory::~LentMemory() {
  if (loans_.empty() || ranks_.meets_within(std::chrono::seconds(10))) return;
  static auto* for_good = std::make_unique<std::vector<Loan>>().release();
  for_good->insert(for_good->end(), loans_.begin(), loans_.end());
  device_.release_pooled_memory(); // a buffer keeps its pool alive
}

std::shared_ptr<const void> LentMemory::lend(Buffer buffer) {
  auto held = std::make_shared<char>();
  if (ranks_.size() > 1) loans_.push_back({std::move(buffer), held});
  return held;
}

void LentMemory::reclaim() {
  for (auto loan = loans_.begin(); loan != loans_.end();)
    loan = ranks_.all(loan->held.expired()) ? loans_.erase(loan) : loan + 1;
}

} // namespace quiver
