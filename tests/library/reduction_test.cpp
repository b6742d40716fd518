// The handle that a reduction returns, sums over ranks, and recorded runs that hold reductions.
#include "blas/queued.hpp"
#include "library/fixtures.hpp"
#include "runtime/global_sum.hpp"
#include "runtime/recording.hpp"
#include "support/ranks.hpp"
#include "targets/exact_sum.hpp"

namespace quiver::test {
namespace {

using testing::ElementsAre;

class Handles : public WithContext {
protected:
  // Each number of vector k is k + 1.
  Field steps(int count) {
    Field x(ragged, Shape::staggered(1), Format::f64, count);
    for (int k = 0; k < count; k++) upload(x, k, Numbers(numbers_in(x), k + 1).data(), {});
    return x;
  }

  const double n = 3.0 * ragged.half_volume();
};

TEST_F(Handles, AreReadInAnyOrderAndMoreThanOnce) {
  const Field x = steps(3);
  const Reduction first = blas::queued::norm2(x, Mask::first(2));
  Reduction second = blas::queued::norm2(x[2], {});
  second.send_to_host();
  EXPECT_THAT(listed(blas::norm2(x)), ElementsAre(n, 4 * n, 9 * n));
  EXPECT_THAT(listed(second.real()), ElementsAre(9 * n));
  for (int again = 0; again < 2; again++) EXPECT_THAT(listed(first.real()), ElementsAre(n, 4 * n, 0));
}

TEST_F(Handles, LeaveNoTraceIfNobodyReadsThem) {
  const Field x = steps(2);
  blas::queued::norm2(x[1], {});
  EXPECT_EQ(blas::norm2(x[0])[0], n);
  blas::queued::norm2(x[1], {}).send_to_host();
  EXPECT_EQ(blas::norm2(x[0])[0], n);
}

TEST_F(Handles, SkipFoldAndAddTheirSums) {
  const Field x = steps(6);
  const Mask outer = Mask::first(6).where([](int k) { return k / 2 != 1; });
  Reduction sums = blas::queued::norm_dot_norm(x, x, outer).folded(2);
  sums += blas::queued::norm_dot_norm(x, x, outer).folded(2);
  const Reduction imaginary_first = std::move(sums).from(2);
  EXPECT_THAT(listed(imaginary_first.real()), ElementsAre(0, 0, 0));
  EXPECT_THAT(listed(imaginary_first.real(1)), ElementsAre(10 * n, 0, 122 * n));
}

TEST_F(Handles, RefuseTheHostOnceTheDeviceHasThem) {
  Reduction sums = blas::queued::norm2(steps(1), {});
  EXPECT_NE(sums.on_device(), nullptr);
  EXPECT_TRUE(refuses([&] { (void)sums.real(); }, {"read twice"}));
}

class RecordedRuns : public Handles {
protected:
  // Doubles x and then does more, as a recorded run. Returns whether that took a call of this very work.
  bool calls(const std::function<void()>& more) {
    const auto called = std::make_shared<bool>(false);
    recordings.run(0, [=, this] {
      *called = true;
      blas::ax(x, 2);
      more();
    });
    return *called;
  }

  Field x = steps(1);
  Recordings<int> recordings{context};
};

TEST_F(RecordedRuns, ReplayWorkWhoseSumsStayOnTheDevice) {
  const auto sum = [this] { (void)blas::queued::norm2(x, {}).on_device(); };
  EXPECT_TRUE(calls(sum));
  EXPECT_TRUE(calls(sum));
  EXPECT_FALSE(calls(sum));
  const Reduction unread = blas::queued::norm2(x, {}); // in the limbs that the graph uses
  EXPECT_TRUE(calls(sum));
  EXPECT_EQ(unread.real()[0], 64 * n);
  EXPECT_FALSE(calls(sum));
  EXPECT_EQ(blas::norm2(x)[0], 1024 * n);
}

TEST_F(RecordedRuns, KeepCallingWorkThatNeedsTheHost) {
  Field many = steps(13); // more than a launch can list
  Recordings<int> inner(context);
  const std::function<void()> turns[] = {[&] { (void)blas::norm2(x); }, [&] { blas::ax(many, -1); },
                                         [&] { context.device.synchronize(); },
                                         [&] { inner.run(0, [this] { blas::ax(x, -1); }); }};
  for (const auto& turn : turns)
    for (int round = 0; round < 4; round++) EXPECT_TRUE(calls(turn)) << &turn - turns;
}

// Each rank has some terms of each sum. Few sums and many travel differently.
class SumsOverRanks : public testing::TestWithParam<int> {
protected:
  using Limits = std::numeric_limits<double>;

