#include "interface/session.hpp"

#include "interface/translate.hpp"

namespace quiver::api {

Lattice Session::lattice_for(Extents local) {
  context.comm.require_agreement("the local lattice", "X=" + to_string(local));
  check_extents(local, "local lattice");
  Extents global = local;
  for (int mu = 0; mu < 4; mu++) global[mu] *= context.comm.grid()[mu];
  if (!lattice_ || lattice_->global() != global) lattice_ = Lattice(context, global);
  return *lattice_;
}

Lattice Session::lattice_for(const QudaGaugeParam& param) {
  Extents local{};
  for (int mu = 0; mu < 4; mu++) local[mu] = required(param.X[mu], fmt::format("X[{}]", mu));
  return lattice_for(local);
}

// Never destroyed: if a program exits without endQuda, the device and MPI may have gone before its static objects do.
std::unique_ptr<Session>& current_session() {
  static auto* session = new std::unique_ptr<Session>;
  return *session;
}

} // namespace quiver::api
