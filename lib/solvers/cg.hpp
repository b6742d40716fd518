#pragma once

#include "solvers/runs.hpp"

namespace quiver {

// The middle of an iteration, which CG and multi-shift CG share: r -= alpha A p.
class CgResidual {
public:
  CgResidual(const LinearOperator& matrix, Field& r, States& states, OnDevice length, Step before, Step after)
      : matrix_(matrix), r_(r), ap_(r.like()), states_(states), length_(length), before_(before), after_(after),
        curvature_(r.context(), r.size(), r.cells()), outcome_(r.context(), r.size(), r.cells()) {}

  void update(const Field& p, const Mask& live, int position);

private:
  const LinearOperator& matrix_;
  Field& r_;
  Field ap_;
  States& states_;
  OnDevice length_;
  Step before_;
  Step after_;
  SumBuffer curvature_;
  SumBuffer outcome_;
};

} // namespace quiver
