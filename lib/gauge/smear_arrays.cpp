#include "gauge/smear_arrays.hpp"

#include "core/error.hpp"
#include "gauge/transform.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

void require_agreement(const Communicator& comm, const SmearedArrays& out, const PathWeights& w) {
  if (comm.size() == 1) return;
  comm.require_agreement("the smearing",
                         fmt::format("fat={} long={} unitarised={} coefficients={},{},{},{},{},{}", out.fat != nullptr,
                                     out.three_links != nullptr, out.unitarised != nullptr, w.one_link, w.naik,
                                     w.three_staple, w.five_staple, w.seven_staple, w.lepage));
}

} // namespace

void smear_arrays(const SmearedArrays& out, const void* array, const Lattice& lattice, const LinkLayout& layout,
                  const PathWeights& weights) {
  require_agreement(lattice.context().comm, out, weights);
  require(array != nullptr, "the pointer to the links is null");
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

} // namespace quiver
