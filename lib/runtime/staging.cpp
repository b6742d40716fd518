#include "runtime/staging.hpp"

#include "runtime/context.hpp"
#include "targets/threads.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

namespace quiver {

void Staging::for_each_piece(const Records& records, const std::function<void(const Piece&, Slot&, std::byte*)>& step) {
  constexpr std::size_t piece_bytes = std::size_t{16} << 20;
  const Profile::Scope scope(context_.profile, Activity::transfer);
  const std::size_t per_piece = std::clamp<std::size_t>(piece_bytes / records.stride, 1, records.count);
  const Buffer on_device = context_.device.allocate(per_piece * records.stride);
  for (std::size_t first = 0, turn = 0; first < records.count; first += per_piece, turn++) {
    Slot& slot = slots_.at(turn % slots_.size());
    slot.crossed.wait();
    if (slot.pinned.size() < on_device.size()) slot.pinned = context_.device.allocate(on_device.size(), Memory::pinned);
    const std::size_t count = std::min(per_piece, records.count - first);
    step({first, static_cast<int>(count), (count - 1) * records.stride + records.bytes}, slot, on_device.data());
  }
}

void Staging::convert_in_place(std::byte* array, const Records& records, const Convert& convert) {
  context_.device.synchronize_all(); // the caller's own kernels may still be using the array
  convert(array, 0, static_cast<int>(records.count));
  context_.device.synchronize();
}

void Staging::upload(const void* array, const Records& records, const Convert& read) {
  const auto* from = static_cast<const std::byte*>(array);
  if (records.location == Location::device) return convert_in_place(const_cast<std::byte*>(from), records, read);
  for_each_piece(records, [&](const Piece& piece, Slot& slot, std::byte* on_device) {
    copy_with_threads(slot.pinned.data(), from + piece.first * records.stride, piece.bytes);
    context_.device.copy(on_device, slot.pinned.data(), piece.bytes);
    context_.device.record(slot.crossed);
    read(on_device, piece.first, piece.count);
  });
}

void Staging::download(void* array, const Records& records, const Convert& write) {
  auto* to = static_cast<std::byte*>(array);
  if (records.location == Location::device) return convert_in_place(to, records, write);
  std::optional<std::pair<Piece, Slot*>> crossing;
  const auto deliver = [&] {
    if (!crossing) return;
    const auto [piece, slot] = *crossing;
    slot->crossed.wait();
    std::byte* start = to + piece.first * records.stride;
    if (records.bytes == records.stride) return copy_with_threads(start, slot->pinned.data(), piece.bytes);
    for (std::size_t at = 0; at < piece.bytes; at += records.stride) // the rest of each record is the caller's
      std::memcpy(start + at, slot->pinned.data() + at, records.bytes);
  };
  for_each_piece(records, [&](const Piece& piece, Slot& slot, std::byte* on_device) {
    write(on_device, piece.first, piece.count);
    context_.device.copy(slot.pinned.data(), on_device, piece.bytes);
    context_.device.record(slot.crossed);
    deliver();
    crossing = {piece, &slot};
  });
  const Profile::Scope scope(context_.profile, Activity::transfer);
  deliver();
}

} // namespace quiver
