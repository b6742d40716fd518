// Starting and ending the library, its ranks and its output.
#include "comm/handle.hpp"
#include "comm/qmp.hpp"
#include "interface/guard.hpp"
#include "interface/param_log.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

// The ranks outlast endQuda, so that initQuda works again. They may be declared anew after it.
struct Ranks {
  std::shared_ptr<const void> handle;
  std::optional<Communicator> communicator;
  bool settled = false;
};

Ranks& ranks() {
  static Ranks kept;
  return kept;
}

void declare_grid(const Extents& grid, RankMap map) {
  ranks().communicator = Communicator({grid, std::move(map), ranks().handle.get()});
  ranks().settled = true;
}

// With no grid from the caller, the ranks are QMP's, or there is only one.
Communicator undeclared_ranks() {
  if (ranks().handle) return Communicator({{1, 1, 1, 1}, {}, ranks().handle.get()});
  return Communicator(grid_from_qmp().value_or(GridRequest()));
}

void start(int device) {
  if (current_session()) return;
  if (!ranks().communicator) ranks().communicator = undeclared_ranks();
  current_session() = std::make_unique<Session>(*ranks().communicator, device, api_log());
  ranks().settled = true;
  api_log().this_rank_prints = current_session()->context.log.this_rank_prints;
}

} // namespace
} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void setVerbosityQuda(QudaVerbosity verbosity, const char* prefix, FILE* stream) {
  guarded(__func__, [&] {
    const auto configure = [&](Log& log) {
      log.verbosity = verbosity_of(verbosity);
      log.prefix = prefix != nullptr ? prefix : "";
      log.stream = stream != nullptr ? stream : stdout;
    };
    configure(api_log());
    if (current_session()) configure(current_session()->context.log);
  });
}

void setMPICommHandleQuda(void* communicator) {
  guarded(__func__, [&] {
    require_pointer(communicator, "the MPI communicator");
    if (ranks().settled)
      return api_log().warn("setMPICommHandleQuda has no effect after initCommsGridQuda or initQuda");
    ranks() = {copy_mpi_handle(communicator), {}};
  });
}

void initCommsGridQuda(int n_dim, const int* grid, QudaCommsMap map, void* user_data) {
  guarded(__func__, [&] {
    if (ranks().settled) return;
    require(n_dim == 4, "the rank grid has {} dimensions; it must have 4", n_dim);
    require_pointer(grid, "the rank grid");
    declare_grid({grid[0], grid[1], grid[2], grid[3]},
                 map != nullptr ? RankMap([=](const Coords& c) { return map(c.data(), user_data); }) : RankMap());
  });
}

void initQuda(int device) {
  guarded(__func__, [&] { start(device); });
}

void initQudaDevice(int device) {
  guarded(__func__, [&] { start(device); });
}

void initQudaMemory() {
  guarded(__func__, [] { start(-1); });
}

void endQuda() {
  guarded(__func__, [] {
    if (!current_session()) return;
    Context& context = current_session()->context;
    context.device.synchronize();
    context.profile.print_summary(context.log);
    context.comm.barrier(); // a neighbour may still be writing into our halo buffers
    current_session().reset();
    ranks().settled = false;
  });
}

// Halo depths follow from each operator when it is applied, so they are never out of date.
void updateR() {}
