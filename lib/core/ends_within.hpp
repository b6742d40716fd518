#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>

namespace quiver {

// Runs work that may never end, and passes on its exception. If it has not ended in time it is left running, and
// `when_late_work_ends` is called on another thread once it does. Both must own what they use.
[[nodiscard]] inline bool ends_within(std::chrono::nanoseconds patience, std::function<void()> work,
                                      std::function<void()> when_late_work_ends) {
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  if (done.wait_for(patience) == std::future_status::ready) {
    done.get();
    return true;
  }
  std::thread([done = std::move(done), then = std::move(when_late_work_ends)] {
    done.wait();
    then();
  }).detach();
  return false;
}

} // namespace quiver
