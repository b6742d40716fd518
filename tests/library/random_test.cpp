#include "core/random.hpp"
#include "library/fixtures.hpp"

namespace quiver::test {
namespace {

// The three Philox4x32-10 vectors that its authors publish with Random123, with pairs of words joined, low word first.
TEST(Philox, GivesThePublishedAnswers) {
  struct Known {
    std::uint64_t counter[2], key, answer[2];
  };
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  for (const Known& known : {
           Known{{0, 0}, 0, {0xe169c58d'6627e8d5, 0x9b00dbd8'bc57ac4c}},
           Known{{ones, ones}, ones, {0x41c83b0e'408f276d, 0x6d5451fd'a20bc7c6}},
           Known{{0x85a308d3'243f6a88, 0x03707344'13198a2e},
                 0x299f31d0'a4093822,
                 {0x94fdcceb'd16cfe09, 0x24126ea1'5001e420}},
       }) {
    // A counter's lowest 24 bits count the blocks drawn, and each block gives two numbers of 52 bits.
    RandomStream stream(known.key, static_cast<std::int64_t>(known.counter[0] >> 24), known.counter[1]);
    for (std::uint64_t drawn = 0; drawn < 2 * (known.counter[0] & 0xffffff); drawn++) stream.uniform();
    for (const std::uint64_t answer : known.answer)
      EXPECT_EQ(static_cast<std::uint64_t>(stream.uniform() * 0x1p52), answer >> 12);
  }
}

class Noise : public WithContext {
protected:
  Field noise(Shape shape, int count, std::uint64_t seed) {
    Field field(Lattice(context, {8, 8, 8, 8}), shape, Format::f64, count);
    fill_with_noise(field, seed);
    return field;
  }
};

// Each mean is held to five standard deviations.
TEST_F(Noise, IsGaussianAndUncorrelated) {
  const Field field = noise(Shape{12, 2, 2}, 2, 1);
  const Numbers x = contents(field);
  const Numbers next_vector = contents(field, 1);
  const Numbers next_seed = contents(noise(field.shape(), 1, 2));
  const auto expect_mean = [&](const char* what, double expected, double variance, auto term) {
    double total = 0;
    for (std::size_t i = 0; i < x.size(); i++) total += term(i);
    const auto count = static_cast<double>(x.size());
    EXPECT_NEAR(total / count, expected, 5 * std::sqrt(variance / count)) << what;
  };
  expect_mean("mean", 0, 2, [&](auto i) { return x[i].real() + x[i].imag(); });
  expect_mean("variance", 2, 4, [&](auto i) { return std::norm(x[i]); });
  expect_mean("fourth moment", 3, 96, [&](auto i) { return std::pow(x[i].imag(), 4); });
  expect_mean("real and imaginary", 0, 1, [&](auto i) { return x[i].real() * x[i].imag(); });
  expect_mean("vectors", 0, 1, [&](auto i) { return x[i].real() * next_vector[i].real(); });
  expect_mean("seeds", 0, 1, [&](auto i) { return x[i].real() * next_seed[i].real(); });
  for (const std::size_t step : {std::size_t{1}, std::size_t{12}, x.size() / 4, x.size() / 2})
    expect_mean("numbers, sites, cells, parities", 0, 2,
                [&](auto i) { return x[i].real() * x[(i + step) % x.size()].real(); });
}

TEST_F(Noise, DependsOnTheSiteAndNotOnTheField) {
  const Field both = noise(Shape::wilson(2), 3, 7);
  EXPECT_TRUE(contents(noise(Shape::wilson(1), 2, 7), 1) == contents(both.parity(Parity::even), 1));
}

TEST_F(Noise, C32IsTheSameTakenWholeOrInParts) {
  const Field whole = noise(Shape::staggered(2), 5, 7);
  const Field parts = whole.like();
  for (const auto& [first, count] : {std::pair{0, 2}, {2, 3}}) {
    Field part = parts.part(first, count);
    fill_with_noise(part, 7, first);
  }
  for (int k = 0; k < 5; k++) EXPECT_TRUE(contents(parts, k) == contents(whole, k)) << k;
}

// The heatbath's streams are numbered 4 sweep + mu, which fixes the links that a seed gives.
TEST_F(Noise, C32SharesNoNumberWithTheHeatbath) {
  EXPECT_EQ(purpose_of(RandomUse::heatbath, 5), 5U);
  Field field(Lattice(context, {2, 2, 2, 2}), Shape{3, 2, 4}, Format::f64, 1);
  fill_with_noise(field, 7);
  const Numbers numbers = contents(field);
  for (int site = 0; site < 16; site++)
    for (int stream = 0; stream < 8; stream++) {
      const Complex<double> drawn = RandomStream(7, site, stream).gaussian();
      for (const auto& number : numbers) ASSERT_GT(std::abs(number - std::complex(drawn.re, drawn.im)), 1e-12);
    }
}

} // namespace
} // namespace quiver::test
