#pragma once

#include "targets/device.hpp"

#include <functional>

namespace quiver {

// The mean over `repeats` calls by the device's clock, after two that tune and warm up.
double seconds_a_call(Device& device, int repeats, const std::function<void()>& work);
// Bytes read and written in a second by a copy too large for any cache.
double copy_bandwidth(Device& device);

} // namespace quiver
