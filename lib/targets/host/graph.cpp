#include "targets/graph.hpp"

namespace quiver {

Graph::Graph(Device& /*device*/, std::function<void()> work) : replay_(std::move(work)) {}

} // namespace quiver
