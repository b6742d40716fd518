// Runs of iterations during which the host does not wait for the device. On a small lattice a run is replayed as a
// graph, since the host could not queue its kernels as fast as they finish.
#pragma once

#include "runtime/on_device.hpp"
#include "runtime/recording.hpp"
#include "runtime/reduction.hpp"
#include "solvers/progress.hpp"
#include "solvers/recurrences.hpp"

namespace quiver {

// The states of a recurrence on the device, and the host's copy of them.
class States {
public:
  // All start as zeros. A right-hand side has `members` of them.
  States(const Field& like, std::size_t bytes_each, int members);

  // Queues the host's copy for the device, where steps will then work on these right-hand sides.
  void send(const Mask& live);
  // Waits for the device, and takes its copy.
  void fetch();
  // Queues a step, which takes the sums of reductions over those right-hand sides.
  void step(Step which, int position, Reduction sums, Reduction more = {});

  // The coefficients that lie here in the host's copy, and at this place in each later state.
  [[nodiscard]] OnDevice on_device(const void* part_of_first) const;

  // Calls work(), or on a small lattice replays it (see Recordings). The key stands for all that changes the launches.
  void repeat(const Mask& key, const std::function<void()>& work);

protected:
  [[nodiscard]] std::byte* on_host() const { return host_.data(); }

private:
  Context& context_;
  std::size_t bytes_each_;
  int members_;
  std::size_t sources_at_; // the list of right-hand sides follows the states
  std::int64_t cells_;
  bool has_halos_;
  Buffer host_;
  Buffer device_;
  int rows_ = 0;
  Recordings<std::vector<int>> recordings_;
};

template <class State> class Recurrence : public States {
public:
  explicit Recurrence(const Field& like, int members = 1) : States(like, sizeof(State), members) {}

  State& operator[](int k) const { return reinterpret_cast<State*>(on_host())[k]; }
  // The coefficients in this member of each state.
  template <class Member> [[nodiscard]] OnDevice operator()(Member State::*member) const {
    return on_device(&((*this)[0].*member));
  }
};

// A method that Progress guides, with the Convergence of each system on the device.
struct RunningMethod {
  std::function<Convergence&(int)> convergence;
  // Makes the systems of Progress::refreshed() ready to go on.
  std::function<void()> resume;
  std::function<void(const Mask& live, int position)> iterate;
  // After the last iteration of a run, which may have been cut short.
  std::function<void(const Mask& live, int iterations)> end_run = [](const Mask&, int) {};
};

// Progress judges a system when it halts, and at the end of each whole run. So its result depends neither on when the
// host looks nor on the rest of the batch.
void iterate_in_runs(Progress& progress, States& states, const RunningMethod& method);

} // namespace quiver
