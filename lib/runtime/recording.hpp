#pragma once

#include "runtime/context.hpp"
#include "targets/graph.hpp"

namespace quiver {

// A Graph whose work may use temporary fields, which it keeps, and whose launches the profile counts at each replay.
class Recording {
public:
  Recording(Context& context, const std::function<void()>& work) : profile_(context.profile) {
    scratch_ = context.device.reserve_scratch_of(
        [&] { launches_ = profile_.note([&] { graph_.emplace(context.device, work); }); });
  }

  void replay() const {
    graph_->replay();
    profile_.count(launches_);
  }

private:
  Profile& profile_;
  std::vector<Buffer> scratch_;
  Profile::Launches launches_;
  std::optional<Graph> graph_;
};

} // namespace quiver
