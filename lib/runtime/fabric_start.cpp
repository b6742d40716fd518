// How a Fabric finds its way between the devices, and checks transports.
#include "core/ends_within.hpp"
#include "core/error.hpp"
#include "core/temporarily.hpp"
#include "runtime/context.hpp"
#include "targets/nccl.hpp"
#include "targets/peers.hpp"

#include <algorithm>
#include <thread>

namespace quiver {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds patience_for_peers = 20s;
constexpr std::chrono::seconds patience_for_nccl = 120s;

// On the slowest rank.
double seconds_for(Context& context, const std::function<void()>& work) {
  constexpr int repeats = 20;
  double least = HUGE_VAL;
  for (int trial = 0; trial < 3; trial++) {
    context.comm.barrier();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++) work();
    context.device.synchronize();
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats);
  }
  context.comm.max({&least, 1});
  return least;
}

} // namespace

// A kernel that waits for a rank on the same GPU holds it until the driver's next time slice.
void Fabric::start() {
  if (has_started_) return;
  const Communicator& comm = context_.comm;
  const std::optional<Transport> forced = context_.options.use.halo;
  if (!is_idle_) {
    is_idle_ = std::make_shared<std::function<bool()>>([this] {
      try {
        return !found_ || context_.device.is_idle();
      } catch (const Error&) {
        return true; // whoever uses the device next meets its failure
      }
    });
    comm.end_series_when(is_idle_);
  }
  const bool has_own_device = comm.all(context_.ranks_on_device == 1 || !context_.device.info().is_gpu);
  const auto is_wanted = [&](Transport transport) { return forced ? forced == transport : has_own_device; };
  if (!(is_wanted(Transport::peer) && start_peers()) && is_wanted(Transport::nccl) && (forced || comm.size() > 1))
    start_nccl();
  has_started_ = true;
}

bool Fabric::start_peers() {
  const Communicator& comm = context_.comm;
  Device& device = context_.device;
  if (!comm.all(context_.options.peer_to_peer && comm.ranks_on_host() == comm.size() && comm.size() <= most_peers))
    return false;
  mailbox_ = device.allocate(sizeof(Mailbox), Memory::shared);
  device.zero(mailbox_.data(), sizeof(Mailbox));
  device.synchronize();
  const auto handles = comm.from_all_ranks(comm.size() > 1 ? share(mailbox_) : std::nullopt);
  loan_ = context_.lent.lend(mailbox_);
  mailboxes_.assign(comm.size(), nullptr);
  for (int rank = 0; rank < comm.size(); rank++)
    if (rank == comm.rank())
      mailboxes_[rank] = {mailbox_.data(), [](std::byte*) {}};
    else if (const auto& handle = handles[rank])
      mailboxes_[rank] = open_shared(*handle);
  if (!comm.all(std::ranges::count(mailboxes_, nullptr) == 0)) {
    mailboxes_.clear();
    return false;
  }
  found_ = Transport::peer;
  return holds_on_all_ranks(Transport::peer, [&] { check_sums(); });
}

bool Fabric::start_nccl() {
  const Communicator& comm = context_.comm;
  Device& device = context_.device;
  if (!comm.all(Nccl::is_installed())) return false;
  mailbox_ = device.allocate(sizeof(std::int64_t) * limbs_per_sum * sums_at_once);
  device.zero(mailbox_.data(), mailbox_.size());
  Nccl::Id id{};
  if (!holds_on_all_ranks(Transport::nccl, [&] { id = comm.rank() == 0 ? Nccl::new_id() : id; })) return false;
  id = comm.from_all_ranks(id).front();

  const std::span digits(mailbox_.as<std::int64_t>(), limbs_per_sum);
  std::vector<Nccl::Parcel> sent;
  std::vector<Nccl::Parcel> received;
  for (std::size_t leg = 0; leg < 8; leg++) {
    const int neighbour = comm.neighbour(static_cast<int>(leg / 2), leg % 2 == 0 ? -1 : 1);
    sent.push_back({mailbox_.bytes().subspan(16 * leg, 16), neighbour});
    received.push_back({mailbox_.bytes().subspan(16 * (8 + leg), 16), neighbour});
  }
  nccl_ = std::make_shared<Nccl>(device);
  const std::function<void(Nccl&)> first_calls[] = {
      [id, rank = comm.rank(), size = comm.size()](Nccl& nccl) { nccl.join(id, rank, size); },
      [digits](Nccl& nccl) { nccl.sum(digits, Stream::halo); },
      [sent, received](Nccl& nccl) { nccl.exchange(sent, received, Stream::halo); }};
  device.synchronize();
  for (const auto& call : first_calls)
    if (!holds_on_all_ranks(Transport::nccl, [&] { call_nccl_within_patience(call); })) return false;
  found_ = Transport::nccl;
  if (!holds_on_all_ranks(Transport::nccl, [&] { check_sums(); })) return false;
  if (context_.options.use.halo) return true;

  // Without a plugin for the machine's network NCCL falls back on sockets. Results do not depend on the transport, so a
  // clock may decide.
  std::vector<std::int64_t> on_host(limbs_per_sum);
  const double by_mpi = seconds_for(context_, [&] { comm.sum(on_host); });
  const double by_nccl = seconds_for(context_, [&] { nccl_->sum(digits, Stream::compute); });
  if (by_nccl > 3 * by_mpi + 40e-6)
    drop(Transport::nccl,
         fmt::format("a sum takes it {:.0f} us and MPI {:.0f} us, so it may lack this network's plugin", 1e6 * by_nccl,
                     1e6 * by_mpi));
  return found_.has_value();
}

