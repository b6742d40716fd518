// Every launch goes through the tuner, which finds the fastest settings once and remembers them.
//
// Each rank tunes an ordinary Tunable alone. The first launch of a `collective` one is collective: its trials take the
// time of the slowest rank, and all ranks make the same choice.
#pragma once

#include "tune/tunable.hpp"

#include <memory>

namespace quiver {

class Communicator;
class Device;
class Log;
class Profile;
struct Options;

class Tuner {
public:
  // Collective: rank 0 reads the cache and broadcasts it. The device, log and profile must outlive the tuner.
  Tuner(Device& device, const Communicator& communicator, const Options& options, Log& log, Profile& profile);
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;
  ~Tuner();

  // Looks up or tunes, launches, and records the launch in the profile. launch() may itself call run().
  void run(Tunable& tunable);
  // The same without the final launch or the record.
  LaunchParam choose(Tunable& tunable);
  // Not collective. Rank 0 merges anything new into the cache file. A failure is a warning.
  void save() noexcept;
  // The searches that this process has made.
  [[nodiscard]] int tuned_count() const;

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace quiver
