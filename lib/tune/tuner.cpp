#include "tune/tuner.hpp"

#include "comm/communicator.hpp"
#include "core/log.hpp"
#include "core/options.hpp"
#include "targets/kernel.hpp"
#include "tune/cache.hpp"
#include "tune/fingerprint.hpp"
#include "tune/profile.hpp"
#include "tune/search.hpp"

#include <array>
#include <unordered_map>

namespace quiver {
struct KeyHash {
  std::size_t operator()(const TuneKey& key) const {
    const std::hash<std::string> hash;
    return (hash(key.volume) * 31 + hash(key.name)) * 31 + hash(key.aux);
  }
};

namespace {

std::string text_of(const TuneKey& key) { return fmt::format("{} ({}) at {}", key.name, key.aux, key.volume); }

// Replaces each value by the least that any rank has.
void take_least(const std::vector<int*>& values, const Communicator& ranks) {
  std::vector<double> negated;
  negated.reserve(values.size());
  for (const int* value : values) negated.push_back(-static_cast<double>(*value));
  ranks.max(negated);
  for (std::size_t i = 0; i < values.size(); ++i) *values[i] = static_cast<int>(-negated[i]);
}

LaunchParam least_of(LaunchParam p, const Communicator& ranks) {
  take_least({&p.block_items, &p.block_rows, &p.grid, &p.shared_bytes, &p.variant, &p.order}, ranks);
  return p;
}

// Rules that are the same on all the ranks, and that hold on each.
LaunchRules common_rules(const Tunable& tunable, SearchSpace space, DeviceInfo device, const Communicator& ranks) {
  take_least({&space.range.items, &space.range.rows, &space.variants, &space.orders, &device.multiprocessors,
              &device.shared_bytes_per_multiprocessor, &device.shared_bytes_per_block},
             ranks);
  space.preferred = least_of(space.preferred, ranks);
  return {std::move(device), space, [&tunable, &ranks](const LaunchParam& param) {
            int blocks = tunable.resident_blocks(param);
            take_least({&blocks}, ranks);
            return blocks;
          }};
}

// The setting, if every rank has the same one.
std::optional<LaunchParam> unanimous(const std::optional<LaunchParam>& mine, const Communicator& ranks) {
  const LaunchParam least = least_of(mine.value_or(LaunchParam{}), ranks);
  return ranks.all(mine == least) ? mine : std::nullopt;
}

// A copy of the memory that trials overwrite.
class Backup {
public:
  Backup(Device& device, std::vector<std::span<std::byte>> spans) : device_(device), spans_(std::move(spans)) {
    std::erase_if(spans_, [](std::span<std::byte> span) { return span.empty(); });
    try {
      for (const auto span : spans_) copies_.push_back(device.allocate(span.size()));
    } catch (const OutOfMemory&) {
      copies_.clear();
    }
    for (std::size_t i = 0; i < copies_.size(); ++i) device.copy(copies_[i].data(), spans_[i].data(), spans_[i].size());
  }

  [[nodiscard]] bool complete() const { return copies_.size() == spans_.size(); }

  void restore() const {
    for (std::size_t i = 0; i < copies_.size(); ++i)
      device_.copy(spans_[i].data(), copies_[i].data(), spans_[i].size());
    device_.synchronize();
  }

private:
  Device& device_;
  std::vector<std::span<std::byte>> spans_;
  std::vector<Buffer> copies_;
};

} // namespace

class Tuner::State {
public:
  State(Device& device, const Communicator& communicator, const Options& options, Log& log, Profile& run_profile)
      : profile(run_profile), device_(device), everyone_(communicator), log_(log),
        cache_(options.resource_path, device.info().name, kernel_fingerprint(), log),
        // Launchers do not always pass the environment to every host.
        tuning_(communicator.all(options.tuning)) {
    profile.device_name_ = device.info().name;
    profile.writes_files_ = communicator.rank() == 0;
    profile.tracing_ = options.trace && profile.writes_files_;
    if (!tuning_) return;
    std::string text = communicator.rank() == 0 ? cache_.read() : std::string();
    communicator.broadcast(text);
    cache_.load(text, !options.version_check);
  }

  // The row of the profile that holds the tunable's settings.
  std::size_t row_of(Tunable& tunable) {
    TuneKey key = tunable.key();
    if (const auto found = rows_.find(key); found != rows_.end()) return found->second;

    const SearchSpace space = tunable.space();
    const Tuned tuned = settle(tunable, key, space);
    const std::size_t row = profile.rows_.size();
    profile.rows_.push_back({key, tuned.param, tuned.seconds, space.has_shape});
    rows_.emplace(std::move(key), row);
    return row;
  }

