// What is made from a link field follows every write to it.
#include "blas/blas.hpp"
#include "dirac/wilson.hpp"
#include "fields/field_transfer.hpp"
#include "gauge/fixture.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/smearing.hpp"
#include "gauge/transform.hpp"

namespace quiver::test::version_tests {
namespace {

constexpr Extents extents{4, 2, 2, 4};

struct CloverQuarks {
  explicit CloverQuarks(const GaugeField& field) : links(field, {}), clover(field, {0.2, 0.1}) {
    for (const Format format : {Format::f64, Format::i16}) links.prefer(format, Recon::r12);
  }

  [[nodiscard]] Field apply(Format format) const {
    const Wilson action(links, {.kappa = 0.1, .clover = &clover});
    Field in(links.lattice(), action.shape(2), format, 1);
    Field out = in.like();
    fill_with_noise(in, 1);
    FullOperator(action).apply(out, in, {});
    return out;
  }

  FermionLinks links;
  CloverField clover;
};

TEST(LinkVersions, OperatorsFollowEveryKindOfWrite) {
  on_every_split(extents, [](const Lattice& lattice) {
    lattice.context().log.this_rank_prints = false; // some of these links cannot be compressed
    const auto random = [](int seed) { return reference::random_links(reference::Lattice(extents), seed, 0.5); };
    GaugeField field = to_device(lattice, random(1));
    const CloverQuarks kept(field);
    const std::function<void()> writes[] = {
        [] {},
        [&] { field.upload(my_part(lattice, random(2)).data(), {LinkOrder::by_site}); },
        [&] { heatbath_sweep(field, 6, 1, 0); },
        [&] { set_to_identity(field); },
        [&] { make_fat_links(field, to_device(lattice, random(3)), hisq_first_step); },
    };
    for (const auto& write : writes) {
      write();
      GaugeField copy(lattice);
      copy.upload(to_host(field).data(), {LinkOrder::by_site});
      const CloverQuarks fresh(copy);
      EXPECT_EQ(kept.clover.trace_log(Parity::odd), fresh.clover.trace_log(Parity::odd));
      for (const Format format : {Format::f64, Format::i16}) {
        const Field expected = fresh.apply(format);
        EXPECT_EQ(blas::dot(expected, kept.apply(format))[0], blas::dot(expected, expected)[0]);
      }
    }
  });
}

} // namespace
} // namespace quiver::test::version_tests
