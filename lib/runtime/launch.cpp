#include "runtime/launch.hpp"

#include "runtime/context.hpp"
#include "runtime/reduction.hpp"
#include "targets/exact_sum.hpp"

#include <algorithm>

namespace quiver {
namespace {

// 1, 2, 3, 4, 6, 8, 12, 16, 24, ...
int size_group(int rows) {
  const int step = std::max(1, static_cast<int>(std::bit_floor(static_cast<unsigned>(rows))) / 2);
  return rows / step * step;
}

class KernelLaunch final : public Tunable {
public:
  KernelLaunch(Device& device, const Launch& what, std::span<const CompiledKernel> variants, const void* args)
      : device_(device), what_(what), variants_(variants), args_(args), range_{what.range, 1, what.sums} {
    constexpr int items_for_longest_run = 1 << 20;
    const int longest = variants.front().longest_run;
    range_.run_length = std::clamp(what.range.items / (items_for_longest_run / longest), 1, longest);
  }

  [[nodiscard]] TuneKey key() const override { return what_.key; }
  [[nodiscard]] Work work() const override { return what_.work; }

  [[nodiscard]] SearchSpace space() const override {
    SearchSpace space;
    const int rows = size_group(what_.range.rows);
    space.range = {range_.threads(), rows};
    space.variants = static_cast<int>(variants_.size());
    space.orders = what_.orders;
    space.rare = what_.rare;
    space.strides = variants_.front().strides;
    if (what_.rows_share_data && what_.range.rows > 1) {
      space.preferred.block_rows = rows % 4 == 0 ? 4 : rows % 3 == 0 ? 3 : 2;
      space.preferred.block_items = rows % 4 == 0 || rows % 3 == 0 ? warp_size : 2 * warp_size;
      space.preferred.order = what_.orders / 2;
    }
    if (const int parts = variants_.front().team.parts; parts > 0) {
      constexpr int usual_rows = 6;
      const int rounds = (parts + usual_rows - 1) / usual_rows;
      space.range.rows = parts;
      space.narrow = true;
      space.preferred = {
          .block_items = warp_size, .block_rows = (parts + rounds - 1) / rounds, .order = what_.orders / 2};
    }
    return space;
  }

  [[nodiscard]] int resident_blocks(const LaunchParam& param) const override {
    if (what_.most_block_items > 0 && param.block_items > what_.most_block_items) return 0;
    return quiver::resident_blocks(variants_[param.variant], param);
  }

  [[nodiscard]] std::vector<std::span<std::byte>> overwritten() const override {
    return with_limbs(what_.overwritten, what_.sums);
  }

  void launch(const LaunchParam& param) override {
    if (what_.set_order) what_.set_order(param.order);
    start_kernel(device_, Stream::compute, variants_[param.variant], args_, range_, param);
  }

private:
  Device& device_;
  const Launch& what_;
  std::span<const CompiledKernel> variants_;
  const void* args_;
  LaunchRange range_;
};

} // namespace

std::vector<std::span<std::byte>> with_limbs(std::vector<std::span<std::byte>> spans, const SumTarget& sums) {
  if (sums.limbs != nullptr)
    spans.push_back(
        std::as_writable_bytes(std::span(sums.limbs, std::size_t{limbs_per_sum} * sums.values * sums.replicas)));
  return spans;
}

std::string rows_key(int rows) { return ",rows=" + std::to_string(size_group(rows)); }

void launch_variants(Context& context, const Launch& what, std::span<const CompiledKernel> variants, const void* args) {
  if (what.range.items == 0 || what.range.rows == 0) return;
  KernelLaunch tunable(context.device, what, variants, args);
  context.tuner.run(tunable);
}

std::vector<double> reduce_erased(Context& context, Launch what, const CompiledKernel& kernel, const void* args) {
  const Reduction sums(context, Mask::first(what.range.rows), what.range.rows, kernel.sums, what.range.items);
  what.sums = sums.target();
  launch_variants(context, what, {&kernel, 1}, args);
  return sums.values();
}

} // namespace quiver
