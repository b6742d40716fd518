#include "progress_line.hpp"

#include <unistd.h>

#include <cstdio>

namespace quiver::program {
namespace {

// The cursor stays at the start of the line, so that a warning replaces it.
void overwrite(const char* line) { std::fprintf(stderr, "\033[K%s\r", line); }

} // namespace

ProgressLine::ProgressLine(bool wanted) : visible_(wanted && isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (visible_) overwrite("");
}

void ProgressLine::show(const std::string& line) {
  const auto now = std::chrono::steady_clock::now();
  if (!visible_ || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  overwrite(line.c_str());
}

} // namespace quiver::program
