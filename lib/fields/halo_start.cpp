// How a HaloExchange gets its buffers, reaches its neighbours' and finds the transports that work.
#include "core/error.hpp"
#include "fields/halo.hpp"
#include "runtime/context.hpp"

#include <algorithm>
#include <utility>

namespace quiver {
namespace {

constexpr std::size_t least_message = 512;

const char* needs_of(Transport transport) {
  switch (transport) {
  case Transport::gdr: return "it needs a CUDA-aware MPI and QUDA_ENABLE_GDR=1";
  case Transport::nccl: return "it needs the CUDA target, and libnccl.so.2 of version 2.15 or later on every rank";
  case Transport::peer:
    return "it needs at most 16 ranks on one host, which all reach each other's device memory, and QUDA_ENABLE_P2P not "
           "0";
  default: return "no rank can reach a neighbour's device memory, or QUDA_ENABLE_P2P is 0";
  }
}

// Differs with all four. `check` numbers those of the sender's process, since memory may hold an earlier one's bytes.
std::byte checked_byte(std::uint64_t check, int sender, int part, std::size_t place) {
  const std::uint64_t word = (((check << 24) + sender) * 8 + part) << 17;
  return static_cast<std::byte>(((word + place + 1) * 0x9e37'79b9'7f4a'7c15) >> 56);
}

} // namespace

const std::vector<Transport>& HaloExchange::prepare(const FaceBytes& bytes) {
  context_.comm.before_messages();
  if (std::ranges::equal(bytes, capacity_, std::less_equal{}) && !transports_.empty()) return transports_;
  Device& device = context_.device;
  device.synchronize_all();
  context_.comm.barrier(); // all ranks give up their buffers, or none
  context_.fabric.halo_changes++;
  transports_.clear(); // after an error, the next call starts again
  for (Neighbour& n : neighbours_) {
    n.inbox = nullptr;
    const std::size_t units = std::max<std::size_t>(1, (bytes[n.leg.mu] + least_message - 1) / least_message);
    capacity_[n.leg.mu] = std::max(capacity_[n.leg.mu], units * least_message);
  }
  loan_.reset();
  inbox_ = {};
  const std::size_t total = offset(8, false);
  try {
    context_.lent.reclaim();
    context_.fabric.start();
    outbox_ = device.allocate(total);
    inbox_ = device.allocate(2 * total, Memory::shared);
    host_outbox_ = device.allocate(total, Memory::pinned);
    host_inbox_ = device.allocate(2 * total, Memory::pinned);
    connect();
  } catch (...) {
    capacity_ = {};
    throw;
  }
  context_.comm.before_messages();
  return transports_;
}

std::span<const Transport> HaloExchange::choices() const {
  const std::optional<Transport> forced = context_.options.use.halo;
  if (!forced) return std::span(transports_).first(needs_host(transports_.front()) ? transports_.size() : 1);
  const auto found = std::ranges::find(transports_, *forced);
  if (found != transports_.end()) return {found, 1};
  const std::string fault = context_.fabric.fault_of(*forced);
  fail("QUIVER_USE asks for halo={}, which is not available: {}", name_of(*forced),
       fault.empty() ? needs_of(*forced) : fault);
}

void HaloExchange::connect() {
  const Communicator& comm = context_.comm;
  const Options& options = context_.options;
  const auto handles =
      comm.from_all_ranks(options.peer_to_peer && comm.ranks_on_host() > 1 ? share(inbox_) : std::nullopt);
  if (std::ranges::any_of(handles, [](const auto& handle) { return handle.has_value(); }))
    loan_ = context_.lent.lend(inbox_);
  std::array<bool, 8> reaches{};
  for (Neighbour& n : neighbours_) {
    const auto twin =
        std::ranges::find_if(neighbours_, [&](const Neighbour& m) { return m.rank == n.rank && m.inbox; });
    const std::optional<SharedHandle>& handle = handles[n.rank];
    if (!options.peer_to_peer)
      n.inbox = nullptr;
    else if (twin != neighbours_.end())
      n.inbox = twin->inbox;
    else if (n.rank == comm.rank())
      n.inbox = {inbox_.data(), [](std::byte*) {}};
    else if (handle && comm.shares_host_with(n.rank))
      n.inbox = open_shared(*handle);
    reaches[n.leg.number()] = n.inbox != nullptr;
  }
  const auto all_reach = comm.from_all_ranks(reaches);
  for (Neighbour& n : neighbours_) n.writes_to_us = all_reach[n.rank][arriving_part(n.leg)];
  find_transports(std::ranges::count(all_reach, std::array<bool, 8>{}) < comm.size(),
                  std::ranges::count(all_reach, legs_in(FaceSet::all)) == comm.size());
}

// From the plainest on, since `ipc` relies on one of those before it.
void HaloExchange::find_transports(bool reaches_any, bool reaches_all) {
  Fabric& fabric = context_.fabric;
  std::vector<Transport> found;
  const auto consider = [&](Transport transport) {
    if (fabric.passes(transport, [&] { return delivers(transport); })) found.insert(found.begin(), transport);
  };
  consider(Transport::staging);
  require(!found.empty(), "MPI does not carry halos: {}", fabric.fault_of(Transport::staging));
  if (context_.comm.all(context_.options.gpu_direct)) consider(Transport::gdr);
  beyond_ipc_ = found.front();
  if (reaches_any) consider(Transport::ipc);
  if (const auto way = fabric.found(); way && (way == Transport::nccl || reaches_all)) consider(*way);
  transports_ = found;
}

bool HaloExchange::delivers(Transport transport) {
  Device& device = context_.device;
  const Communicator& comm = context_.comm;
  static std::uint64_t checks_so_far = 0;
  const auto checks = comm.from_all_ranks(++checks_so_far);
  require(transport != Transport::gdr || !device.info().is_gpu || !mpi_refuses_device_memory(),
          "this MPI says that it is not CUDA-aware");
  FaceBytes bytes{};
  for (const Neighbour& n : neighbours_) bytes[n.leg.mu] = std::min<std::size_t>(capacity_[n.leg.mu], 1 << 16);
  const Buffer contents = device.allocate(offset(8, false), Memory::pinned);
  const auto message = [&](const Neighbour& n) {
    return contents.bytes().subspan(offset(n.leg.number(), false), bytes[n.leg.mu]);
  };
  const double sent_before = bytes_sent_;

  const FacePointers places = begin(bytes, transport, FaceSet::all);
  for (const Neighbour& n : neighbours_) {
    for (std::size_t i = 0; i < message(n).size(); i++)
      message(n)[i] = checked_byte(checks[comm.rank()], comm.rank(), arriving_part(n.leg), i);
    device.copy(places[n.leg.number()], message(n).data(), message(n).size());
  }
  const FacePointers arrived = deliver();
  for (const Neighbour& n : neighbours_) device.copy(message(n).data(), arrived[n.leg.number()], message(n).size());
  device.synchronize();
  bytes_sent_ = sent_before;

  for (const Neighbour& n : neighbours_)
    for (std::size_t i = 0; i < message(n).size(); i++)
      if (message(n)[i] != checked_byte(checks[n.rank], n.rank, n.leg.number(), i)) return false;
  return true;
}

} // namespace quiver