  void save() noexcept {
    if (everyone_.rank() == 0) cache_.save();
  }

  Profile& profile;
  int searches = 0;

private:
  // Finds the settings for a key's first launch in this process.
  Tuned settle(Tunable& tunable, const TuneKey& key, const SearchSpace& space) {
    const Communicator& ranks = space.collective ? everyone_ : alone_;
    const LaunchRules rules = common_rules(tunable, space, device_.info(), ranks);
    const std::optional<LaunchParam> preferred = rules.nearest_allowed(rules.space.preferred);
    if (!preferred) fail("{} cannot be launched on {} with any block size", text_of(key), device_.info().name);
    const bool is_empty = space.has_shape && rules.space.range.items == 0;
    if (!tuning_ || is_empty) return {*preferred};

    const std::optional<Tuned> cached = cache_.find(key);
    if (const auto param = unanimous(cached ? std::optional(cached->param) : std::nullopt, ranks)) {
      if (rules.allows(*param)) return *cached;
      cache_.reject(key);
    }

    const std::optional<LaunchParam> similar = unanimous(cache_.nearest(key), ranks);
    const LaunchParam start = rules.nearest_allowed(similar.value_or(*preferred)).value_or(*preferred);
    const std::optional<Tuned> tuned = tune(tunable, rules, start, ranks);
    if (!tuned) {
      log_.print(Verbosity::verbose, fmt::format("Not tuning {}: no memory to save its output", text_of(key)));
      return {*preferred};
    }
    ++searches;
    cache_.insert(key, *tuned);
    log_.print(Verbosity::verbose, fmt::format("Tuned {}: {}, {:.1f} us", text_of(key),
                                               describe(tuned->param, space.has_shape), 1e6 * tuned->seconds));
    return *tuned;
  }

  std::optional<Tuned> tune(Tunable& tunable, const LaunchRules& rules, const LaunchParam& start,
                            const Communicator& ranks) {
    device_.synchronize(); // earlier work is not tuning
    const Profile::Scope scope(profile, Activity::tuning);
    const Backup backup(device_, tunable.overwritten());
    if (!ranks.all(backup.complete())) return {};
    Tuned tuned;
    try {
      tuned = search(rules, start, [&](const LaunchParam& param, int n) { return time(tunable, param, n, ranks); });
    } catch (...) {
      backup.restore();
      throw;
    }
    backup.restore();
    return tuned;
  }

  // A trial during which any rank met a new kernel has timed that kernel's search, and serves only as a warm-up.
  double time(Tunable& tunable, const LaunchParam& param, int launches, const Communicator& ranks) {
    // A kernel that is shorter than its launch would otherwise take the host's time, whatever its settings. In a whole
    // procedure the host's time counts.
    const bool queues_ahead = launches > 1 && tunable.space().has_shape;
    Event begin;
    Event end;
    while (true) {
      const std::size_t known = rows_.size();
      ranks.barrier();
      if (queues_ahead) hold_for_launches(device_, launches);
      device_.record(begin);
      for (int i = 0; i < launches; ++i) tunable.launch(param);
      device_.record(end);
      std::array outcome{end.seconds_since(begin) / launches, static_cast<double>(rows_.size() - known)};
      ranks.max(outcome);
      if (outcome[1] == 0) return outcome[0];
    }
  }

  Device& device_;
  Communicator everyone_;
  Communicator alone_;
  Log& log_;
  TuneCache cache_;
  bool tuning_;
  std::unordered_map<TuneKey, std::size_t, KeyHash> rows_;
};

Tuner::Tuner(Device& device, const Communicator& communicator, const Options& options, Log& log, Profile& profile)
    : state_(std::make_unique<State>(device, communicator, options, log, profile)) {}

Tuner::~Tuner() = default;

void Tuner::run(Tunable& tunable) { state_->profile.launch(tunable, state_->row_of(tunable)); }

LaunchParam Tuner::choose(Tunable& tunable) {
  const std::size_t row = state_->row_of(tunable);
  return state_->profile.rows_[row].param;
}

void Tuner::save() noexcept { state_->save(); }

int Tuner::tuned_count() const { return state_->searches; }

} // namespace quiver
