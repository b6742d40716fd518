#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace quiver {
namespace {

using Candidates = std::vector<LaunchParam>;

// A rival replaces the incumbent if it takes less than this part of its time.
constexpr double winning_ratio = 0.99;
// Noise does not make a rival this much faster than an incumbent that was timed twice.
constexpr double certain_ratio = 0.9;
// Blocks that keep less than this part of the best occupancy are not tried.
constexpr double least_occupancy = 0.6;
// Events resolve about a microsecond, and the first launch after one starts late.
constexpr double shortest_gpu_trial = 80e-6;
constexpr int most_launches_in_trial = 10;

// The trials that a kernel is worth, the warm-up included.
int trial_budget(const LaunchRules& rules, double seconds) {
  const auto fitting = [&](double allowance, double least, double most) {
    return static_cast<int>(std::clamp(allowance / std::max(seconds, 1e-9), least, most));
  };
  if (!rules.space.has_shape) return 5 * rules.space.variants;
  if (!rules.device.is_gpu) return rules.space.rare ? 1 : fitting(5e-3, 4, 10);
  return rules.space.rare ? fitting(20e-3, 2, 8) : fitting(60e-3, seconds < 50e-3 ? 12 : 5, 44);
}

// The settings that differ from a centre in one coordinate. Some may not be allowed.
class Neighbours {
public:
  Neighbours(const LaunchRules& rules, const LaunchParam& centre) : rules_(rules), centre_(centre) {}

  [[nodiscard]] Candidates variants() const { return each(&LaunchParam::variant, rules_.space.variants); }
  [[nodiscard]] Candidates orders() const { return each(&LaunchParam::order, rules_.space.orders); }

  // The rows of a block share their links through L1. The number of threads stays about the same.
  [[nodiscard]] Candidates block_rows() const {
    const int rows = rules_.space.range.rows;
    const int threads = centre_.block_items * centre_.block_rows;
    Candidates found;
    for (const int n : {4, 2, 1, 3, 6, 8, 12, 16, 5, 7, 9, 10, 11, 13, 14, 15}) {
      const bool ragged_but_useful = n == 4 && rows > 4 && rows % 2 != 0 && rows % 3 != 0;
      if (rows % n == 0 || ragged_but_useful)
        found.push_back(shaped(std::max(threads / n / warp_size, 1) * warp_size, n));
    }
    return found;
  }

  [[nodiscard]] Candidates block_items() const {
    Candidates found;
    double best = 0;
    // A size that is no power of two is worth a trial only if it fits the registers better than all before it.
    for (const int items : {128, 256, 64, 512, 32, 96, 192, 160, 384}) {
      if (items > warp_size && items / 2 >= rules_.space.range.items) continue;
      const LaunchParam candidate = shaped(items, centre_.block_rows);
      const double threads = occupancy(candidate);
      if ((items & (items - 1)) == 0 || threads > best) found.push_back(candidate);
      best = std::max(best, threads);
    }
    std::erase_if(found, [&](const LaunchParam& p) { return occupancy(p) < least_occupancy * best; });
    return found;
  }

  [[nodiscard]] Candidates grids() const {
    Candidates found;
    for (const int waves : {0, 1, 2, 4}) found.push_back(with(&LaunchParam::grid, waves * wave(centre_)));
    return found;
  }

  // Fewer resident blocks leave more cache to each. The least shared memory that keeps one more block out does that.
  [[nodiscard]] Candidates shared_bytes() const {
    const LaunchParam unlimited = with(&LaunchParam::shared_bytes, 0);
    const int most = resident(unlimited);
    Candidates found{regridded(unlimited)};
    if (rules_.covering_grid(centre_) <= wave(unlimited)) return found;
    for (const int blocks : {3 * most / 4, most / 2}) {
      const int bytes = (rules_.device.shared_bytes_per_multiprocessor / (blocks + 1) / 128 + 1) * 128;
      const LaunchParam limited = with(&LaunchParam::shared_bytes, bytes);
      if (blocks > 0 && resident(limited) < most) found.push_back(regridded(limited));
    }
    return found;
  }

  [[nodiscard]] Candidates host_block_items() const {
    Candidates found;
    for (const int items : {512, 32, 2048, 128})
      if (items <= rules_.space.range.items / rules_.device.multiprocessors)
        found.push_back(with(&LaunchParam::block_items, items));
    found.resize(std::min<std::size_t>(found.size(), 2));
    return found;
  }

  [[nodiscard]] Candidates host_block_rows() const {
    return {with(&LaunchParam::block_rows, rules_.space.range.rows), with(&LaunchParam::block_rows, 1)};
  }

private:
  [[nodiscard]] LaunchParam with(int LaunchParam::*coordinate, int value) const {
    LaunchParam param = centre_;
    param.*coordinate = value;
    return param;
  }

  [[nodiscard]] Candidates each(int LaunchParam::*coordinate, int count) const {
    Candidates found;
    for (int i = 0; i < count; ++i) found.push_back(regridded(with(coordinate, i)));
    return found;
  }

  [[nodiscard]] LaunchParam shaped(int items, int rows) const {
    LaunchParam param = with(&LaunchParam::shared_bytes, 0);
    param.block_items = rules_.space.narrow ? warp_size : items;
    param.block_rows = rows;
    return regridded(param);
  }

  [[nodiscard]] int resident(LaunchParam param) const {
    param.grid = 0;
    return rules_.allows(param) ? rules_.resident_blocks(param) : 0;
  }

  // The blocks that the device runs at once.
  [[nodiscard]] int wave(const LaunchParam& param) const { return rules_.device.multiprocessors * resident(param); }

