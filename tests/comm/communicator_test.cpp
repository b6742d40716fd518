#include "comm/grid_choice.hpp"
#include "support/ranks.hpp"

#include <mpi.h>

#include <cmath>
#include <cstring>
#include <random>

namespace quiver::test {
namespace {

using testing::ElementsAre;

TEST(RankGrid, HasTheLeastSurfaceAndPrefersTime) {
  EXPECT_THAT(choose_grid({8, 8, 8, 8}, 1), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(choose_grid({8, 8, 8, 8}, 2), ElementsAre(1, 1, 1, 2));
  EXPECT_THAT(choose_grid({32, 8, 8, 8}, 2), ElementsAre(2, 1, 1, 1));
  EXPECT_THAT(choose_grid({4, 6, 8, 10}, 3), ElementsAre(1, 3, 1, 1));
  EXPECT_THAT(choose_grid({4, 4, 4, 4}, 16), ElementsAre(2, 2, 2, 2));
  EXPECT_EQ(volume_of(choose_grid({96, 96, 96, 192}, 1024)), 1024);
}

TEST(RankGrid, RefusalsSayWhatWouldWork) {
  EXPECT_THAT([] { choose_grid({4, 4, 4, 4}, 3); }, Refuses("no grid of 3 ranks", "1, 2, 4, 8, 16"));
  EXPECT_THAT([] { choose_grid({4, 4, 5, 4}, 1); }, Refuses("z extent 5 is odd"));
  EXPECT_THAT(
      [] {
        on_grid({1, 1, 1, 7});
      },
      Refuses("needs 7 ranks", fmt::format("choose one of 1x1x1x{}", job_size())));
  EXPECT_THAT([] { on_grid({-1, -1, 1, job_size()}); }, Refuses("x extent -1"));
  EXPECT_THAT([] { return Communicator().split({1024, 1024, 1024, 1024}); }, Refuses("use more ranks"));
}

TEST(RankGrid, AdviceLeavesRoomForLongLinks) {
  const auto checking = [](Extents grid, int ranks) { return [=] { check_grid_for({4, 8, 4, 6}, grid, ranks, 3); }; };
  const auto ends_in = [](const char* end) { return testing::ThrowsMessage<std::exception>(testing::EndsWith(end)); };
  checking({1, 2, 1, 1}, 2)();
  for (const Extents& grid : {Extents{2, 1, 1, 1}, {1, 1, 1, 2}, {1, 1, 1, 3}})
    EXPECT_THAT(checking(grid, 2), ends_in("on 2 ranks choose one of 1x2x1x1"));
  EXPECT_THAT(checking({1, 1, 1, 3}, 3), ends_in("rank counts that work include 1, 2"));
  EXPECT_THAT([] { choose_grid_for_reach({4, 8, 4, 6}, 4, 3); }, ends_in("rank counts that work include 1, 2"));
  EXPECT_THAT(checking({1, 2, 1, 1}, 1), Refuses("mpirun -n 2"));
}

TEST(RankGrid, DefaultMapRunsFastestInTime) {
  for (const Communicator& comm : every_split_of({24, 24, 24, 24})) {
    const auto [x, y, z, t] = comm.position();
    const Extents& grid = comm.grid();
    EXPECT_EQ(comm.rank(), ((x * grid[1] + y) * grid[2] + z) * grid[3] + t);
  }
}

TEST(RankGrid, FollowsTheCallersMapIfItIsOneToOne) {
  const int size = job_size();
  const Communicator comm({{size, 1, 1, 1}, [&](const Coords& c) { return size - 1 - c[0]; }, nullptr});
  EXPECT_EQ(comm.split({24, 2, 2, 2}).origin[0], (size - 1 - comm.rank()) * 24 / size);
  EXPECT_EQ(comm.neighbour(0, -1), (comm.rank() + 1) % size);
  const RankMap constant = [](const Coords&) { return 1; };
  EXPECT_THAT([&] { Communicator({{size, 1, 1, 1}, constant, nullptr}); }, Refuses("rank map gives rank 1"));
}

TEST(Communicator, KnowsWhoSharesTheHost) {
  const Communicator& comm = all_ranks();
  EXPECT_EQ(comm.ranks_on_host(), comm.size());
  EXPECT_EQ(comm.device_turn(), comm.rank());
  EXPECT_TRUE(comm.shares_host_with(comm.size() - 1));
}

TEST(Communicator, GroupsOfOneJobTakeDifferentDevices) { // C41
  if (job_size() == 1) GTEST_SKIP() << "this needs several ranks";
  for (const int groups : {2, job_size()}) {
    MPI_Comm group = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, all_ranks().rank() % groups, 0, &group);
    int size = 0;
    MPI_Comm_size(group, &size);
    EXPECT_EQ(Communicator({{1, 1, 1, size}, {}, &group}).device_turn(), all_ranks().rank());
    MPI_Comm_free(&group);
  }
}

TEST(Communicator, AnErrorInACallReachesAllWhereverTheyAre) {
  const Communicator& comm = all_ranks();
  double value = 1;
  const std::function<void()> steps[] = {[&] {
                                           comm.sum({&value, 1});
                                         },
                                         [&] { comm.barrier(); }, [&] { comm.require_agreement("nothing", ""); },
                                         [&] {
                                           comm.sum({&value, 1});
                                         }};
  for (int failing = 0; failing < comm.size(); failing++)
    for (int before = 0; before <= std::ssize(steps); before++) {
      const auto work = [&] {
        for (int k = 0; k <= std::ssize(steps); k++) {
          if (k == before && comm.rank() == failing) throw OutOfMemory("no room");
          if (k < std::ssize(steps)) comm.call("inner", steps[k]);
        }
      };
      EXPECT_THAT([&] { comm.call("outer", work); },
                  testing::ThrowsMessage<OutOfMemory>(comm.size() > 1 ? fmt::format("on rank {}, no room", failing)
                                                                      : "no room"));
      value = 1;
      comm.call("next", steps[0]);
      EXPECT_EQ(value, comm.size());
    }
}

TEST(Communicator, SumsGiveEveryRankTheSameBits) {
  const Communicator& comm = all_ranks();
  std::vector<double> mine(100);
  std::vector<long double> exact(mine.size());
  std::mt19937 random(1);
  for (int rank = 0; rank < comm.size(); rank++)
    for (std::size_t i = 0; i < mine.size(); i++) {
      const double value = std::uniform_real_distribution(-1.0, 1.0)(random);
      exact[i] += value;
      if (rank == comm.rank()) mine[i] = value;
    }
  std::vector<double> again = mine;
  comm.sum(mine);
  for (double& value : again) comm.sum({&value, 1});
  EXPECT_EQ(mine, again);
  for (std::size_t i = 0; i < mine.size(); i++) EXPECT_NEAR(mine[i], static_cast<double>(exact[i]), 1e-15);
  const auto bytes = std::as_bytes(std::span(mine));
  const std::vector<std::byte> everyones = comm.gather_all(bytes);
  for (int rank = 0; rank < comm.size(); rank++)
    EXPECT_EQ(std::memcmp(&everyones[rank * bytes.size()], bytes.data(), bytes.size()), 0);
}

TEST(Communicator, NanWinsTheMaximumFromAnyRank) {
  const Communicator& comm = all_ranks();
  for (int bad = 0; bad < comm.size(); bad++) {
    std::array<double, 2> values{comm.rank() - 9.0, comm.rank() == bad ? std::nan("") : 1.0};
    comm.max(values);
    EXPECT_THAT(values, ElementsAre(comm.size() - 10.0, testing::IsNan()));
    EXPECT_FALSE(comm.all(comm.rank() != bad));
  }
  EXPECT_TRUE(comm.all(true));
}

TEST(Communicator, ShiftsAndMessagesReachTheNeighbours) {
  for (const Communicator& comm : every_split_of({24, 24, 24, 24}))
    for (int mu = 0; mu < 4; mu++)
      for (const int step : {-1, 1}) {
        Coords expected = comm.position();
        expected[mu] = (expected[mu] - step + comm.grid()[mu]) % comm.grid()[mu];
        const auto out = std::as_bytes(std::span(comm.position()));
        Coords shifted{-1};
        comm.shift(std::as_writable_bytes(std::span(shifted)), out, mu, step);
        EXPECT_EQ(shifted, expected);
        if (comm.grid()[mu] == 1) continue;

        Coords received{-1};
        Message arriving = comm.receive(std::as_writable_bytes(std::span(received)), comm.neighbour(mu, -step), 0);
        EXPECT_TRUE(comm.all(true)); // collective traffic must not be taken for the message
        comm.send(out, comm.neighbour(mu, step), 0).wait();
        arriving.wait();
        EXPECT_TRUE(arriving.test());
        EXPECT_EQ(received, expected);
      }
}

TEST(Communicator, AnErrorOnOneRankReachesAll) {
  const Communicator& comm = all_ranks();
  const auto step = [&] {
    if (comm.rank() == comm.size() - 1) throw OutOfMemory("the last rank is full");
  };
  EXPECT_THAT([&] { comm.fail_together(step); }, testing::ThrowsMessage<OutOfMemory>("the last rank is full"));
}

TEST(Communicator, QuotesWhatRanksDisagreeAbout) {
  const Communicator& comm = all_ranks();
  if (comm.size() == 1) GTEST_SKIP() << "needs several ranks";
  comm.require_agreement("the solver", "tol=1e-9 kappa=0.12");
  EXPECT_THAT([&] { comm.require_agreement("the solver", comm.rank() == 1 ? "tol=1 kappa=0.13" : "tol=1 kappa=0.12"); },
              Refuses("the solver", "rank 0 has kappa=0.12, but rank 1 has kappa=0.13"));
  const Extents grid = comm.rank() == 0 ? Extents{comm.size(), 1, 1, 1} : comm.grid();
  EXPECT_THAT([&] { on_grid(grid); }, Refuses("disagree about the rank grid"));
}

} // namespace
} // namespace quiver::test
