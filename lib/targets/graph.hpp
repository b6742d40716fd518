#pragma once

#include "targets/device.hpp"

#include <functional>

namespace quiver {

// A run of launches in the compute stream that is recorded once and then queued as one, which spares the host's time
// for each launch. The work must have run before, so that nothing in it is tuned or allocated, and must not wait for
// the device. Recording does not run it.
class Graph {
public:
  Graph(Device& device, std::function<void()> work);

  void replay() const { replay_(); }

private:
  std::function<void()> replay_;
};

} // namespace quiver
