// Whole calls on a caller's arrays: move the vectors in, work, and move the results out.
#pragma once

#include "fields/field_transfer.hpp"
#include "quarks/solver.hpp"

namespace quiver {

struct Arrays {
  std::span<void* const> vectors;
  SpinorLayout layout;
  double scale = 1; // multiplies them on their way
  // Vectors on the device that stand in for the arrays, with no scale.
  std::shared_ptr<Field> resident = {};
};

// All of them, as vectors like these.
Field uploaded(const Arrays& arrays, const Field& like);

// Vectors of one parity as the even half of whole ones, which are zero elsewhere. Whole ones are returned as they are.
Field with_odd_zeros(const Field& vectors);

// A check that the host makes while the device works.
struct Confirm {
  std::function<void()> begin = [] {};  // when the inputs have left the host; it may come more than once
  std::function<void()> finish = [] {}; // before the first result is written. It may throw, and is collective
};

// `like` is a batch of the kind that `apply` takes, and may be empty. Collective.
void apply_to_arrays(const Arrays& out, const Arrays& in, const Field& like,
                     const std::function<void(Field&, const Field&)>& apply, const Confirm& confirm = {});

struct ArraySolve {
  Arrays solutions;
  Arrays sources;
  Confirm confirm = {};
  bool bilinears = false;                                          // whether they are wanted
  std::optional<Arrays> guesses = {};                              // unless the solutions hold them
  std::function<SolveReport(Field& x, const Field& b)> solve = {}; // in place of the solver's own
};

struct ArrayReport {
  SolveReport report;
  std::vector<std::complex<double>> bilinears; // <b, x> for each solution
};

// As many sources at a time as the device can hold. Collective.
ArrayReport solve_arrays(Solver& solver, const ArraySolve& call);

} // namespace quiver