// A call that cannot reach another rank may never return, and it crashes if its group is abandoned meanwhile. So a late
// one takes the group with it. Only abandoning ends a kernel that waits, so none is left running for the next call.
void Fabric::call_nccl_within_patience(const std::function<void(Nccl&)>& call) {
  Device& device = context_.device;
  const auto end = std::chrono::steady_clock::now() + patience_for_nccl;
  const auto work = [&device, call, nccl = nccl_] {
    device.select();
    call(*nccl);
  };
  if (!ends_within(patience_for_nccl, work, [nccl = nccl_] { nccl->abandon(); })) {
    static auto* still_in_use = new std::vector<Buffer>; // until the process ends
    still_in_use->push_back(mailbox_);
    nccl_.reset();
    fail("it did not connect within {} s", patience_for_nccl.count());
  }
  for (; !device.is_idle(Stream::halo); std::this_thread::sleep_for(1ms))
    require(std::chrono::steady_clock::now() < end, "its messages did not arrive within {} s",
            patience_for_nccl.count());
}

// Rank r gives r + 1 to the first sum, in the limb of units, and takes as much from the second.
void Fabric::check_sums() {
  constexpr LimbTerm unit{-exact_sum::least_exponent / exact_sum::limb_bits,
                          std::int64_t{1} << -exact_sum::least_exponent % exact_sum::limb_bits};
  std::array<std::int64_t, std::size_t{2} * limbs_per_sum> limbs{};
  limbs[unit.limb] = unit.amount * (context_.comm.rank() + 1);
  limbs[unit.limb + limbs_per_sum] = -limbs[unit.limb];
  Device& device = context_.device;
  const Buffer on_device = device.allocate(sizeof limbs);
  const Buffer totals = device.allocate(2 * sizeof(double), Memory::pinned);
  device.copy(on_device.data(), limbs.data(), sizeof limbs);
  sum({on_device.as<std::int64_t>(), 1, 2}, totals.as<double>());
  device.synchronize();
  const double expected = 0.5 * context_.comm.size() * (context_.comm.size() + 1);
  require(totals.as<double>()[0] == expected && totals.as<double>()[1] == -expected,
          "a sum over the ranks gave {} and not {}", totals.as<double>()[0], expected);
}

bool Fabric::passes(Transport transport, const std::function<bool()>& check) {
  if (!faults_.contains(transport) &&
      holds_on_all_ranks(transport, [&] { require(check(), "a checked exchange did not deliver what was sent"); }))
    faults_[transport] = "";
  return fault_of(transport).empty();
}

std::string Fabric::fault_of(Transport transport) const {
  const auto entry = faults_.find(transport);
  return entry != faults_.end() ? entry->second : "";
}

bool Fabric::holds_on_all_ranks(Transport transport, const std::function<void()>& check) {
  const Communicator& comm = context_.comm;
  const Temporarily limited(patience_, patience_for_peers.count());
  comm.barrier();
  std::array<char, 256> fault{};
  try {
    check();
    if (transport == Transport::peer) {
      const Buffer is_late = context_.device.allocate(sizeof(std::uint64_t), Memory::pinned);
      context_.device.copy(is_late.data(), &mailbox_.as<Mailbox>()->is_late, is_late.size());
      context_.device.synchronize();
      require(*is_late.as<std::uint64_t>() == 0, "a neighbour's signal did not arrive");
    }
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    fmt::format_to_n(fault.data(), fault.size() - 1, "on rank {}, {}", comm.rank(), error.what());
  }
  for (const auto& theirs : comm.from_all_ranks(fault))
    if (theirs[0] != 0) {
      drop(transport, theirs.data());
      return false;
    }
  return true;
}

void Fabric::drop(Transport transport, const std::string& why) {
  faults_[transport] = why;
  if (found_ == transport) found_.reset();
  if (transport == Transport::peer) mailboxes_.clear();
  if (transport == Transport::nccl && nccl_) std::exchange(nccl_, nullptr)->abandon();
  if (transport != Transport::staging && transport != context_.options.use.halo)
    context_.log.warn(fmt::format("the transport '{}' is not used: {}", name_of(transport), why));
}

} // namespace quiver
