// What MILC's staggered calls share.
#pragma once

#include "interface/milc/link_cache.hpp"
#include "interface/translate.hpp"

namespace quiver::api::milc {

// What MILC passes in the place of the iterations.
inline constexpr int links_have_changed = -1;

struct Results {
  double* residual;
  double* heavy_quark;
  int* iterations;

  void require_pointers() const {
    require_pointer(residual, "the residual");
    require_pointer(heavy_quark, "the heavy-quark residual");
    require_pointer(iterations, "the iteration count");
  }
  // The residuals are those of the last source.
  void take(const SolveReport& report) const {
    *residual = report.endings.back().true_residual;
    *heavy_quark = report.endings.back().heavy_quark;
    *iterations = report.iterations();
  }
};

OperatorSpec staggered_spec(const LinkArrays& links, double mass);
// That of `evenodd`.
Parity sites_of(const QudaInvertArgs_t& args);

// Where the sites of one parity start in each full vector.
std::vector<void*> halves_of(Session& session, void* const* vectors, int count, const char* what,
                             const SpinorLayout& layout, Parity parity);

// The first vectors of a parity's deflation space. Throws if it has fewer.
Field lowest_modes(Session& session, Parity parity, int count);

// A solver that deflates with the space of its parity. If there is none, it comes from that of the other parity, or
// else the solve finds it. Collective.
Solver deflating_solver(Session& session, const Quarks& quarks, SolverSpec spec, const QudaEigensolverArgs_t& args,
                        const Confirm& confirm);

} // namespace quiver::api::milc
