#include "tune/cache_format.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace quiver {
namespace {

constexpr std::string_view first_word = "quiver_tunecache";
constexpr std::string_view column_names = "device\tbuild\tvolume\tname\taux\tblock_items\tblock_rows\tgrid\t"
                                          "shared_bytes\tvariant\torder\tseconds\tcrc32";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Removes and returns the text up to the next separator.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

template <class Number> bool take_number(Number& value, std::string_view& line) {
  const std::string_view cell = take(line, '\t');
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc{} && end == cell.data() + cell.size();
}

std::string checksum(std::string_view text) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

std::optional<CacheEntry> parse_entry(std::string_view line) {
  const std::size_t last_tab = line.rfind('\t');
  if (last_tab == std::string_view::npos || line.substr(last_tab + 1) != checksum(line.substr(0, last_tab))) return {};
  line = line.substr(0, last_tab);

  CacheEntry entry;
  auto& [param, seconds] = entry.tuned;
  for (std::string* cell : {&entry.device, &entry.build, &entry.key.volume, &entry.key.name, &entry.key.aux})
    *cell = take(line, '\t');
  for (int* cell :
       {&param.block_items, &param.block_rows, &param.grid, &param.shared_bytes, &param.variant, &param.order})
    if (!take_number(*cell, line)) return {};
  if (!take_number(seconds, line) || !line.empty() || !std::isfinite(seconds) || seconds < 0) return {};
  return entry;
}

} // namespace

CacheContents parse_cache(std::string_view text) {
  CacheContents contents;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  while (!text.empty()) {
    std::string_view line = take(text, '\n');
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (line.empty() || line == column_names) continue;

    std::string_view cells = line;
    if (int version = 0; take(cells, '\t') == first_word && take_number(version, cells)) {
      if (version > cache_version) return {.version = version, .entries = {}};
    } else if (std::optional<CacheEntry> entry = parse_entry(line)) {
      contents.entries.push_back(std::move(*entry));
    } else {
      ++contents.damaged_lines;
    }
  }
  return contents;
}

std::string format_cache(const std::vector<CacheEntry>& entries) {
  std::string text = fmt::format("{}\t{}\n{}\n", first_word, cache_version, column_names);
  for (const auto& [device, build, key, tuned] : entries) {
    const LaunchParam& p = tuned.param;
    const std::string line =
        fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:.4e}", device, build, key.volume, key.name, key.aux,
                    p.block_items, p.block_rows, p.grid, p.shared_bytes, p.variant, p.order, tuned.seconds);
    text += fmt::format("{}\t{}\n", line, checksum(line));
  }
  return text;
}

} // namespace quiver
