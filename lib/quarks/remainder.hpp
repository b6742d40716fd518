// What is left to do in a solve of M x = b. With r = b - M x, and |v|_t the norm of v on time slice t, it is done when
//
//   |r| / |b| <= tolerance,   and for every t   |r|_t / |b| <= tolerance^(3/4) |x|_t / |x|.
//
// The first test alone says nothing about slices on which x has fallen below the tolerance. With the second, x is the
// exact solution for an operator that differs from M by about tolerance^(3/4) within each slice, so its error is small
// against x itself at every time. A slice that has more than tolerance^(1/4) of x passes whenever the first test does.
#pragma once

#include "quarks/operator_spec.hpp"
#include "quarks/time_slices.hpp"

namespace quiver {

struct Remainder {
  enum class Stage { whole_lattice, time_slices, done };

  Stage stage;
  std::vector<bool> open; // for each time: the slices whose residual the next pass solves for
  double size;            // of the residual on them
  double aim;             // what that pass may leave of it
};

struct SliceNorms {
  TimeProfile b, x, r;
};

// For a solve that misses the first test. `b` and `r` are norms.
Remainder whole_remainder(int times, double b, double r, double tolerance);

// For one that meets it. The source is of ordinary size, as `normalise` leaves it.
Remainder slice_remainder(const OperatorTraits& quarks, const SliceNorms& norms, double tolerance);

} // namespace quiver
