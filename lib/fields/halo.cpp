#include "fields/halo.hpp"

#include "runtime/context.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace quiver {
namespace {

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

// What a rank sends along a leg arrives from the other side.
constexpr int reverse(Leg leg) { return Leg{leg.mu, -leg.dir}.number(); }

constexpr bool holds(FaceSet which, Leg leg) { return which == FaceSet::all || (leg.mu == 0) == (which == FaceSet::x); }

template <class T> std::vector<T> from_all_ranks(const Communicator& comm, const T& mine) {
  const std::vector<std::byte> bytes = comm.gather_all(std::as_bytes(std::span(&mine, 1)));
  std::vector<T> all(comm.size());
  std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
  return all;
}

} // namespace

HaloExchange::HaloExchange(Context& context, const std::array<bool, 4>& split) : context_(context) {
  for (int mu = 3; mu >= 0; mu--)
    for (const int dir : {-1, 1})
      if (split[mu]) neighbours_.push_back({{mu, dir}, context.comm.neighbour(mu, dir)});
}

std::size_t HaloExchange::offset(int part, bool alternating) const {
  std::size_t before = 0;
  for (int p = 0; p < part; p++) before += capacity_[p / 2];
  return before + (alternating ? turn_ * outbox_.size() : 0);
}

const std::vector<Transport>& HaloExchange::prepare(const FaceBytes& bytes) {
  context_.comm.before_messages();
  if (std::ranges::equal(bytes, capacity_, std::less_equal{})) return transports_;
  Device& device = context_.device;
  device.synchronize_all();
  context_.comm.barrier(); // all ranks give up their buffers, or none
  for (Neighbour& neighbour : neighbours_) neighbour.inbox = nullptr;
  loan_.reset();
  inbox_ = {};
  for (int mu = 0; mu < 4; mu++) capacity_[mu] = std::max(capacity_[mu], round_up(bytes[mu], 512));
  const std::size_t total = offset(8, false);
  constexpr std::size_t shared_page = std::size_t{2} << 20;
  const FaceBytes wanted = std::exchange(capacity_, {}); // after an error, the next call starts again
  context_.lent.reclaim();
  outbox_ = device.allocate(total);
  inbox_ = device.allocate(round_up(2 * total, shared_page));
  host_outbox_ = device.allocate(total, Memory::pinned);
  host_inbox_ = device.allocate(2 * total, Memory::pinned);
  connect();
  capacity_ = wanted;
  return transports_;
}

void HaloExchange::connect() {
  const Communicator& comm = context_.comm;
  const Options& options = context_.options;
  const auto handles =
      from_all_ranks(comm, options.peer_to_peer && comm.ranks_on_host() > 1 ? share(inbox_) : std::nullopt);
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
  const auto all_reach = from_all_ranks(comm, reaches);
  for (Neighbour& n : neighbours_) n.writes_to_us = all_reach[n.rank][reverse(n.leg)];

  transports_.clear();
  if (!comm.all(reaches == std::array<bool, 8>{})) transports_.push_back(Transport::ipc);
  if (comm.all(options.gpu_direct)) transports_.push_back(Transport::gdr);
  transports_.push_back(Transport::staging);
}

Transport HaloExchange::route(bool direct) const {
  return transport_ != Transport::ipc || direct ? transport_ : transports_[1];
}

// x comes last in the list.
std::span<const HaloExchange::Neighbour> HaloExchange::neighbours_in(FaceSet which) const {
  const auto is_in = [which](const Neighbour& n) { return holds(which, n.leg); };
  return {std::ranges::find_if(neighbours_, is_in),
          static_cast<std::size_t>(std::ranges::count_if(neighbours_, is_in))};
}

bool HaloExchange::is_packed_in_place(const Neighbour& n) const {
  return holds(in_place_, n.leg) && route(n.inbox != nullptr) == Transport::ipc;
}

FacePointers HaloExchange::begin(const FaceBytes& bytes, Transport transport, FaceSet in_place) {
  bytes_ = bytes;
  in_place_ = in_place;
  transport_ = transport;
  turn_ = 1 - turn_;
  if (timed_) context_.device.record(started_);
  FacePointers places{};
  for (int part = 0; part < 8; part++) places[part] = outbox_.data() + offset(part, false);
  for (const Neighbour& n : neighbours_)
    if (is_packed_in_place(n)) places[n.leg.number()] = n.inbox.get() + offset(reverse(n.leg), true);
  return places;
}

