#pragma once

#include "runtime/context.hpp"

#include <quda.h>

#include <chrono>

namespace quiver::api {

// The time and the operations of one call.
class Meter {
public:
  explicit Meter(const Context& context) : context_(context), flops_(context.profile.flops()) {}

  // Collective.
  void report(QudaInvertParam& param) const {
    param.gflops = 1e-9 * (context_.profile.flops() - flops_);
    param.secs = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    context_.comm.sum({&param.gflops, 1});
    context_.comm.max({&param.secs, 1});
  }

private:
  const Context& context_;
  double flops_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace quiver::api
