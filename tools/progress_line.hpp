#pragma once

#include <chrono>
#include <string>

namespace quiver::program {

// A line on standard error that overwrites itself, and is wiped at the end. It appears only on a terminal.
class ProgressLine {
public:
  explicit ProgressLine(bool wanted);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  // At most ten lines a second are shown.
  void show(const std::string& line);

private:
  bool visible_;
  std::chrono::steady_clock::time_point next_{};
};

} // namespace quiver::program