void HaloExchange::mark_packed() { context_.device.record(packed_); }

void HaloExchange::send(FaceSet which) {
  Device& device = context_.device;
  device.wait(Stream::halo, packed_);
  for (const Neighbour& n : neighbours_in(which)) {
    const int part = n.leg.number();
    const Transport how = route(n.inbox != nullptr);
    const std::byte* face = outbox_.data() + offset(part, false);
    if (how == Transport::ipc && !is_packed_in_place(n))
      device.copy(n.inbox.get() + offset(reverse(n.leg), true), face, bytes_[n.leg.mu], Stream::halo);
    if (how == Transport::staging)
      device.copy(host_outbox_.data() + offset(part, false), face, bytes_[n.leg.mu], Stream::halo);
    device.record(left_[part], Stream::halo);
    bytes_sent_ += static_cast<double>(bytes_[n.leg.mu]);
  }
}

FacePointers HaloExchange::receive(FaceSet which) {
  Device& device = context_.device;
  const Communicator& comm = context_.comm;
  const Profile::Scope scope(context_.profile, Activity::communication);
  if (timed_ && which != FaceSet::x) device.record(interior_done_);

  // With IPC the data is already in place, and an empty message says so.
  const auto contents = [&](Transport how, const Buffer& on_device, const Buffer& on_host, std::size_t at, int mu) {
    return (how == Transport::gdr ? on_device : on_host).bytes().subspan(at, how == Transport::ipc ? 0 : bytes_[mu]);
  };
  std::array<Message, 8> incoming;
  std::array<Message, 8> outgoing;
  for (const Neighbour& n : neighbours_in(which)) {
    const int part = n.leg.number();
    if (n.rank != comm.rank())
      incoming[part] = comm.receive(contents(route(n.writes_to_us), inbox_, host_inbox_, offset(part, true), n.leg.mu),
                                    n.rank, part);
  }
  for (const Neighbour& n : neighbours_in(which)) {
    const int part = n.leg.number();
    const Transport how = route(n.inbox != nullptr);
    const auto face = contents(how, outbox_, host_outbox_, offset(part, false), n.leg.mu);
    left_[part].wait();
    if (n.rank != comm.rank())
      outgoing[part] = comm.send(face, n.rank, reverse(n.leg));
    else if (how != Transport::ipc)
      device.copy(inbox_.data() + offset(reverse(n.leg), true), face.data(), face.size(), Stream::halo);
  }
  FacePointers places{};
  for (int part = 0; part < 8; part++) places[part] = inbox_.data() + offset(part, true);
  for (const Neighbour& n : neighbours_in(which)) {
    const int part = n.leg.number();
    if (n.rank == comm.rank()) continue;
    incoming[part].wait();
    if (route(n.writes_to_us) == Transport::staging)
      device.copy(places[part], host_inbox_.data() + offset(part, true), bytes_[n.leg.mu], Stream::halo);
  }
  for (Message& message : outgoing) message.wait();
  device.record(arrived_, Stream::halo);
  device.wait(Stream::compute, arrived_);
  return places;
}

void HaloExchange::exchange(const FaceBytes& bytes, const Mover& pack, const Mover& unpack) {
  const std::vector<Transport>& usable = prepare(bytes);
  const auto forced = std::ranges::find(usable, context_.options.use.halo.value_or(usable.front()));
  pack(begin(bytes, forced != usable.end() ? *forced : usable.front(), FaceSet::all));
  mark_packed();
  send();
  unpack(receive());
}

FacePointers HaloExchange::zeros(const FaceBytes& bytes) {
  if (const std::size_t needed = std::ranges::max(bytes); needed > zeros_.size()) {
    zeros_ = context_.device.allocate(needed);
    context_.device.zero(zeros_.data(), needed);
  }
  FacePointers places{};
  places.fill(zeros_.data());
  return places;
}

HaloTimeline HaloExchange::timeline() {
  Event done;
  context_.device.record(done);
  timed_ = false;
  return {packed_.seconds_since(started_), arrived_.seconds_since(started_), interior_done_.seconds_since(started_),
          done.seconds_since(started_)};
}

} // namespace quiver
