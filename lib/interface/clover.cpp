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

// As in Chroma, the spatial planes are divided by the anisotropy once. A factor that the spatial links hold beside the
// stated anisotropy weights the planes as it stands, and so becomes part of the coefficients.
std::unique_ptr<CloverField> compute(const FermionLinks& links, const QudaInvertParam& param) {
  const double coefficient = coefficient_of(param);
  links.lattice().context().comm.require_agreement("the clover term", fmt::format("coefficient={}", coefficient));
  const double anisotropy = links.factors().anisotropy;
  const double scale = links.spatial_scale();
  const double two_links = std::pow(scale / (1 / anisotropy), 2);
  return std::make_unique<CloverField>(
      links.field(), CloverCoefficients{coefficient * two_links, coefficient * two_links * two_links / anisotropy},
      scale);
}

// Computes the term if `array` is null.
std::unique_ptr<CloverField> make(Session& session, const void* array, QudaInvertParam& param) {
  require_clover_type(param);
  const FermionLinks& links = session.loaded(QUDA_WILSON_LINKS).links;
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
    session.context.comm.barrier(); // all ranks take the new term, or none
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
