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

Arrays given_solutions(const Session& session, const QudaInvertParam& param, void* const* arrays, int count,
                       SpinorLayout (*layout)(const QudaInvertParam&)) {
  if (session.context.comm.size() > 1)
    session.context.comm.require_agreement("the solutions", QUIVER_MEMBER_WORD(param, use_resident_solution));
  if (count == 0) return {};
  if (param.use_resident_solution == 0) return {pointers_of(arrays, count, "solution"), layout(param)};
  const std::optional<Field>& kept = session.resident.solutions;
  if (!kept || kept->size() < count)
    fail("use_resident_solution is set, but {} solutions are resident and the call needs {}; solve with "
         "make_resident_solution first",
         kept ? kept->size() : 0, count);
  return {.vectors = {}, .layout = layout(param), .resident = std::make_shared<Field>(kept->part(0, count))};
}

// Never destroyed: if a program exits without endQuda, the device and MPI may have gone before its static objects do.
std::unique_ptr<Session>& current_session() {
  static auto* session = new std::unique_ptr<Session>;
  return *session;
}

} // namespace quiver::api
