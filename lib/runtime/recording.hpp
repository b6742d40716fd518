#pragma once

#include "runtime/context.hpp"
#include "targets/graph.hpp"

#include <algorithm>
#include <list>

namespace quiver {

// Runs of launches that recur, each under a key that stands for all that changes its launches, addresses included.
template <class Key> class Recordings {
public:
  // Beyond `most` keys, the oldest is forgotten.
  explicit Recordings(Context& context, std::size_t most = SIZE_MAX) : context_(context), most_(most) {}

  // Calls `work` the first time, which tunes its kernels. The second time it is recorded, and from then on replayed.
  // It must not wait for the device, and what it refers to must last as long as the key is used. It may use temporary
  // fields, which the recording keeps. The profile counts its launches at each replay.
  void run(const Key& key, const std::function<void()>& work) {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) {
      if (entries_.size() == most_) entries_.pop_front();
      work();
      entries_.push_back({key});
      return;
    }
    if (!found->graph)
      found->scratch = context_.device.reserve_scratch_of(
          [&] { found->launches = context_.profile.note([&] { found->graph.emplace(context_.device, work); }); });
    found->graph->replay();
    context_.profile.count(found->launches);
  }

private:
  struct Entry {
    Key key;
    std::vector<Buffer> scratch = {};
    Profile::Launches launches = {};
    std::optional<Graph> graph = {};
  };

  Context& context_;
  std::size_t most_;
  std::list<Entry> entries_;
};

} // namespace quiver