  // Term i is on rank i modulo their number, and is added so many times. It belongs to the last sum.
  double sum(const std::vector<double>& terms, std::int64_t times = 1) {
    const int count = GetParam();
    std::vector<std::int64_t> limbs(std::size_t{limbs_per_sum} * count);
    const auto add = [&](int v, double value, std::int64_t repeats) {
      for (int part = 0; part < 3; part++) {
        const LimbTerm term = limb_term(value, part);
        limbs[v * limbs_per_sum + term.limb] += repeats * term.amount;
      }
    };
    for (int v = 0; v + 1 < count; v++) add(v, -v, 1);
    for (std::size_t i = comm.rank(); i < terms.size(); i += comm.size()) add(count - 1, terms[i], times);
    std::vector<std::uint64_t> occupied(count);
    for (std::size_t i = 0; i < limbs.size(); i++)
      if (limbs[i] != 0)
        occupied[i / limbs_per_sum] |= std::uint64_t{1} << (i % limbs_per_sum);
      else
        limbs[i] = 12345;
    const std::vector<double> totals = sum_over_ranks(comm, occupied, limbs.data());
    for (int v = 0; v + 1 < count; v++) EXPECT_EQ(totals[v], -v * comm.size());
    return totals.back();
  }

  const Communicator& comm = all_ranks();
};

TEST_P(SumsOverRanks, AreExact) {
  EXPECT_EQ(sum({}), 0);
  EXPECT_EQ(sum({1e100, 1, -1e100}), 1);
  EXPECT_EQ(sum({-1e300, 1e300, -1e-300}), -1e-300);
  EXPECT_EQ(sum({1, -0x1p-53}), std::nextafter(1.0, 0.0));
  EXPECT_EQ(sum({Limits::min(), -Limits::denorm_min()}), std::nextafter(Limits::min(), 0.0));
}

TEST_P(SumsOverRanks, OverflowOnlyIfTheTotalDoes) {
  const double full = std::ldexp(0x1p36 - 1, 30 * exact_sum::limb_bits + exact_sum::least_exponent); // one whole limb
  for (const double term : {full, -full})
    EXPECT_EQ(sum(std::vector(comm.size(), term), 1 << 27), term * 0x1p27 * comm.size());
  EXPECT_EQ(sum({Limits::max(), Limits::max(), Limits::lowest()}), Limits::max());
  EXPECT_EQ(sum({Limits::max(), Limits::lowest()}, 1 << 26), 0);
  EXPECT_EQ(sum({Limits::lowest(), Limits::lowest()}), -Limits::infinity());
}

TEST_P(SumsOverRanks, AreNanIfAnyTermIsNotFinite) {
  for (const double bad : {Limits::quiet_NaN(), Limits::infinity()}) {
    EXPECT_TRUE(std::isnan(sum({1, bad, 2})));
    EXPECT_TRUE(std::isnan(sum({bad, -bad})));
  }
}

TEST_P(SumsOverRanks, OfFieldsKeepWhatOneRankWouldRoundAway) {
  Context context(untuned(), comm);
  Extents global = comm.grid();
  for (int& extent : global) extent *= 4;
  Field x(Lattice(context, global), Shape::staggered(1), Format::f64, GetParam());
  Field ones = x.like();
  Numbers numbers(numbers_in(x));
  numbers.front() = 1e100 * (comm.rank() == 0 ? 1 : 0) - 1e100 * (comm.rank() == comm.size() - 1 ? 1 : 0);
  numbers.back() = comm.rank() + 1;
  for (int k = 0; k < x.size(); k++) {
    upload(x, k, numbers.data(), {});
    upload(ones, k, Numbers(numbers.size(), k + 1).data(), {});
  }
  const Scalars sums = blas::re_dot(x, ones);
  for (int k = 0; k < x.size(); k++) EXPECT_EQ(sums[k], 0.5 * (k + 1) * comm.size() * (comm.size() + 1));
}

INSTANTIATE_TEST_SUITE_P(FewAndMany, SumsOverRanks, testing::Values(1, 20));

} // namespace
} // namespace quiver::test
