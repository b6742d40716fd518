// Link smearing for staggered quarks. The links are taken as they are, with any phases and boundary signs, and no
// resident field is read or changed.
#include "gauge/smearing.hpp"

#include "gauge/transform.hpp"
#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

// The caller's arrays. Any may be null, or the input itself.
struct Outputs {
  void* fat;
  void* three_links;
  void* unitarised;
};

PathWeights weights_of(const double* coefficients) {
  require_pointer(coefficients, "the path coefficients");
  const auto weight = [&](int k) {
    require(std::isfinite(coefficients[k]), "path coefficient {} is {}; it must be finite", k, coefficients[k]);
    return coefficients[k];
  };
  return {weight(0), weight(1), weight(2), weight(3), weight(4), weight(5)};
}

void require_agreement(const Communicator& comm, const Outputs& out, const PathWeights& w) {
  if (comm.size() == 1) return;
  comm.require_agreement("the smearing",
                         fmt::format("fat={} long={} unitarised={} coefficients={},{},{},{},{},{}", out.fat != nullptr,
                                     out.three_links != nullptr, out.unitarised != nullptr, w.one_link, w.naik,
                                     w.three_staple, w.five_staple, w.seven_staple, w.lepage));
}

void smear(Session& session, const Outputs& out, const void* array, const PathWeights& weights,
           const QudaGaugeParam& param) {
  require_agreement(session.context.comm, out, weights);
  require_pointer(array, "the links");
  const Lattice lattice = session.lattice_for(param);
  const LinkLayout layout = link_layout(param);
  GaugeField links(lattice, out.three_links != nullptr ? 2 : 1);
  links.upload(array, layout);

  // All memory is claimed before the first of the caller's arrays changes.
  std::optional<GaugeField> fat;
  if (out.fat != nullptr || out.unitarised != nullptr) make_fat_links(fat.emplace(lattice, 0), links, weights);
  if (out.three_links != nullptr) {
    GaugeField three_links(lattice, 0);
    make_long_links(three_links, links, weights.naik);
    three_links.download(out.three_links, layout);
  }
  if (!fat) return;
  if (out.fat != nullptr) fat->download(out.fat, layout);
  if (out.unitarised == nullptr) return;
  project_to_u3(*fat);
  fat->download(out.unitarised, layout);
}

} // namespace
} // namespace quiver::api

using namespace quiver::api;

void computeKSLinkQuda(void* fat_links, void* long_links, void* unitarized_links, void* links, double* coefficients,
                       QudaGaugeParam* param) {
  in_session(__func__, param, [&](Session& session, QudaGaugeParam& p) {
    smear(session, {fat_links, long_links, unitarized_links}, links, weights_of(coefficients), p);
  });
}
