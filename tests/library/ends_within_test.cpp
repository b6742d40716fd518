#include "core/ends_within.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>

namespace quiver::test {
namespace {

constexpr std::chrono::hours ample_patience{1};

TEST(EndsWithin, PassesOnTheOutcomeOfWorkThatEndsInTime) {
  const auto never = [] { ADD_FAILURE() << "the work was not late"; };
  bool has_run = false;
  const auto succeed = [&] { has_run = true; };
  const auto refuse = [] { throw std::runtime_error("no route"); };
  EXPECT_TRUE(ends_within(ample_patience, succeed, never));
  EXPECT_TRUE(has_run);
  EXPECT_THROW((void)ends_within(ample_patience, refuse, never), std::runtime_error);
}

TEST(EndsWithin, CleansUpAfterLateWorkOnlyOnceThatHasEnded) {
  for (const bool fails : {false, true}) {
    std::promise<void> release;
    const auto has_ended = std::make_shared<std::atomic<bool>>(false);
    const auto had_ended = std::make_shared<std::promise<bool>>();
    std::future<bool> seen_by_clean_up = had_ended->get_future();
    const auto work = [=, released = release.get_future().share()] {
      released.wait();
      *has_ended = true;
      if (fails) throw std::runtime_error("no route");
    };
    EXPECT_FALSE(ends_within(std::chrono::milliseconds(1), work, [=] { had_ended->set_value(*has_ended); }));
    EXPECT_EQ(seen_by_clean_up.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    release.set_value();
    EXPECT_TRUE(seen_by_clean_up.get());
  }
}

} // namespace
} // namespace quiver::test
