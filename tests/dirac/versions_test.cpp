// Each compiled version of a hop against the general one. A target that does not compile a version skips it by name.
#include "dirac/staggered_hop.hpp"
#include "dirac/wilson_hop.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/transform.hpp"
#include "library/fixtures.hpp"

namespace quiver::test {
namespace {

constexpr std::array version_names{"streaming", "caching", "halos_streaming", "halos_caching", "part"};
static_assert(version_names.size() == static_cast<std::size_t>(HopVersion::general));

class EveryHopVersion : public testing::TestWithParam<int> {
protected:
  void SetUp() override {
    if (!context.device.info().is_gpu) GTEST_SKIP() << "the host compiles only the general version of a hop";
    set_to_identity(field);
    heatbath_sweep(field, 1.0, 1, 0);
  }

  void expect_general_bits(const Stencil& stencil, const Shape& shape, Format format) {
    ASSERT_NE(stencil.kernel(version, false, 1).kernel.entry,
              stencil.kernel(HopVersion::general, false, 1).kernel.entry);
    for (const int count : {1, 3, 6}) { // threads take 1, 2, 4 or 6 sources
      Field in(lattice, shape, format, count);
      Field x = in.like();
      fill_with_noise(in, 1);
      fill_with_noise(x, 2);
      const auto hop = [&](HopVersion forced) {
        Stencil only = stencil;
        only.kernel = [&](HopVersion /*asked*/, bool term, int sources) {
          return stencil.kernel(forced, term, sources);
        };
        Field out = in.like();
        const Products sums =
            start_hop(only, out, in, Parity::odd, {.a = -0.3, .x = &x}, {.norm = true, .dot_with = &in});
        return std::pair(contents(out, count - 1), sums.values());
      };
      EXPECT_EQ(hop(version), hop(HopVersion::general)) << name_of(format) << ", " << count << " sources";
    }
  }

  const HopVersion version = static_cast<HopVersion>(GetParam());
  Context context{untuned(version >= HopVersion::halos_streaming ? 13 : 0)};
  Lattice lattice{context, {6, 4, 4, 6}};
  GaugeField field{lattice};
};

TEST_P(EveryHopVersion, GivesTheBitsOfTheGeneralOne) {
  const FermionLinks links(field, {});
  for (const Format format : {Format::i16, Format::f32, Format::f64})
    with_format(format, [&]<class F>(F) {
      const PackedLinks& packed = links.in(format);
      expect_general_bits(wilson_stencil<F::value>(packed), Shape::wilson(1), format);
      if (version != HopVersion::part)
        expect_general_bits(staggered_stencil<F::value>(nullptr, packed), Shape::staggered(1), format);
    });
}

INSTANTIATE_TEST_SUITE_P(Compiled, EveryHopVersion, testing::Range(0, int{version_names.size()}),
                         [](const auto& version) { return version_names.at(version.param); });

} // namespace
} // namespace quiver::test
