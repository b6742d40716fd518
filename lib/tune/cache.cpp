#include "tune/cache.hpp"

#include "core/log.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

namespace quiver {
namespace {

constexpr std::size_t largest_file = std::size_t{32} << 20;
constexpr const char* contents_topic = "tunecache contents";
constexpr const char* not_kept = "tuning results will not be kept for later runs";

std::string kernel_of(const TuneKey& key) { return as_cell(key.name) + '\t' + as_cell(key.aux); }

// The logarithm of the product of the extents in "32x32x32x64".
double log_sites(const std::string& volume) {
  std::istringstream extents(volume);
  double sum = 0;
  for (long extent = 0; extents >> extent && extent > 0; extents.ignore()) sum += std::log(static_cast<double>(extent));
  return sum;
}

// Keeps the last of equal keys, and the latest builds and entries up to the limits.
std::vector<CacheEntry> pruned(std::vector<CacheEntry> entries) {
  std::set<std::string> seen;
  std::map<std::string, std::set<std::string>> builds;
  std::vector<CacheEntry> kept;
  for (auto entry = entries.rbegin(); entry != entries.rend() && kept.size() < TuneCache::most_entries; ++entry) {
    std::set<std::string>& of_device = builds[entry->device];
    if (of_device.size() < TuneCache::most_builds_per_device) of_device.insert(entry->build);
    if (!of_device.contains(entry->build)) continue;
    if (seen.insert(
                fmt::format("{}\t{}\t{}\t{}", entry->device, entry->build, entry->key.volume, kernel_of(entry->key)))
            .second)
      kept.push_back(std::move(*entry));
  }
  std::reverse(kept.begin(), kept.end());
  return kept;
}

} // namespace

TuneCache::TuneCache(std::string folder, std::string device, std::string build, Log& log)
    : folder_(std::move(folder)), device_(as_cell(std::move(device))), build_(std::move(build)), log_(log) {}

std::string TuneCache::read() const {
  try {
    return read_from_folder(folder_, cache_file_name, largest_file);
  } catch (const std::exception& error) {
    warn_about_folder(log_, not_kept, error);
    return {};
  }
}

CacheContents TuneCache::parse(std::string_view text) const {
  CacheContents contents = parse_cache(text);
  if (contents.version > cache_version)
    log_.warn_once(contents_topic, fmt::format("{}: {}/{} has format version {}, and this library knows only {}; set "
                                               "QUDA_RESOURCE_PATH to another folder",
                                               not_kept, folder_, cache_file_name, contents.version, cache_version));
  if (contents.damaged_lines > 0)
    log_.warn_once(contents_topic, fmt::format("{}/{} is damaged in {} of its lines; their kernels will be tuned again",
                                               folder_, cache_file_name, contents.damaged_lines));
  return contents;
}

void TuneCache::load(std::string_view text, bool any_build) {
  CacheContents contents = parse(text);
  needs_saving_ = contents.damaged_lines > 0; // so that the next run finds a clean file
  // Later entries replace earlier ones.
  std::stable_partition(contents.entries.begin(), contents.entries.end(),
                        [&](const CacheEntry& entry) { return entry.build != build_; });
  for (const CacheEntry& entry : contents.entries)
    if (entry.device == device_ && (any_build || entry.build == build_))
      kernels_[kernel_of(entry.key)][entry.key.volume] = entry.tuned;
}

std::optional<Tuned> TuneCache::find(const TuneKey& key) const {
  const auto kernel = kernels_.find(kernel_of(key));
  if (kernel == kernels_.end()) return {};
  const auto found = kernel->second.find(as_cell(key.volume));
  if (found == kernel->second.end()) return {};
  return found->second;
}

std::optional<LaunchParam> TuneCache::nearest(const TuneKey& key) const {
  const auto kernel = kernels_.find(kernel_of(key));
  if (kernel == kernels_.end() || kernel->second.empty()) return {};
  const auto distance = [size = log_sites(key.volume)](const auto& entry) {
    return std::abs(log_sites(entry.first) - size);
  };
  const auto closer = [&](const auto& a, const auto& b) { return distance(a) < distance(b); };
  return std::min_element(kernel->second.begin(), kernel->second.end(), closer)->second.param;
}

void TuneCache::reject(const TuneKey& key) {
  kernels_[kernel_of(key)].erase(as_cell(key.volume));
  log_.warn_once(contents_topic,
                 fmt::format("{}/{} holds settings that {} cannot run with; such kernels are tuned again", folder_,
                             cache_file_name, key.name));
}

void TuneCache::insert(const TuneKey& key, const Tuned& tuned) {
  kernels_[kernel_of(key)][as_cell(key.volume)] = tuned;
  inserted_.push_back({device_, build_, {as_cell(key.volume), as_cell(key.name), as_cell(key.aux)}, tuned});
  needs_saving_ = true;
}

void TuneCache::save(std::chrono::milliseconds patience) noexcept {
  if (!needs_saving_ || folder_.empty()) return;
  // Callers save often. A folder that cannot be written is tried again only when there is more to write, and a stuck
  // lock is waited for only once.
  needs_saving_ = false;
  try {
    const LockedFolder folder(folder_, found_busy_ ? std::chrono::milliseconds(0) : patience);
    found_busy_ = false;
    CacheContents contents = parse(read_from_folder(folder_, cache_file_name, largest_file));
    if (contents.version > cache_version) return;
    contents.entries.insert(contents.entries.end(), inserted_.begin(), inserted_.end());
    folder.replace(cache_file_name, format_cache(pruned(std::move(contents.entries))));
  } catch (const FolderBusy& error) {
    needs_saving_ = found_busy_ = true;
    warn_about_folder(log_, "tuning results are not saved yet", error);
  } catch (const std::exception& error) {
    warn_about_folder(log_, not_kept, error);
  }
}

} // namespace quiver
