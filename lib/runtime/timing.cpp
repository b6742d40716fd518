#include "runtime/timing.hpp"

#include "targets/threads.hpp"

namespace quiver {

double seconds_a_call(Device& device, int repeats, const std::function<void()>& work) {
  Event start;
  Event stop;
  work();
  work();
  device.record(start);
  for (int i = 0; i < repeats; i++) work();
  device.record(stop);
  return stop.seconds_since(start) / repeats;
}

double copy_bandwidth(Device& device) {
  const bool is_gpu = device.info().is_gpu;
  const std::size_t bytes = std::size_t{is_gpu ? 1024U : 128U} << 20;
  double seconds = 0;
  {
    const Buffer from = device.allocate(bytes);
    const Buffer to = device.allocate(bytes);
    device.zero(from.data(), bytes);
    seconds = seconds_a_call(device, 5, [&] {
      is_gpu ? device.copy(to.data(), from.data(), bytes) : copy_with_threads(to.data(), from.data(), bytes);
    });
  }
  device.release_pooled_memory();
  return 2 * static_cast<double>(bytes) / seconds;
}

} // namespace quiver
