// What lets the ranks' devices exchange halos and add sums while the hosts run ahead: each other's memory, if all are
// on one host, or else NCCL. It also remembers which transports have been checked, and which have failed.
#pragma once

#include "core/options.hpp"
#include "targets/device.hpp"

#include <map>

namespace quiver {

class Context;
class Nccl;
struct Mailbox;
struct SumTarget;

class Fabric {
public:
  explicit Fabric(Context& context) : context_(context) {}
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  ~Fabric();

  // The first call finds a way between the devices, and checks it with a sum. Collective.
  void start();
  // The way that it found, unless that has been dropped.
  [[nodiscard]] std::optional<Transport> found() const { return found_; }
  // The same, unless another transport is forced.
  [[nodiscard]] std::optional<Transport> transport() const;

  // Queues the sums over all ranks, from limbs to numbers in device memory. Collective.
  void sum(const SumTarget& sums, double* results);
  // For Transport::peer: queues a meeting with the ranks along some legs (targets/peers.hpp). Collective.
  void meet(Stream stream, const std::array<bool, 8>& legs);
  [[nodiscard]] Nccl& nccl() const { return *nccl_; }

  // Whether a transport works. The first time, `check` tells, by throwing or returning false if it does not; waits for
  // peers then have a limit. One that fails on any rank is dropped on all, with one warning. Collective.
  bool passes(Transport transport, const std::function<bool()>& check);
  // Why it was dropped; empty if it was not.
  [[nodiscard]] std::string fault_of(Transport transport) const;

  // A graph repeats its exchanges unseen by the host. This count moves at either end of work that may be replayed.
  std::uint64_t graph_ends = 0;
  // And this one when halo buffers or their transport change, which ends all graphs.
  std::uint64_t halo_changes = 0;

private:
  bool start_peers();
  bool start_nccl();
  void call_nccl_within_patience(const std::function<void(Nccl&)>& call);
  void check_sums();
  bool holds_on_all_ranks(Transport transport, const std::function<void()>& check);
  void drop(Transport transport, const std::string& why);

  Context& context_;
  bool has_started_ = false;
  std::optional<Transport> found_;
  std::map<Transport, std::string> faults_; // of those that have been checked
  std::int64_t patience_ = 0;
  Buffer mailbox_; // or with NCCL, the digits of sums
  std::shared_ptr<const void> loan_;
  std::vector<std::shared_ptr<std::byte>> mailboxes_; // of each rank
  std::shared_ptr<Nccl> nccl_;
  std::shared_ptr<const std::function<bool()>> is_idle_;
};

} // namespace quiver
