// The one global state that the C API's signatures force on it. It lives from initQuda to endQuda.
#pragma once

#include "interface/resident.hpp"
#include "quarks/arrays.hpp"
#include "runtime/context.hpp"

#include <quda.h>

#include <any>
#include <map>
#include <memory>
#include <typeindex>

namespace quiver::api {

class Session {
public:
  Session(const Communicator& ranks, int device, const Log& log)
      : context(Options::from_environment(), ranks, device, log) {}

  // The lattice with these extents on each rank. It is kept while they stay the same, since it owns halo buffers and
  // site lists. Collective.
  Lattice lattice_for(Extents local);
  Lattice lattice_for(const QudaGaugeParam& param);

  // What another part of the interface keeps between calls. It is made at first use, and goes with the session.
  template <class State> State& state() {
    std::any& kept = states_[typeid(State)];
    if (!kept.has_value()) kept = std::make_shared<State>();
    return *std::any_cast<std::shared_ptr<State>&>(kept);
  }

  Context context; // first, so that it outlives every field
  ResidentFields resident;

private:
  std::optional<Lattice> lattice_;
  std::map<std::type_index, std::any> states_;
};

// A call's first solutions: the resident ones if the struct says so, and else those of the arrays. Collective.
Arrays given_solutions(const Session& session, const QudaInvertParam& param, void* const* arrays, int count,
                       SpinorLayout (*layout)(const QudaInvertParam&));

// Null outside initQuda and endQuda.
std::unique_ptr<Session>& current_session();

} // namespace quiver::api
