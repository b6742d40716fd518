// Which coarse space is fastest for so many sources, and how large. All of it follows from counts and from the
// device's total memory. Times are in the nanoseconds of solvers/iteration_time.hpp.
#pragma once

#include "core/error.hpp"
#include "two_level/block_space.hpp"

namespace quiver::two_level {

// A set-up does not fit the lattice or the memory. All ranks throw it together.
class Unfit : public Error {
public:
  using Error::Error;
};

enum class Kind { modes, blocks };

struct Request {
  std::optional<Kind> kind;
  int hops;  // of the matrix
  int reach; // of each hop
  Parity parity;
};

struct Plan {
  eig::RoughPlan vectors;
  std::optional<BlockPlan> blocks;
  double set_up_time;
  double fold_time; // for one source of a batch, and one e-fold of its residual
  double bytes;     // at the set-up's peak, on each rank
};

// The falls of the smoother's residual in a cycle.
inline constexpr double fall_with_modes = 0.05;
inline constexpr double fall_with_blocks = 0.3;

// `like` is in half precision, and `folds` is the sum over the sources to come. Throws, saying what would fit, if no
// space of the kind does. Collective.
Plan plan_for(const LinearOperator& matrix, const Field& like, const Request& request, double folds);
// Throws if the lattice has no blocks that are long enough.
BlockPlan blocks_for(const Lattice& lattice, const Request& request);
// Of one application of the matrix to one vector of a full batch.
double application_time(const Field& like);

} // namespace quiver::two_level
