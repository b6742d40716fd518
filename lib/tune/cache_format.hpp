// The text of quiver_tunecache.tsv, which docs/tuning.md describes. Each line ends in its own CRC-32, so damage costs
// only the lines that it touches.
#pragma once

#include "tune/tunable.hpp"

#include <string_view>

namespace quiver {

inline constexpr int cache_version = 1;
inline constexpr const char* cache_file_name = "quiver_tunecache.tsv";

struct Tuned {
  LaunchParam param;
  double seconds = 0; // of one launch
};

struct CacheEntry {
  std::string device;
  std::string build;
  TuneKey key;
  Tuned tuned;
};

struct CacheContents {
  int version = cache_version;     // a later version's entries are not read
  std::vector<CacheEntry> entries; // oldest first
  int damaged_lines = 0;
};

CacheContents parse_cache(std::string_view text);
std::string format_cache(const std::vector<CacheEntry>& entries);

} // namespace quiver
