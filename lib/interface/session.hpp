// The one global state that the C API's signatures force on it. It lives from initQuda to endQuda.
#pragma once

#include "fields/clover_field.hpp"
#include "fields/fermion_links.hpp"
#include "runtime/context.hpp"

#include <quda.h>

#include <any>
#include <map>
#include <memory>
#include <typeindex>

namespace quiver::api {

// Staggered links carry phases, so they compress to 13 or 9 numbers where Wilson links take 12 or 8.
enum class Quarks { wilson, staggered };

// The contents of a link slot, and how the caller asked for them to be stored.
struct ResidentLinks {
  FermionLinks links;
  Format outer = Format::f64;
  Recon outer_recon = Recon::r18;
  Recon sloppy_recon = Recon::r18; // for every format below the outer one

  // Settles the compression of each format. Collective.
  FermionLinks& compressed_for(Quarks quarks);
};

class Session {
public:
  Session(const Communicator& ranks, int device, const Log& log)
      : context(Options::from_environment(), ranks, device, log) {}

  // The lattice with param.X on each rank. It is kept while the extents stay the same, since it owns halo buffers and
  // site lists. Collective.
  Lattice lattice_for(const QudaGaugeParam& param);
  // These throw, naming the call that is missing, if nothing is loaded.
  ResidentLinks& loaded(QudaLinkType slot);
  // A term that was computed is that of the links that are resident now. Collective.
  const CloverField& loaded_clover();

  // What another part of the interface keeps between calls. It is made at first use, and goes with the session.
  template <class State> State& state() {
    std::any& kept = states_[typeid(State)];
    if (!kept.has_value()) kept = std::make_shared<State>();
    return *std::any_cast<std::shared_ptr<State>&>(kept);
  }

  Context context; // first, so that it outlives every field
  std::map<QudaLinkType, ResidentLinks> slots;
  std::shared_ptr<const CloverField> clover;
  // A call runs this before it writes results. It throws if the slots only stood in for the caller's links, and have
  // turned out to differ from them: see milc/link_cache.hpp. Collective.
  std::function<void()> confirm_links = [] {};

private:
  std::optional<Lattice> lattice_;
  std::map<std::type_index, std::any> states_;
};

// Null outside initQuda and endQuda.
std::unique_ptr<Session>& current_session();

} // namespace quiver::api
