#include "library/fixtures.hpp"
#include "targets/pool.hpp"

namespace quiver::test {
namespace {

constexpr std::size_t megabyte = 1'024'000; // a whole number of the pool's granules

class Pool : public WithContext {
protected:
  std::shared_ptr<MemoryPool> pool = std::make_shared<MemoryPool>(10 * megabyte, true);

  Buffer take(std::size_t megabytes, Memory kind = Memory::device) {
    return pool->allocate(megabytes * megabyte, kind);
  }
  [[nodiscard]] std::array<std::size_t, 2> live_and_pooled() const {
    return {pool->use().live / megabyte, pool->use().pooled / megabyte};
  }
};

using testing::ElementsAre;

TEST_F(Pool, ReusesABlockOfAboutTheRightSize) {
  const std::byte* block = take(5).data();
  EXPECT_THAT(live_and_pooled(), ElementsAre(0, 5));
  EXPECT_EQ(take(5).data(), block);
  const Buffer much_smaller = take(1);
  EXPECT_NE(much_smaller.data(), block);
  EXPECT_NE(take(5, Memory::pinned).data(), block);
  const Buffer smaller = take(4);
  EXPECT_EQ(smaller.data(), block);
  EXPECT_EQ(smaller.size(), 4 * megabyte);
  EXPECT_THAT(live_and_pooled(), ElementsAre(5, 0)); // whichever block serves
}

TEST_F(Pool, TheLastCopyOfABufferFreesIt) {
  Buffer first = take(2);
  Buffer second = first;
  first = {};
  EXPECT_THAT(live_and_pooled(), ElementsAre(2, 0));
  second = {};
  EXPECT_THAT(live_and_pooled(), ElementsAre(0, 2));
  pool->release();
  EXPECT_THAT(live_and_pooled(), ElementsAre(0, 0));
  EXPECT_EQ(pool->use().peak, 2 * megabyte);
}

TEST_F(Pool, GivesUpFreedBlocksToMakeRoom) {
  take(6);
  const Buffer larger = take(9);
  EXPECT_THAT(live_and_pooled(), ElementsAre(9, 0));
}

TEST_F(Pool, KeepsNothingWhenTurnedOff) {
  pool = std::make_shared<MemoryPool>(10 * megabyte, false);
  take(3);
  EXPECT_THAT(live_and_pooled(), ElementsAre(0, 0));
}

TEST_F(Pool, OutOfMemoryGivesTheSizesAndLosesNothing) {
  const Buffer held = take(7);
  EXPECT_THROW(take(4), OutOfMemory);
  EXPECT_TRUE(refuses([&] { take(4); }, {"device memory", "0.004 GB more", "holds 0.007 GB", "0.010 GB"}));
  EXPECT_THAT(live_and_pooled(), ElementsAre(7, 0));
  EXPECT_TRUE(take(3));
}

TEST_F(Pool, ADeviceRefusesMoreThanItHasAndStaysUsable) {
  Device& device = context.device;
  const std::size_t before = device.memory_use().live;
  EXPECT_THROW(device.allocate(device.info().memory + 1), OutOfMemory);
  {
    const Field field(ragged, Shape::wilson(2), Format::f64, 3);
    EXPECT_EQ(device.memory_use().live, before + 3 * field.vector_bytes());
  }
  EXPECT_EQ(device.memory_use().live, before);
}

} // namespace
} // namespace quiver::test
