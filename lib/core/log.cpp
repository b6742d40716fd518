#include "core/log.hpp"

#include <fmt/format.h>

namespace quiver {

void Log::print(Verbosity level, std::string_view line) const {
  if (!shows(level)) return;
  // A closed or full stream must not end a solve, so this does not use fmt::print, which throws.
  std::fputs(fmt::format("{}{}\n", prefix, line).c_str(), stream);
  std::fflush(stream);
}

void Log::warn(std::string_view line) const { print(Verbosity::silent, fmt::format("WARNING: {}", line)); }

void Log::warn_once(const std::string& topic, std::string_view line) {
  if (warned_.insert(topic).second) warn(line);
}

} // namespace quiver
