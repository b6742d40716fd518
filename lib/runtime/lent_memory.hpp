// Device memory that other ranks may have mapped. It is freed once they have all closed it, whichever rank is the first
// to drop the object that used it.
#pragma once

#include "comm/communicator.hpp"
#include "targets/device.hpp"

namespace quiver {

class LentMemory {
public:
  LentMemory(Device& device, const Communicator& ranks) : device_(device), ranks_(ranks) {}
  LentMemory(const LentMemory&) = delete;
  LentMemory& operator=(const LentMemory&) = delete;
  // Waits a while for the other ranks to get here. If they do not, the memory stays until the process ends.
  ~LentMemory();

  // All ranks lend a buffer at the same point. Each holds the result for as long as it has any of them mapped.
  [[nodiscard]] std::shared_ptr<const void> lend(Buffer buffer);
  // Frees what no rank holds any more. Collective.
  void reclaim();

private:
  struct Loan {
    Buffer buffer;
    std::weak_ptr<const void> held;
  };

  Device& device_;
  const Communicator& ranks_;
  std::vector<Loan> loans_;
};

} // namespace quiver
