// Where a run's time, flops and bytes went, on this rank. Timing each launch would stall the device, so a kernel's time
// is its calls times its tuned time. Transfers, communication and tuning are timed by the clock.
#pragma once

#include "targets/device.hpp"
#include "tune/tunable.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

namespace quiver {

class Log;
struct Options;

class Profile {
public:
  // Adds its lifetime, less that of the scopes inside it, to an activity. All that happens inside tuning is tuning.
  class Scope {
  public:
    // `name` is for profilers; null means the activity's.
    Scope(Profile& profile, Activity activity, const char* name = nullptr);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

  private:
    Profile& profile_;
    std::optional<Activity> outer_;
    NamedRange range_;
  };

  Profile();

  // Running totals, without tuning trials. A launch that makes other launches counts only through those.
  [[nodiscard]] double flops() const { return flops_; }
  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] double seconds(Activity activity) const { return totals_[static_cast<int>(activity)].seconds; }

  // Launches, for one who repeats them without the tuner.
  using Launches = std::vector<std::pair<std::size_t, Work>>;
  // Runs `work`, and returns its launches instead of counting them.
  [[nodiscard]] Launches note(const std::function<void()>& work);
  void count(const Launches& launches);

  // Prints a table with a row for each activity, at Verbosity::summarize.
  void print_summary(const Log& log) const;
  // Rank 0 writes the profile files into the resource folder. A failure is a warning.
  void write(const Options& options, Log& log) const noexcept;

private:
  friend class Tuner;

  struct Row {
    TuneKey key;
    LaunchParam param;
    double seconds = 0; // of one call; 0 if not tuned
    bool has_shape = true;
    std::int64_t calls = 0;
  };
  struct Total {
    double seconds = 0;
    double flops = 0;
    double bytes = 0;
    std::int64_t launches = 0;
  };
  struct TracedLaunch {
    double time;
    std::size_t row;
  };

  void launch(Tunable& tunable, std::size_t row);
  void count(std::size_t row, const Work& work);
  void switch_to(std::optional<Activity> activity);
  [[nodiscard]] std::string heading(const char* kind) const;
  [[nodiscard]] std::string table(bool has_shape) const;
  [[nodiscard]] std::string trace() const;

  std::vector<Row> rows_;
  std::array<Total, static_cast<int>(Activity::tuning) + 1> totals_;
  double flops_ = 0;
  double bytes_ = 0;
  std::int64_t launches_ = 0;
  std::optional<Launches> noted_;

  double start_;
  std::optional<Activity> current_; // that of the innermost scope
  double current_since_ = 0;

  std::string device_name_;
  bool writes_files_ = true;
  bool tracing_ = false;
  std::vector<TracedLaunch> trace_;
};

} // namespace quiver
