#include "interface/session.hpp"

#include "interface/translate.hpp"

namespace quiver::api {
namespace {

Recon recon_for(Quarks quarks, Recon asked) {
  if (asked == Recon::r18) return asked;
  const bool two_rows = asked == Recon::r12 || asked == Recon::r13;
  if (quarks == Quarks::wilson) return two_rows ? Recon::r12 : Recon::r8;
  return two_rows ? Recon::r13 : Recon::r9;
}

} // namespace

// Formats above the outer one keep 18 numbers: the links need not be unitary to their precision.
FermionLinks& ResidentLinks::compressed_for(Quarks quarks) {
  for (const Format format : {Format::f64, Format::f32, Format::i16})
    if (format <= outer) links.prefer(format, recon_for(quarks, format == outer ? outer_recon : sloppy_recon));
  return links;
}

Lattice Session::lattice_for(const QudaGaugeParam& param) {
  Extents extents{};
  for (int mu = 0; mu < 4; mu++) extents[mu] = required(param.X[mu], fmt::format("X[{}]", mu));
  context.comm.require_agreement("the local lattice", "X=" + to_string(extents));
  check_extents(extents, "local lattice");
  for (int mu = 0; mu < 4; mu++) extents[mu] *= context.comm.grid()[mu];
  if (!lattice_ || lattice_->global() != extents) lattice_ = Lattice(context, extents);
  return *lattice_;
}

ResidentLinks& Session::loaded(QudaLinkType slot) {
  const auto found = slots.find(slot);
  if (found == slots.end()) fail("no links are loaded as {0}; call loadGaugeQuda with type {0} first", slot_name(slot));
  return found->second;
}

const CloverField& Session::loaded_clover() {
  require(clover != nullptr, "no clover term is loaded; call loadCloverQuda first");
  const FermionLinks& links = loaded(QUDA_WILSON_LINKS).links;
  if (const auto& origin = clover->origin(); origin && origin->links != links.field().version())
    clover = std::make_shared<CloverField>(links.field(), origin->coefficients, links.spatial_scale());
  return *clover;
}

// Never destroyed: if a program exits without endQuda, the device and MPI may have gone before its static objects do.
std::unique_ptr<Session>& current_session() {
  static auto* session = new std::unique_ptr<Session>;
  return *session;
}

} // namespace quiver::api
