// Coordinate descent over launch settings. It knows the device only through the rules and a timer, and its every step
// follows from their answers, so ranks that get the same answers make the same trials.
#pragma once

#include "tune/cache_format.hpp"
#include "tune/launch_rules.hpp"

namespace quiver {

// Makes `launches` launches back to back, and returns the seconds for one.
using TrialTimer = std::function<double(const LaunchParam& param, int launches)>;

// `start` must be allowed by the rules. So is every setting that is tried.
Tuned search(const LaunchRules& rules, const LaunchParam& start, const TrialTimer& timer);

} // namespace quiver
