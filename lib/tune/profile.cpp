#include "tune/profile.hpp"

#include "core/log.hpp"
#include "core/options.hpp"
#include "tune/fingerprint.hpp"
#include "tune/folder.hpp"
#include "tune/launch_rules.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace quiver {
namespace {

constexpr int profile_version = 1;
constexpr std::size_t longest_trace = std::size_t{1} << 20;
constexpr std::array activity_names{"transfers", "operator", "BLAS", "gauge", "communication", "tuning"};

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

std::string columns_of(const TuneKey& key) {
  return fmt::format("{}\t{}\t{}", as_cell(key.volume), as_cell(key.name), as_cell(key.aux));
}

} // namespace

Profile::Scope::Scope(Profile& profile, Activity activity, const char* name)
    : profile_(profile), outer_(profile.current_),
      range_(name != nullptr ? name : activity_names[static_cast<int>(activity)]) {
  if (outer_ != Activity::tuning) profile_.switch_to(activity);
}

Profile::Scope::~Scope() { profile_.switch_to(outer_); }

Profile::Profile() : start_(now()) {}

void Profile::switch_to(std::optional<Activity> activity) {
  const double time = now();
  if (current_) totals_[static_cast<int>(*current_)].seconds += time - current_since_;
  current_ = activity;
  current_since_ = time;
}

void Profile::launch(Tunable& tunable, std::size_t row) {
  const LaunchParam param = rows_[row].param; // a launch inside this one may move the rows
  if (current_ == Activity::tuning) return tunable.launch(param);

  if (tracing_ && trace_.size() < longest_trace) trace_.push_back({now() - start_, row});
  const std::int64_t number = ++launches_;
  tunable.launch(param);
  if (launches_ != number)
    ++rows_[row].calls;
  else if (noted_)
    noted_->emplace_back(row, tunable.work());
  else
    count(row, tunable.work());
}

Profile::Launches Profile::note(const std::function<void()>& work) {
  noted_.emplace();
  try {
    work();
  } catch (...) {
    noted_.reset();
    throw;
  }
  return *std::exchange(noted_, std::nullopt);
}

void Profile::count(const Launches& launches) {
  for (const auto& [row, work] : launches) count(row, work);
}

void Profile::count(std::size_t row, const Work& work) {
  ++rows_[row].calls;
  Total& total = totals_[static_cast<int>(work.activity)];
  if (current_ != work.activity) total.seconds += rows_[row].seconds; // else the clock is counting it
  total.flops += work.flops;
  total.bytes += work.bytes;
  ++total.launches;
  flops_ += work.flops;
  bytes_ += work.bytes;
}

void Profile::print_summary(const Log& log) const {
  const auto print = [&](const std::string& line) { log.print(Verbosity::summarize, line); };
  const double elapsed = now() - start_;
  print(fmt::format("{:<14}{:>10}{:>9}{:>11}{:>10}{:>9}", "Time spent in", "seconds", "percent", "launches", "Gflop/s",
                    "GB/s"));
  for (std::size_t i = 0; i < totals_.size(); ++i) {
    const Total& total = totals_[i];
    print(fmt::format("{:<14}{:>10.3f}{:>9.1f}{:>11}{:>10.1f}{:>9.1f}", activity_names[i], total.seconds,
                      100 * ratio(total.seconds, elapsed), total.launches, 1e-9 * ratio(total.flops, total.seconds),
                      1e-9 * ratio(total.bytes, total.seconds)));
  }
  print(fmt::format("{:<14}{:>10.3f}", "whole run", elapsed));
  if (std::any_of(rows_.begin(), rows_.end(), [](const Row& row) { return row.calls > 0 && row.seconds == 0; }))
    print("Kernels that were not tuned have no time in this table.");
}

std::string Profile::heading(const char* kind) const {
  return fmt::format("{}\t{}\t{}\tformat={},device={}\t# Last updated {:%Y-%m-%d %H:%M:%S} UTC\n\n", kind,
                     QUIVER_PROJECT_VERSION, kernel_fingerprint(), profile_version, as_cell(device_name_),
                     fmt::gmtime(std::time(nullptr)));
}

std::string Profile::table(bool has_shape) const {
  const auto time_of = [](const Row* row) { return static_cast<double>(row->calls) * row->seconds; };
  std::vector<const Row*> rows;
  double total = 0;
  for (const Row& row : rows_) {
    if (row.has_shape != has_shape || row.calls == 0) continue;
    rows.push_back(&row);
    total += time_of(&row);
  }
  std::stable_sort(rows.begin(), rows.end(), [&](const Row* a, const Row* b) { return time_of(a) > time_of(b); });

  std::string text = heading("profile");
  text += "total time\tpercent\tcum. percent\tcalls\ttime / call\tvolume\tname\taux\tcomment\n";
  double so_far = 0;
  for (const Row* row : rows) {
    so_far += time_of(row);
    text += fmt::format("{:.6g}\t{:.2f}\t{:.2f}\t{}\t{:.6g}\t{}\t# {}\n", time_of(row),
                        100 * ratio(time_of(row), total), 100 * ratio(so_far, total), row->calls, row->seconds,
                        columns_of(row->key), describe(row->param, has_shape));
  }
  return text + fmt::format("# Total time: {:.6g} seconds\n", total);
}

std::string Profile::trace() const {
  std::string text = heading("trace") + "time\ttime / call\tvolume\tname\taux\n";
  for (const auto& [time, row] : trace_)
    text += fmt::format("{:.6f}\t{:.6g}\t{}\n", time, rows_[row].seconds, columns_of(rows_[row].key));
  return text + fmt::format("# The first {} of {} launches\n", trace_.size(), launches_);
}

void Profile::write(const Options& options, Log& log) const noexcept {
  if (!writes_files_ || options.resource_path.empty()) return;
  static std::atomic<int> saves = 0; // the file names count by process, and a process may start the library twice
  try {
    const int n = saves++;
    const std::string& stem = options.profile_stem;
    const LockedFolder folder(options.resource_path, LockedFolder::usual_patience);
    folder.replace(fmt::format("{}_{}.tsv", stem.empty() ? "profile" : stem, n), table(true));
    folder.replace(stem.empty() ? fmt::format("profile_async_{}.tsv", n) : fmt::format("{}_{}_async.tsv", stem, n),
                   table(false));
    if (tracing_) folder.replace(fmt::format("{}{}trace_{}.tsv", stem, stem.empty() ? "" : "_", n), trace());
  } catch (const std::exception& error) {
    warn_about_folder(log, "the profile is not saved", error);
  }
}

} // namespace quiver
