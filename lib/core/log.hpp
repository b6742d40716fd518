#pragma once

#include <cstdio>
#include <set>
#include <string>
#include <string_view>

namespace quiver {

enum class Verbosity { silent, summarize, verbose, debug };

// Where the library's lines go. Warnings are printed at every verbosity.
class Log {
public:
  Verbosity verbosity = Verbosity::summarize;
  std::string prefix;
  std::FILE* stream = stdout;
  bool this_rank_prints = true;

  [[nodiscard]] bool shows(Verbosity level) const { return this_rank_prints && level <= verbosity; }
  void print(Verbosity level, std::string_view line) const;
  void warn(std::string_view line) const;
  // Prints the first warning on each topic.
  void warn_once(const std::string& topic, std::string_view line);

private:
  std::set<std::string> warned_;
};

} // namespace quiver
