#include "runtime/context.hpp"

#include "core/error.hpp"

#include <cmath>

namespace quiver {
namespace {

Log for_this_rank(Log log, const Options& options, const Communicator& comm) {
  log.this_rank_prints = options.printing_rank < 0 || options.printing_rank == comm.rank();
  return log;
}

// A launcher may pass a variable to some ranks only. The others affect one rank, or the tuner and the halos settle
// them.
Options common_to(const Communicator& comm, Options options) {
  const Use& use = options.use;
  comm.require_agreement("QUIVER_USE or QUIVER_PARTITION, which the launcher must pass to every rank",
                         "halo=" + std::string(use.halo ? name_of(*use.halo) : "unset") + " block=" +
                             (!use.block   ? "unset"
                              : *use.block ? "on"
                                           : "off") +
                             " fuse=" + (use.fuse ? "on" : "off") +
                             " reads=" + (use.forces_reads() ? "forced" : "unset") +
                             " partition=" + std::to_string(options.partition));
  double negated_limit = options.max_batch > 0 ? -options.max_batch : -HUGE_VAL;
  comm.max({&negated_limit, 1});
  if (std::isfinite(negated_limit)) options.max_batch = static_cast<int>(-negated_limit);
  return options;
}

} // namespace

Context::Context(const Options& chosen, const Communicator& ranks, int device_index, const Log& output)
    : options(common_to(ranks, chosen)), comm(ranks), log(for_this_rank(output, options, comm)),
      device(device_index >= 0 ? device_index : comm.device_turn() % Device::count(), options.memory_pool),
      tuner(device, comm, options, log, profile), reducer(*this), staging(*this), lent(device, comm) {}

Context::~Context() {
  tuner.save();
  if (comm.rank() == 0) profile.write(options, log);
}

} // namespace quiver
