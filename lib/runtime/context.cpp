#include "runtime/context.hpp"

#include "core/error.hpp"

namespace quiver {
namespace {

Log for_this_rank(Log log, const Options& options, const Communicator& comm) {
  log.this_rank_prints = options.printing_rank < 0 || options.printing_rank == comm.rank();
  return log;
}

} // namespace

Context::Context(const Options& chosen, const Communicator& ranks, int device_index, const Log& output)
    : options(chosen), comm(ranks), log(for_this_rank(output, options, comm)),
      device(device_index >= 0 ? device_index : comm.rank_on_host() % Device::count(), options.memory_pool),
      tuner(device, comm, options, log, profile), reducer(*this), staging(*this) {}

Context::~Context() {
  tuner.save();
  if (comm.rank() == 0) profile.write(options, log);
}

} // namespace quiver
