#include "comm/communicator.hpp"
#include "command_line.hpp"
#include "core/error.hpp"
#include "outputs.hpp"

#include <cstdio>
#include <new>

int main(int argc, char** argv) {
  using namespace quiver;
  std::string message;
  try {
    program::guard_streams();
    const int status = program::run_command_line({argv + 1, argv + argc});
    require(std::fflush(stdout) == 0 && std::ferror(stdout) == 0, "cannot write to standard output");
    return status;
  } catch (const std::bad_alloc&) {
    message = "out of host memory; use more hosts or a smaller lattice";
  } catch (const std::exception& error) {
    message = error.what();
  }
  end_job(fmt::format("quiver: {}", message));
}