  // The threads on a multiprocessor that have work.
  [[nodiscard]] double occupancy(const LaunchParam& param) const {
    const Range& range = rules_.space.range;
    return std::min<double>(resident(param) * param.block_items * param.block_rows,
                            static_cast<double>(range.items) * range.rows / rules_.device.multiprocessors);
  }

  // Keeps the centre's number of waves.
  [[nodiscard]] LaunchParam regridded(LaunchParam param) const {
    if (centre_.grid == 0 || !rules_.space.has_shape) return param;
    param.grid = std::max(centre_.grid / wave(centre_), 1) * wave(param);
    if (param.grid >= rules_.covering_grid(param)) param.grid = 0;
    return param;
  }

  const LaunchRules& rules_;
  LaunchParam centre_;
};

using Coordinate = Candidates (Neighbours::*)() const;

// Those that gain most come first, since the budget may end before the list does.
std::vector<Coordinate> coordinates(const LaunchRules& rules) {
  using N = Neighbours;
  if (!rules.space.has_shape) return {&N::variants};
  if (!rules.device.is_gpu) return {&N::host_block_rows, &N::host_block_items, &N::orders, &N::variants};
  return {&N::orders, &N::block_rows, &N::variants, &N::block_items, &N::grids, &N::shared_bytes};
}

class Descent {
public:
  Descent(const LaunchRules& rules, const TrialTimer& timer) : rules_(rules), timer_(timer) {}

  Tuned from(const LaunchParam& start) {
    records_.push_back({start});
    // The first launch pays for cold caches and for loading code.
    time(0);
    if (rules_.device.is_gpu || !rules_.space.has_shape) time(0);
    const double seconds = records_[0].seconds;
    budget_ = trial_budget(rules_, seconds);
    records_[0].trials = 1;
    if (rules_.device.is_gpu && !rules_.space.rare && seconds < shortest_gpu_trial) {
      launches_ = static_cast<int>(std::ceil(std::min<double>(shortest_gpu_trial / seconds, most_launches_in_trial)));
      time(0);
    }

    // The start may come from a very different volume.
    if (const auto preferred = rules_.nearest_allowed(rules_.space.preferred)) challenge({*preferred});
    for (bool moved = true; moved && trials_ < budget_;) {
      moved = false;
      for (const Coordinate coordinate : coordinates(rules_))
        moved |= challenge((Neighbours(rules_, records_[best_].param).*coordinate)());
    }
    return {records_[best_].param, records_[best_].seconds};
  }

private:
  struct Record {
    LaunchParam param;
    double seconds = std::numeric_limits<double>::infinity(); // the least seen: disturbances only add time
    int trials = 0;
  };

  void time(std::size_t index) {
    Record& record = records_[index];
    record.seconds = std::min(record.seconds, timer_(record.param, launches_));
    ++record.trials;
    ++trials_;
  }

  // The first launch of a variant may load code, make textures or connect to neighbours.
  [[nodiscard]] bool needs_warm_up(const LaunchParam& param) const {
    const bool affordable = !rules_.space.has_shape || budget_ >= 30;
    return affordable && std::none_of(records_.begin(), records_.end(),
                                      [&](const Record& record) { return record.param.variant == param.variant; });
  }

  // Times each new candidate once, and returns the two fastest of those that beat the incumbent.
  std::vector<std::size_t> shortlist(const Candidates& candidates) {
    std::vector<std::size_t> rivals;
    for (const LaunchParam& param : candidates) {
      if (trials_ + 1 >= budget_) break; // one trial is kept for the incumbent
      const bool known =
          std::any_of(records_.begin(), records_.end(), [&](const Record& r) { return r.param == param; });
      if (known || !rules_.allows(param)) continue;
      const std::size_t index = records_.size();
      const bool cold = needs_warm_up(param);
      records_.push_back({param});
      if (cold) time(index);
      time(index);
      if (records_[index].seconds < records_[best_].seconds) rivals.push_back(index);
    }
    std::stable_sort(rivals.begin(), rivals.end(),
                     [&](std::size_t a, std::size_t b) { return records_[a].seconds < records_[b].seconds; });
    rivals.resize(std::min<std::size_t>(rivals.size(), 2));
    return rivals;
  }

  // Returns whether the incumbent was replaced.
  bool challenge(const Candidates& candidates) {
    const std::vector<std::size_t> rivals = shortlist(candidates);
    if (rivals.empty()) return false;
    std::size_t leader = rivals.front();
    const auto leads_by = [&](double ratio) { return records_[leader].seconds < ratio * records_[best_].seconds; };

    // The incumbent was timed earlier, perhaps while the clocks were still rising.
    if (trials_ < budget_ && (records_[best_].trials < 2 || !leads_by(certain_ratio))) time(best_);
    for (const std::size_t rival : rivals) {
      if (trials_ >= budget_ || leads_by(certain_ratio) || !leads_by(1)) break;
      time(rival);
      if (records_[rival].seconds < records_[leader].seconds) leader = rival;
    }
    if (!leads_by(winning_ratio)) return false;
    best_ = leader;
    return true;
  }

  const LaunchRules& rules_;
  const TrialTimer& timer_;
  std::vector<Record> records_;
  std::size_t best_ = 0;
  int launches_ = 1; // in each trial
  int trials_ = 0;
  int budget_ = 0;
};

} // namespace

Tuned search(const LaunchRules& rules, const LaunchParam& start, const TrialTimer& timer) {
  return Descent(rules, timer).from(start);
}

} // namespace quiver
