#include "runtime/context.hpp"

#include "core/error.hpp"

namespace quiver {
namespace {

Log for_this_rank(Log log, const Options& options, const Communicator& comm) {
  log.this_rank_prints = options.printing_rank < 0 || options.printing_rank == comm.rank();
  return log;
}

// These choose among ways of communicating.
const Communicator& agreeing(const Communicator& comm, const Options& options) {
  const Use& use = options.use;
  comm.require_agreement("QUIVER_USE or QUIVER_PARTITION, which the launcher must pass to every rank",
                         "halo=" + std::string(use.halo ? name_of(*use.halo) : "unset") + " block=" +
                             (!use.block   ? "unset"
                              : *use.block ? "on"
                                           : "off") +
                             " fuse=" + (use.fuse ? "on" : "off") +
                             " reads=" + (use.forces_reads() ? "forced" : "unset") +
                             " partition=" + std::to_string(options.partition));
  return comm;
}

} // namespace

Context::Context(const Options& chosen, const Communicator& ranks, int device_index, const Log& output)
    : options(chosen), comm(agreeing(ranks, chosen)), log(for_this_rank(output, options, comm)),
      device(device_index >= 0 ? device_index : comm.rank_on_host() % Device::count(), options.memory_pool),
      tuner(device, comm, options, log, profile), reducer(*this), staging(*this) {}

Context::~Context() {
  tuner.save();
  if (comm.rank() == 0) profile.write(options, log);
}

} // namespace quiver
