// Starting and ending the library, its ranks and its output.
#include "interface/start.hpp"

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

// With no grid from the caller, the ranks are QMP's, or there is only one.
Communicator undeclared_ranks() {
  if (ranks().handle) return Communicator({{1, 1, 1, 1}, {}, ranks().handle.get()});
  return Communicator(grid_from_qmp().value_or(GridRequest()));
}

void start(const char* function, int device) {
  guarded(function, [&] { start_session(function, device); });
}

} // namespace

std::optional<Communicator> declared_ranks() { return ranks().settled ? ranks().communicator : std::nullopt; }

void declare_grid(const std::function<Extents()>& checked_grid, const RankMap& map, const RankMap& usual_map) {
  GridRequest request{{}, map, ranks().handle.get()};
  const auto check = [&] { request.grid = checked_grid(); };
  if (ranks().settled) return ranks().communicator->fail_together(check);
  if (!map && request.mpi_communicator == nullptr) request.mpi_communicator = qmp_communicator();
  fail_together_among(request.mpi_communicator, check);
  if (!request.map) request.map = qmp_rank_map(request.grid, request.mpi_communicator);
  if (!request.map) request.map = usual_map;
  ranks().communicator = Communicator(request);
  ranks().settled = true;
}

void set_log(Verbosity verbosity, const char* prefix, FILE* stream) {
  const auto configure = [&](Log& log) {
    log.verbosity = verbosity;
    log.prefix = prefix != nullptr ? prefix : "";
    log.stream = stream != nullptr ? stream : stdout;
  };
  configure(api_log());
  if (current_session()) configure(current_session()->context.log);
}

void set_communicator(const void* mpi_communicator) {
  require_pointer(mpi_communicator, "the MPI communicator");
  if (ranks().settled) return api_log().warn("setMPICommHandleQuda has no effect after initCommsGridQuda or initQuda");
  ranks() = {copy_mpi_handle(mpi_communicator), {}};
}

void start_session(const char* function, int device) {
  if (current_session()) return;
  if (!ranks().communicator) ranks().communicator = undeclared_ranks();
  const Communicator& comm = *ranks().communicator;
  std::unique_ptr<Session> session;
  comm.call(function, [&] { session = std::make_unique<Session>(comm, device, api_log()); });
  current_session() = std::move(session);
  ranks().settled = true;
  api_log().this_rank_prints = current_session()->context.log.this_rank_prints;
}

void end_session() {
  if (!current_session()) return;
  Context& context = current_session()->context;
  context.comm.fail_together([&] { // which also has the ranks free their halo buffers together
    context.device.synchronize();
    context.profile.print_summary(context.log);
  });
  current_session().reset();
  ranks().settled = false;
}

} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void setVerbosityQuda(QudaVerbosity verbosity, const char* prefix, FILE* stream) {
  guarded(__func__, [&] { set_log(verbosity_of(verbosity), prefix, stream); });
}

void setMPICommHandleQuda(void* communicator) {
  guarded(__func__, [&] { set_communicator(communicator); });
}

void initCommsGridQuda(int n_dim, const int* grid, QudaCommsMap map, void* user_data) {
  guarded(__func__, [&] {
    if (ranks().settled) return;
    const auto checked_grid = [&] {
      require(n_dim == 4, "the rank grid has {} dimensions; it must have 4", n_dim);
      require_pointer(grid, "the rank grid");
      return Extents{grid[0], grid[1], grid[2], grid[3]};
    };
    declare_grid(checked_grid,
                 map != nullptr ? RankMap([=](const Coords& c) { return map(c.data(), user_data); }) : RankMap());
  });
}

void initQuda(int device) { start(__func__, device); }
void initQudaDevice(int device) { start(__func__, device); }
void initQudaMemory() { start(__func__, -1); }

void endQuda() { guarded(__func__, end_session); }

// Halo depths follow from each operator when it is applied, so they are never out of date.
void updateR() {}
