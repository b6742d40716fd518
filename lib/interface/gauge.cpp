// The link slots.
#include "gauge/observables.hpp"
#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

void require_agreement(const Communicator& comm, const QudaGaugeParam& p) {
  if (comm.size() == 1) return;
  comm.require_agreement("the links' parameters",
                         QUIVER_MEMBER_WORD(p, type) + QUIVER_MEMBER_WORD(p, cuda_prec) +
                             QUIVER_MEMBER_WORD(p, reconstruct) + QUIVER_MEMBER_WORD(p, reconstruct_sloppy) +
                             (p.type == QUDA_WILSON_LINKS ? QUIVER_MEMBER_WORD(p, anisotropy) : ""));
}

LinkFactors factors_of(const Communicator& comm, const QudaGaugeParam& param) {
  if (param.type != QUDA_WILSON_LINKS) return {};
  require(required(param.anisotropy, "anisotropy") > 0, "anisotropy is {}; it must be positive", param.anisotropy);
  const bool periodic =
      choose<bool>(param.t_boundary, "t_boundary", {{QUDA_PERIODIC_T, true}, {QUDA_ANTI_PERIODIC_T, false}});
  // Some programs state the boundary only on the ranks that hold it.
  return {param.anisotropy, comm.all(periodic) ? 1 : -1};
}

const char* name_in_messages(QudaLinkType slot) {
  if (slot == QUDA_WILSON_LINKS) return "links";
  return slot == QUDA_ASQTAD_FAT_LINKS ? "fat links" : slot == QUDA_ASQTAD_LONG_LINKS ? "long links" : "smeared links";
}

void load(Session& session, const void* array, const QudaGaugeParam& param) {
  require_agreement(session.context.comm, param);
  slot_name(param.type);
  require_pointer(array, "the links");
  require(param.i_mu == 0, "i_mu is {}, which is not supported; multiply the time links by its phase instead",
          param.i_mu);
  const Lattice lattice = session.lattice_for(param);
  const LinkLayout layout = link_layout(param);
  const LinkFactors factors = factors_of(session.context.comm, param);
  const Format outer = device_format(param.cuda_prec, "cuda_prec");
  const Recon outer_recon = recon_of(param.reconstruct, "reconstruct");
  const Recon sloppy_recon = recon_of(param.reconstruct_sloppy, "reconstruct_sloppy");

  const bool is_long = param.type == QUDA_ASQTAD_LONG_LINKS;
  GaugeField field(lattice, is_long ? 3 : 1);
  field.upload(array, layout);
  ResidentLinks loaded{FermionLinks(field, factors, field.border(), name_in_messages(param.type)), outer, outer_recon,
                       sloppy_recon};
  if (is_long || param.type == QUDA_WILSON_LINKS) {
    const bool has_phases = value_or(param.staggered_phase_type, QUDA_STAGGERED_PHASE_NO) != QUDA_STAGGERED_PHASE_NO;
    loaded.compressed_for(is_long || has_phases ? Quarks::staggered : Quarks::wilson);
  }
  session.slots.insert_or_assign(param.type, std::move(loaded));
}

void save(Session& session, void* array, const QudaGaugeParam& param) {
  require_pointer(array, "the links");
  const GaugeField& field = session.loaded(param.type).links.field();
  const Lattice asked = session.lattice_for(param);
  require(asked == field.lattice(), "X is {}, but the resident links have {}", to_string(asked.local()),
          to_string(field.lattice().local()));
  field.download(array, link_layout(param));
}

void empty_slot(const char* function, QudaLinkType slot) {
  guarded(function, [&] {
    if (slot != QUDA_TWOLINK_LINKS) slot_name(slot);
    if (current_session()) current_session()->slots.erase(slot);
  });
}

} // namespace
} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void loadGaugeQuda(void* links, QudaGaugeParam* param) {
  in_session(__func__, param, [&](Session& session, QudaGaugeParam& p) { load(session, links, p); });
}

void saveGaugeQuda(void* links, QudaGaugeParam* param) {
  in_session(__func__, param, [&](Session& session, QudaGaugeParam& p) { save(session, links, p); });
}

void freeGaugeQuda() {
  guarded(__func__, [] {
    if (current_session()) current_session()->slots.clear();
  });
}

void freeUniqueGaugeQuda(QudaLinkType type) { empty_slot(__func__, type); }
void freeGaugeSmearedQuda() { empty_slot(__func__, QUDA_SMEARED_LINKS); }
void freeGaugeTwoLinkQuda() { empty_slot(__func__, QUDA_TWOLINK_LINKS); }

void plaqQuda(double means[3]) {
  in_session(__func__, [&](Session& session) {
    require_pointer(means, "the result");
    const Plaquette mean = plaquette(session.loaded(QUDA_WILSON_LINKS).links.field());
    std::ranges::copy(std::array{mean.all, mean.spatial, mean.temporal}, means);
  });
}
