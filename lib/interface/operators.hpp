// The operators of dslashQuda, cloverQuda, MatQuda and MatDagMatQuda, on fields that are on the device.
#pragma once

#include "interface/action.hpp"

#include <functional>

namespace quiver::api {

struct NativeOperator {
  int parities;
  double normalisation; // the caller's result is divided by it
  std::function<void(Field& out, const Field& in)> apply;
};

// These borrow the action.
NativeOperator hop_operator(const DiracOperator& action, const QudaInvertParam& param, QudaParity to);
// M or M_pc, as solution_type says, or its normal form.
NativeOperator mat_operator(const DiracOperator& action, const QudaInvertParam& param, bool squared);

} // namespace quiver::api
