// The resident clover term. Its inverse is always computed, so that the two cannot disagree.
#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

double coefficient_of(const QudaInvertParam& param) {
  if (required(param.clover_coeff, "clover_coeff") != 0) return param.clover_coeff;
  require(required(param.clover_csw, "clover_csw") != 0,
          "clover_coeff and clover_csw are both 0; set one of them to compute the clover term");
  return required(param.kappa, "kappa") * param.clover_csw;
}

// Computes the term if `array` is null.
std::shared_ptr<const CloverField> make(Session& session, const void* array, QudaInvertParam& param) {
  require_clover_type(param);
  (void)session.resident.links(QUDA_WILSON_LINKS); // their absence is the first thing to report
  auto clover = array == nullptr ? session.resident.clover_from(nullptr, {}, coefficient_of(param))
                                 : session.resident.clover_from(array, clover_layout(param), 0);
  if (param.compute_clover_trlog != 0)
    for (const Parity parity : {Parity::even, Parity::odd}) param.trlogA[index_of(parity)] = clover->trace_log(parity);
  return clover;
}

} // namespace
} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void loadCloverQuda(void* clover, void* inverse, QudaInvertParam* param) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) {
    if (p.return_clover != 0) require_pointer(clover, "the clover term, which return_clover asks for,");
    if (p.return_clover_inverse != 0) require_pointer(inverse, "the inverse, which return_clover_inverse asks for,");
    auto field = make(session, p.compute_clover != 0 ? nullptr : clover, p);
    if (p.return_clover != 0) field->download(clover, CloverPart::term, clover_layout(p));
    if (p.return_clover_inverse != 0) field->download(inverse, CloverPart::inverse, clover_layout(p));
    session.context.comm.barrier(); // all ranks take the new term, or none
    session.resident.clover = std::move(field);
  });
}

void createCloverQuda(QudaInvertParam* param) {
  in_session(__func__, param,
             [](Session& session, QudaInvertParam& p) { session.resident.clover = make(session, nullptr, p); });
}

void freeCloverQuda() {
  guarded(__func__, [] {
    if (current_session()) current_session()->resident.clover.reset();
  });
}
