// The near-null vectors of all levels, in one file that any rank grid can read. Both calls are collective.
#pragma once

#include "multigrid/hierarchy.hpp"

namespace quiver::mg {

void save_vectors(const Hierarchy& hierarchy, const std::string& path);
// Gives a new hierarchy the file's vectors, for as many levels as both have. Call `build` next.
void load_vectors(Hierarchy& hierarchy, const FineLevel& top, const std::string& path);

} // namespace quiver::mg
