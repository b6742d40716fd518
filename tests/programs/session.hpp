// The frame of a test program: its command line, the running library, its output and its GoogleTest cases.
#pragma once

#include "programs/options.hpp"
#include "programs/ranks.hpp"

#include <fmt/core.h>

#include <functional>

namespace quiver::programs {

// The library runs for as long as this lives.
class Session {
public:
  explicit Session(const Options& given);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Options& options;
  const reference::Ranks ranks;
  const reference::Lattice lattice; // the global one

  // Prints a line on rank 0.
  template <class... Args> void print(fmt::format_string<Args...> line, Args&&... args) const {
    print_line(fmt::format(line, std::forward<Args>(args)...));
  }

private:
  void print_line(const std::string& line) const;
  void print_settings() const;
};

// Adds a GoogleTest case. Characters that a filter could not match become underscores.
void add_case(const std::string& suite, std::string name, const std::function<void()>& body);
// Runs those cases, and gives the exit status.
int run_cases();

// A program's main: parses the command line, starts the library and returns what `body` does. An exception is printed
// and ends the job with a failure.
int run_program(int argc, char** argv, const Program& program, const std::function<int(const Session&)>& body);

// The bodies of the dslash, invert and eigensolve programs, two of each.
int dslash_program(const Session& session);
int invert_program(const Session& session);
int eigen_program(const Session& session);

} // namespace quiver::programs
