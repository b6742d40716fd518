// What the handles of the C++ API point to. Each state starts with the one that it borrows from, and so outlives it.
//
// The API and the library share names. In quiver::v1, `Lattice` is the API's and `quiver::Lattice` the library's. The
// library's headers must come before this one, after which an unqualified name is ambiguous anywhere else.
#pragma once

#include "core/error.hpp"
#include "quarks/solver.hpp"
#include "runtime/context.hpp"

#include <quiver/quiver.hpp>

namespace quiver::detail {

struct ContextState {
  ContextState(const Communicator& ranks, int device, const Log& log)
      : context(Options::from_environment(), ranks, device, log) {}

  quiver::Context context;
};

struct LatticeState {
  std::shared_ptr<ContextState> owner;
  quiver::Lattice lattice;
};

struct LinksState {
  v1::Lattice owner;
  GaugeField field;
  double plaquette;
};

struct OperatorState {
  v1::Lattice owner;
  Quarks quarks;
};

struct VectorsState {
  v1::Lattice owner;
  Field field;
};

struct ReportState {
  SolveReport report;
};

struct SolverState {
  v1::Lattice owner;
  quiver::Solver solver;
};

struct EigenpairsState {
  v1::Lattice owner;
  quiver::Eigenpairs pairs;
};

struct Access {
  template <class Handle> static const auto& state(const Handle& handle) {
    require(handle.state_ != nullptr, "this object has been moved from");
    return handle.state_;
  }

  template <class Handle, class State> static Handle make(State state) {
    Handle handle;
    handle.state_ = std::make_shared<State>(std::move(state));
    return handle;
  }
};

// One vector as the API's arrays hold it. A vector of one parity is even, and zero elsewhere. Collective.
std::vector<std::complex<double>> natural_array(const Field& vector);

// Every collective call runs in this, so that an error on one rank is thrown on all.
inline void on_all_ranks(quiver::Context& context, const char* name, const std::function<void()>& work) {
  context.comm.call(name, [&] {
    context.device.select();
    work();
  });
}

} // namespace quiver::detail
