#pragma once

#include <string>
#include <vector>

namespace quiver::program {

// Runs the command that the words name, and returns the exit status. Bad input throws.
int run_command_line(const std::vector<std::string>& words);

} // namespace quiver::program
