// The resident clover term. Its inverse is always computed, so that the two cannot disagree.
#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

// Writes the coefficient that it used into the struct.
std::unique_ptr<CloverField> compute(const Links& links, QudaInvertParam& param) {
  require(links.factors().anisotropy == 1,
          "the clover term cannot be computed with anisotropy {}; pass the term to loadCloverQuda instead",
          links.factors().anisotropy);
  if (required(param.clover_coeff, "clover_coeff") == 0) {
    require(required(param.clover_csw, "clover_csw") != 0,
            "clover_coeff and clover_csw are both 0; set one of them to compute the clover term");
    param.clover_coeff = required(param.kappa, "kappa") * param.clover_csw;
  }
  links.lattice().context().comm.require_agreement("the clover term", QUIVER_MEMBER_WORD(param, clover_coeff));
  return std::make_unique<CloverField>(links.field(), param.clover_coeff);
}

// Computes the term if `array` is null.
std::unique_ptr<CloverField> make(Session& session, const void* array, QudaInvertParam& param) {
  require_clover_type(param);
  const Links& links = session.loaded(QUDA_WILSON_LINKS).links;
  auto clover = array == nullptr ? compute(links, param)
                                 : std::make_unique<CloverField>(links.lattice(), array, clover_layout(param));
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
    session.clover = std::move(field);
  });
}

void createCloverQuda(QudaInvertParam* param) {
  in_session(__func__, param, [](Session& session, QudaInvertParam& p) { session.clover = make(session, nullptr, p); });
}

void freeCloverQuda() {
  guarded(__func__, [] {
    if (current_session()) current_session()->clover.reset();
  });
}
