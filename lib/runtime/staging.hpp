// Moves arrays between the caller and the device in pieces, through pinned buffers. While one piece crosses the bus,
// several threads copy the next, and a kernel converts each piece's layout as it arrives.
#pragma once

#include "targets/device.hpp"

#include <array>
#include <functional>

namespace quiver {

class Context;

// Where a caller's array is.
enum class Location { host, device };

struct Records {
  std::size_t count;
  std::size_t bytes;  // the part of each record that matters
  std::size_t stride; // from one record to the next
  Location location;
};

class Staging {
public:
  // Queues a kernel that reads, or writes, `count` records in device memory, which start with number `first`.
  using Convert = std::function<void(std::byte* piece, std::size_t first, int count)>;

  explicit Staging(Context& context) : context_(context) {}

  // Both return when the caller's array is no longer needed.
  void upload(const void* array, const Records& records, const Convert& read);
  void download(void* array, const Records& records, const Convert& write);

private:
  struct Slot {
    Buffer pinned;
    Event crossed;
  };
  struct Piece {
    std::size_t first;
    int count;
    std::size_t bytes;
  };

  // Calls step(piece, slot, device memory) for each piece in turn.
  void for_each_piece(const Records& records, const std::function<void(const Piece&, Slot&, std::byte*)>& step);
  void convert_in_place(std::byte* array, const Records& records, const Convert& convert);

  Context& context_;
  std::array<Slot, 2> slots_;
};

} // namespace quiver
