// The operators of dslashQuda, cloverQuda, MatQuda and MatDagMatQuda, on fields that are on the device.
#pragma once

#include "interface/to_operator.hpp"

#include <functional>

namespace quiver::api {

struct NativeOperator {
  int parities;
  double normalisation; // the caller's result is divided by it
  std::function<void(Field& out, const Field& in)> apply;
};

// These borrow the quarks.
NativeOperator hop_operator(const Quarks& quarks, const QudaInvertParam& param, QudaParity to);
// M or M_pc, as solution_type says, or its normal form.
NativeOperator mat_operator(const Quarks& quarks, const QudaInvertParam& param, bool squared);

} // namespace quiver::api
