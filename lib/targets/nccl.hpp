// Messages and sums between devices on any hosts, which streams queue and a Graph can repeat. NCCL is opened when it is
// first wanted, so one build serves machines with and without it, and shares the copy that a client may have loaded.
#pragma once

#include "targets/device.hpp"

namespace quiver {

class Nccl {
public:
  using Id = std::array<std::byte, 128>;
  struct Parcel {
    std::span<std::byte> data; // on the device
    int rank;
  };

  static bool is_installed();
  // One rank makes it for all.
  static Id new_id();

  explicit Nccl(Device& device) : device_(device) {}
  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;

  // These are collective. The first of each kind may wait for the other ranks, and for ever if the network is broken.
  void join(const Id& id, int rank, int size);
  // Parcels between two ranks are matched in their order.
  void exchange(std::span<const Parcel> sent, std::span<const Parcel> received, Stream stream);
  void sum(std::span<std::int64_t> values, Stream stream);
  void leave();

  // Ends its kernels, and leaves. Any thread may call it, but not during another call.
  void abandon();

private:
  [[maybe_unused]] Device& device_;
  [[maybe_unused]] void* group_ = nullptr;
};

} // namespace quiver
