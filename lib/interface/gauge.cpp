// The link slots.
#include "gauge/observables.hpp"
#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

LinkFactors factors_of(const QudaGaugeParam& param) {
  if (param.type != QUDA_WILSON_LINKS) return {};
  require(required(param.anisotropy, "anisotropy") > 0, "anisotropy is {}; it must be positive", param.anisotropy);
  return {param.anisotropy,
          choose<int>(param.t_boundary, "t_boundary", {{QUDA_PERIODIC_T, 1}, {QUDA_ANTI_PERIODIC_T, -1}})};
}

void load(Session& session, const void* array, const QudaGaugeParam& param) {
  slot_name(param.type);
  require(param.i_mu == 0, "i_mu is {}, which is not supported; multiply the time links by its phase instead",
          param.i_mu);
  const LinkLoad how{
      param.type, link_layout(param),
      LinkStorage{device_format(param.cuda_prec, "cuda_prec"), recon_of(param.reconstruct, "reconstruct"),
                  recon_of(param.reconstruct_sloppy, "reconstruct_sloppy")},
      factors_of(param), value_or(param.staggered_phase_type, QUDA_STAGGERED_PHASE_NO) != QUDA_STAGGERED_PHASE_NO};
  session.resident.load(session.lattice_for(param), array, how);
}

void save(Session& session, void* array, const QudaGaugeParam& param) {
  require_pointer(array, "the links");
  const GaugeField& field = session.resident.links(param.type).field();
  const Lattice asked = session.lattice_for(param);
  require(asked == field.lattice(), "X is {}, but the resident links have {}", to_string(asked.local()),
          to_string(field.lattice().local()));
  field.download(array, link_layout(param));
}

void empty_slot(const char* function, QudaLinkType slot) {
  guarded(function, [&] {
    if (slot != QUDA_TWOLINK_LINKS) slot_name(slot);
    if (current_session()) current_session()->resident.drop(slot);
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
    if (current_session()) current_session()->resident.drop_links();
  });
}

void freeUniqueGaugeQuda(QudaLinkType type) { empty_slot(__func__, type); }
void freeGaugeSmearedQuda() { empty_slot(__func__, QUDA_SMEARED_LINKS); }
void freeGaugeTwoLinkQuda() { empty_slot(__func__, QUDA_TWOLINK_LINKS); }

void plaqQuda(double means[3]) {
  in_session(__func__, [&](Session& session) {
    require_pointer(means, "the result");
    const Plaquette mean = plaquette(session.resident.links(QUDA_WILSON_LINKS).field());
    std::ranges::copy(std::array{mean.all, mean.spatial, mean.temporal}, means);
  });
}
