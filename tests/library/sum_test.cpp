// The order-independent sum, through the library's own reductions.
#include "blas/blas.hpp"
#include "blas/block_kernels.hpp"
#include "library/fixtures.hpp"
#include "runtime/reduction.hpp"
#include "targets/exact_sum.hpp"

namespace quiver::test {
namespace {

using Limits = std::numeric_limits<double>;

// Of either sign, with any exponent up to the given one.
std::vector<double> wild_terms(int count, int largest_exponent) {
  std::mt19937_64 engine(largest_exponent);
  std::uniform_int_distribution<int> exponent(-1074, largest_exponent);
  std::vector<double> terms;
  for (const auto number : random_numbers(count, 1)) terms.push_back(std::ldexp(number.real(), exponent(engine)));
  return terms;
}

class ExactSum : public WithContext {
protected:
  // Each term has a run of sites to itself, so it reaches the limbs unrounded.
  double sum(const std::vector<double>& terms) {
    Field x(Lattice(context, {16, 8, 8, 16}), Shape::staggered(1), Format::f64, 1);
    Field ones = x.like();
    Numbers numbers(numbers_in(x));
    for (std::size_t i = 0; i < terms.size(); i++) numbers.at(3 * (warp_size * i + i % warp_size)) = terms[i];
    upload(x, 0, numbers.data(), {});
    upload(ones, 0, Numbers(numbers.size(), 1).data(), {});
    return blas::re_dot(x, ones)[0];
  }
};

TEST(Limbs, HoldEveryDoubleExactly) {
  std::vector<double> values = wild_terms(20000, 1024);
  values.insert(values.end(), {0, Limits::max(), Limits::lowest(), Limits::min(), Limits::denorm_min()});
  for (const double value : values) {
    double total = 0;
    for (int part = 0; part < 3; part++) {
      const LimbTerm term = limb_term(value, part);
      ASSERT_LT(term.limb, limbs_per_sum - 1);
      ASSERT_LT(std::abs(term.amount), std::int64_t{1} << exact_sum::limb_bits);
      total += limb_value(term.limb, term.amount);
    }
    ASSERT_EQ(total, value);
  }
}

TEST_F(ExactSum, DoesNotDependOnOrder) {
  std::vector<double> terms;
  long double expected = 0;
  for (const auto number : random_numbers(250, 2)) expected += terms.emplace_back(std::exp(8 * number.real()) - 100);
  const double first = sum(terms);
  EXPECT_DOUBLE_EQ(first, static_cast<double>(expected));
  std::mt19937 engine(3);
  for (int round = 0; round < 10; round++) {
    std::shuffle(terms.begin(), terms.end(), engine);
    EXPECT_EQ(sum(terms), first);
  }
}

TEST_F(ExactSum, KeepsWhatOppositeTermsLeave) {
  EXPECT_EQ(sum({1e100, 1, -1e100}), 1);
  std::vector<double> terms = wild_terms(120, 1024);
  for (int i = 0; i < 120; i++) terms.push_back(-terms[i]);
  EXPECT_EQ(sum(terms), 0);
  terms.insert(terms.begin() + 50, -1e-300);
  EXPECT_EQ(sum(terms), -1e-300);
}

TEST_F(ExactSum, AddsSubnormals) {
  EXPECT_EQ(sum(std::vector(200, Limits::denorm_min())), 200 * Limits::denorm_min());
  EXPECT_EQ(sum({Limits::min(), -Limits::denorm_min()}), std::nextafter(Limits::min(), 0.0));
}

TEST_F(ExactSum, OverflowsOnlyIfTheTotalDoes) {
  EXPECT_EQ(sum({Limits::max(), Limits::max(), Limits::lowest()}), Limits::max());
  EXPECT_EQ(sum({Limits::max(), Limits::max()}), Limits::infinity());
}

TEST_F(ExactSum, ReportsNanAndInfinityAndThenForgetsThem) {
  for (const double bad : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    EXPECT_FALSE(std::isfinite(sum({1, bad, 2})));
    EXPECT_TRUE(std::isnan(sum({bad, -bad})));
    EXPECT_EQ(sum({1, 2}), 3);
  }
}

TEST_F(ExactSum, ANanStaysInItsOwnRightHandSide) {
  Field x(ragged, Shape::staggered(2), Format::f32, 3);
  Numbers numbers(numbers_in(x), 2);
  upload(x, 0, numbers.data(), {});
  upload(x, 2, numbers.data(), {});
  numbers.back() = Limits::quiet_NaN();
  upload(x, 1, numbers.data(), {});
  const double norm = 4.0 * static_cast<double>(numbers.size());
  EXPECT_THAT(listed(blas::norm2(x)), testing::ElementsAre(norm, testing::IsNan(), norm));
}

// Blocks of up to 256 threads fit whatever registers a kernel uses.
std::vector<LaunchParam> many_settings() {
  std::vector<LaunchParam> settings;
  for (const int items : {32, 64, 96, 256})
    for (const int rows : {1, 2, 3, 8})
      for (const int grid : {0, 1, 7})
        if (items * rows <= 256) settings.push_back({.block_items = items, .block_rows = rows, .grid = grid});
  return settings;
}

std::vector<double> launch_sums(Context& context, const Kernel<blas::DotBlockArgs>& kernel,
                                const blas::DotBlockArgs& args, LaunchRange range, const LaunchParam& param) {
  const int rows = range.range.rows;
  const Reduction sums(context, Mask::first(rows), rows, kernel.sums, 1 << 16); // so many items that it has replicas
  range.sums = sums.target();
  start_kernel(context.device, Stream::compute, kernel, &args, range, param);
  return sums.values();
}

TEST_F(ExactSum, HasTheSameBitsForEveryLaunchSetting) {
  constexpr int rows = 3;
  for (const Format format : {Format::i16, Format::f32, Format::f64}) {
    Field x(Lattice(context, {6, 6, 6, 10}), Shape::staggered(2), format, rows + blas::tile);
    fill_with_noise(x, 4);
    std::vector<blas::DotTile> tiles(rows);
    for (int row = 0; row < rows; row++)
      for (int i = 0; i < blas::tile; i++) tiles[row].x[i] = x.data(i), tiles[row].y[i] = x.data(row + i);
    blas::DotBlockArgs args{blas::Padding(x.lattice()), {}};
    const Buffer table = args.tiles.fill(context.device, tiles);
    const auto kernel = blas::dot_block_kernel(format, format, x.shape().cell);
    const double norm = blas::norm2(x[0])[0];

    for (const int run_length : {1, 5}) {
      const LaunchRange range{{x.cells(), rows}, run_length, {}};
      const std::vector<double> first = launch_sums(context, kernel, args, range, {});
      EXPECT_NEAR(first[0], norm, epsilon(format) * 16 * norm);
      for (const LaunchParam& p : many_settings())
        EXPECT_EQ(launch_sums(context, kernel, args, range, p), first)
            << name_of(format) << ", block " << p.block_items << "x" << p.block_rows << ", grid " << p.grid;
    }
  }
}

TEST_F(ExactSum, DoesNotDependOnTheRestOfTheBatch) {
  Field x(ragged, Shape::wilson(2), Format::f32, 40);
  fill_with_noise(x, 5);
  const Scalars together = blas::norm2(x);
  for (int k = 0; k < x.size(); k++) EXPECT_EQ(blas::norm2(x[k])[0], together[k]);
}

} // namespace
} // namespace quiver::test
