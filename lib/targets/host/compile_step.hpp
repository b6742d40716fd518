// Turns a step (targets/step.hpp) into a function that takes it for one row.
#pragma once

#include "targets/step.hpp"

namespace quiver {

namespace host {

template <class K> void step(const StepArgs& args, const StepSums& sums, int row) {
  auto* states = reinterpret_cast<typename K::State*>(args.states) + std::ptrdiff_t{args.sources[row]} * args.members;
  for (int m = 0; m < args.members; m++) K::run(states[m], sums, args.position);
}

} // namespace host

template <class K> const void* compile_step() { return reinterpret_cast<const void*>(&host::step<K>); }

} // namespace quiver
