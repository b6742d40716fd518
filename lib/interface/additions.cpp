// The functions of quiver.h that report on the library.
#include "interface/guard.hpp"
#include "interface/outcome.hpp"

#include <quiver.h>

namespace quiver::api {

Outcome& last_outcome() {
  static Outcome outcome;
  return outcome;
}

} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

const char* quiverVersion() { return QUIVER_PROJECT_VERSION; }

void quiverSetErrorHandler(QuiverErrorHandler handler, void* user_data) {
  if (handler == nullptr) return set_error_handler({});
  set_error_handler([=](const std::string& message) { handler(message.c_str(), user_data); });
}

const char* quiverLastError() {
  const std::optional<std::string>& error = last_outcome().error;
  return error ? error->c_str() : nullptr;
}

void quiverClearError() { last_outcome().error.reset(); }

QuiverSolveReason quiverSolveReason(int source) {
  const std::vector<Ending>& endings = last_outcome().endings;
  if (source < 0 || source >= std::ssize(endings)) return QUIVER_NO_SOLVE;
  switch (endings[source].reason) {
  case Reason::converged: return QUIVER_CONVERGED;
  case Reason::iteration_limit: return QUIVER_ITERATION_LIMIT;
  case Reason::stalled: return QUIVER_STALLED;
  case Reason::breakdown: return QUIVER_BREAKDOWN;
  case Reason::indefinite: return QUIVER_INDEFINITE;
  }
  return QUIVER_NO_SOLVE;
}

QuiverMemoryUse quiverMemoryUse() {
  const MemoryUse use = current_session() ? current_session()->context.device.memory_use() : MemoryUse{};
  return {.in_use = use.live, .peak = use.peak, .pooled = use.pooled};
}

void quiverReleasePooledMemory() {
  guarded(__func__, [] {
    if (!current_session()) return;
    Device& device = current_session()->context.device;
    device.synchronize();
    device.release_pooled_memory();
  });
}
