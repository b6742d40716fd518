// Keeps freed memory for reuse, since allocating on a GPU costs more than most kernels.
#pragma once

#include "targets/device.hpp"

#include <map>
#include <optional>
#include <set>

namespace quiver {

// Each target defines these. raw_allocate returns null when memory is exhausted.
void* raw_allocate(std::size_t bytes, Memory kind);
void raw_free(void* data, Memory kind);
std::uint64_t create_texture(void* data, std::size_t bytes);
void destroy_texture(std::uint64_t texture);

struct Allocation {
  Allocation(void* memory, std::size_t bytes, Memory where) : data(memory), size(bytes), kind(where) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  void* data;
  std::size_t size;
  std::size_t asked = 0; // by its present owner
  Memory kind;
  std::optional<std::uint64_t> texture;
};

class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
public:
  MemoryPool(std::size_t capacity, bool keep_freed) : capacity_(capacity), keep_freed_(keep_freed) {}

  Buffer allocate(std::size_t bytes, Memory kind);
  void release();
  std::vector<Buffer> reserve_scratch_of(const std::function<void()>& work);
  [[nodiscard]] MemoryUse use() const { return use_; }

private:
  std::unique_ptr<Allocation> take(std::size_t size, Memory kind);
  void give_back(std::unique_ptr<Allocation> allocation);
  Buffer hand_out(std::unique_ptr<Allocation> allocation, std::size_t bytes);

  std::size_t capacity_;
  bool keep_freed_;
  // Batches are sized by use_.live, so it counts what was asked for, whichever freed block happened to serve.
  MemoryUse use_;
  std::size_t slack_ = 0;                              // the rest of those blocks
  std::optional<std::set<const Allocation*>> scratch_; // handed out within reserve_scratch_of
  std::multimap<std::pair<Memory, std::size_t>, std::unique_ptr<Allocation>> freed_;
};

} // namespace quiver
