// The tuned settings of one build on one model of device, within a file that other builds, devices and jobs share.
#pragma once

#include "tune/cache_format.hpp"
#include "tune/folder.hpp"

#include <map>
#include <optional>

namespace quiver {

class TuneCache {
public:
  // A save drops the oldest entries beyond these.
  static constexpr std::size_t most_builds_per_device = 16;
  static constexpr std::size_t most_entries = 20000;

  TuneCache(std::string folder, std::string device, std::string build, Log& log);

  // The file's text; empty, with a warning, if it cannot be read.
  [[nodiscard]] std::string read() const;
  // Takes this device's entries: those of this build, and with `any_build` those of others where it has none.
  void load(std::string_view text, bool any_build = false);

  [[nodiscard]] std::optional<Tuned> find(const TuneKey& key) const;
  // The settings of the same name and aux at the most similar volume.
  [[nodiscard]] std::optional<LaunchParam> nearest(const TuneKey& key) const;
  // Forgets an entry that turned out to be unusable.
  void reject(const TuneKey& key);
  void insert(const TuneKey& key, const Tuned& tuned);

  // Adds what was inserted to what the file holds now. A failure is a warning.
  void save(std::chrono::milliseconds patience = LockedFolder::usual_patience) noexcept;

private:
  [[nodiscard]] CacheContents parse(std::string_view text) const;

  std::string folder_;
  std::string device_;
  std::string build_;
  Log& log_;
  std::map<std::string, std::map<std::string, Tuned>> kernels_; // by name and aux, then by volume
  std::vector<CacheEntry> inserted_;
  bool needs_saving_ = false;
  bool found_busy_ = false;
};

} // namespace quiver
