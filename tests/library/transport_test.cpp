// Halos and sums by each transport, on one rank that is its own neighbour and on several.
#include "blas/queued.hpp"
#include "fields/halo.hpp"
#include "library/fixtures.hpp"
#include "runtime/recording.hpp"
#include "support/ranks.hpp"
#include "targets/nccl.hpp"

#include <mpi.h>

#include <thread>

namespace {
// Counts down the messages with data, and spoils the one that reaches 0.
int messages_until_spoiled = -1;
// The first to be spoiled is cut short, and kept to be sent in place of later ones.
std::string stale_message;
} // namespace

extern "C" int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks,
                         MPI_Request* request) {
  const bool is_spoiled = count > 0 && messages_until_spoiled-- == 0;
  if (is_spoiled && std::ssize(stale_message) == count) {
    data = stale_message.data();
  } else if (is_spoiled) {
    stale_message.assign(static_cast<const char*>(data), count);
    count /= 2;
  }
  return PMPI_Isend(data, count, type, to, tag, ranks, request);
}

namespace quiver::test {
namespace {

constexpr std::array<bool, 4> along_z_and_t{false, false, true, true};
constexpr FaceBytes small_faces{0, 0, 64, 64};

Options forcing(Transport transport) {
  Options options = untuned(12);
  options.use.halo = transport;
  options.gpu_direct = transport == Transport::gdr;
  return options;
}

class EveryTransport : public testing::TestWithParam<Transport> {
protected:
  void SetUp() override {
    const bool is_gpu = context.device.info().is_gpu;
    if (GetParam() == Transport::gdr && is_gpu && mpi_refuses_device_memory()) GTEST_SKIP() << "MPI is not CUDA-aware";
    if (GetParam() == Transport::nccl && !Nccl::is_installed()) GTEST_SKIP() << "this needs NCCL and a GPU";
    if (GetParam() == Transport::nccl && context.ranks_on_device > 1 && environment_variable("NCCL_HOSTID").empty())
      GTEST_SKIP() << "NCCL lets ranks share a GPU only if each has its own NCCL_HOSTID";
    exchange.prepare(small_faces);
    ASSERT_THAT(std::vector(exchange.choices().begin(), exchange.choices().end()), testing::ElementsAre(GetParam()));
  }

  template <class T> std::vector<T> fetched(const void* on_device, std::size_t count) {
    const Buffer pinned = context.device.allocate(count * sizeof(T), Memory::pinned);
    context.device.copy(pinned.data(), on_device, pinned.size());
    context.device.synchronize();
    return {pinned.as<T>(), pinned.as<T>() + count};
  }

  Context context{forcing(GetParam()), all_ranks()};
  HaloExchange exchange{context, along_z_and_t};
};

// Runs of three exchanges leave the inboxes' halves out of step with those that a graph has recorded.
TEST_P(EveryTransport, DeliversRunsOfExchangesWhileRanksLagInTurn) {
  constexpr int steps = 3;
  constexpr std::size_t words = std::size_t{steps} * 8;
  const Communicator& comm = context.comm;
  const Buffer sent = context.device.allocate(words * sizeof(int));
  const Buffer kept = context.device.allocate(sent.size());
  const auto run = [&] {
    for (int step = 0; step < steps; step++) {
      const auto move = [&](bool packs, const FacePointers& places) {
        for (int part = 4; part < 8; part++) {
          const std::size_t at = sizeof(int) * (8 * step + part);
          context.device.copy(packs ? places[part] : kept.data() + at, packs ? sent.data() + at : places[part],
                              sizeof(int));
        }
      };
      exchange.exchange(
          small_faces, [&](const FacePointers& places) { move(true, places); },
          [&](const FacePointers& places) { move(false, places); });
    }
  };
  Recordings<int> recordings(context);
  for (int round = 0; round < 8; round++) {
    const auto word = [&](int rank, int place) { return 10000 * round + 100 * rank + place; };
    std::vector<int> mine(words);
    for (int place = 0; place < int{words}; place++) mine[place] = word(comm.rank(), place);
    context.device.copy(sent.data(), mine.data(), sent.size());
    if (round % comm.size() == comm.rank()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    round % 4 == 3 ? run() : recordings.run(0, run);
    const std::vector<int> arrived = fetched<int>(kept.data(), words);
    for (int place = 0; place < int{words}; place++)
      if (const int part = place % 8; part >= 4) {
        EXPECT_EQ(arrived[place], word(comm.neighbour(part / 2, part % 2 == 0 ? -1 : 1), place ^ 1)) << round;
      }
  }
  const std::uint64_t turns = context.device.host_turns();
  run();
  EXPECT_EQ(context.device.host_turns() > turns, needs_host(GetParam()));
}

TEST_P(EveryTransport, GivesTheDeviceTheSameSumsAsTheHosts) {
  constexpr int batch = 70; // more sums than one kernel takes
  Field x(Lattice(context, {4, 4, 4, 4 * job_size()}), Shape::staggered(1), Format::f64, batch);
  Field y = x.like();
  for (int k = 0; k < batch; k++) {
    Numbers numbers = random_numbers(numbers_in(x), 100 * k + context.comm.rank());
    upload(y, k, numbers.data(), {});
    std::ranges::reverse(numbers);
    for (std::size_t i = 0; i < numbers.size(); i++) numbers[i] *= k == 1 ? 0 : std::ldexp(1, 9 * (k - 40) + i % 90);
    if (k == 2 && context.comm.rank() == 0) numbers.back() = HUGE_VAL;
    upload(x, k, numbers.data(), {});
  }
  const std::vector<double> by_hosts = blas::queued::norm_dot_norm(y, x, {}).values();
  ASSERT_TRUE(std::ranges::any_of(by_hosts, [](double sum) { return std::isnan(sum); }));
  for (int round = 0; round < 3; round++) {
    Reduction sums = blas::queued::norm_dot_norm(y, x, {});
    const std::uint64_t turns = context.device.host_turns();
    const double* totals = sums.on_device();
    EXPECT_EQ(context.device.host_turns() > turns, needs_host(GetParam()) && job_size() > 1);
    EXPECT_THAT(fetched<double>(totals, by_hosts.size()),
                testing::Pointwise(testing::Truly([](const auto& pair) {
                                     return std::bit_cast<std::uint64_t>(std::get<0>(pair)) ==
                                            std::bit_cast<std::uint64_t>(std::get<1>(pair));
                                   }),
                                   by_hosts));
  }
}

INSTANTIATE_TEST_SUITE_P(All, EveryTransport,
                         testing::Values(Transport::staging, Transport::ipc, Transport::gdr, Transport::peer,
                                         Transport::nccl),
                         [](const auto& test) { return std::string(name_of(test.param)); });

// Staging is checked first and gdr next, each with two messages from every rank.
class BrokenTransport : public testing::Test {
protected:
  void SetUp() override {
    if (job_size() == 1) GTEST_SKIP() << "this needs several ranks";
    options.gpu_direct = true;
    log.stream = printed.get();
  }
  void TearDown() override {
    messages_until_spoiled = -1;
    stale_message.clear();
  }

  static void spoil_message(int number) { messages_until_spoiled = all_ranks().rank() == 1 ? number : -1; }
  std::string output() {
    std::array<char, 1000> text{};
    std::fseek(printed.get(), 0, SEEK_SET);
    return {text.data(), std::fread(text.data(), 1, text.size(), printed.get())};
  }

  Options options = untuned();
  std::shared_ptr<std::FILE> printed{std::tmpfile(), std::fclose};
  Log log;
};

TEST_F(BrokenTransport, IsDroppedOnAllRanksWithOneWarning) {
  Context context(options, all_ranks(), -1, log);
  spoil_message(2);
  for (int lattices = 0; lattices < 2; lattices++) {
    HaloExchange exchange(context, along_z_and_t);
    EXPECT_THAT(exchange.prepare(small_faces),
                testing::AllOf(testing::Contains(Transport::staging), testing::Not(testing::Contains(Transport::gdr))));
  }
  if (all_ranks().rank() > 0) return;
  EXPECT_THAT(output(), testing::HasSubstr("the transport 'gdr' is not used: on rank "));
  EXPECT_EQ(std::ranges::count(output(), '\n'), 1) << output();
}

TEST_F(BrokenTransport, IsAnErrorIfItIsForced) {
  options.use.halo = Transport::gdr;
  Context context(options, all_ranks(), -1, log);
  HaloExchange exchange(context, along_z_and_t);
  spoil_message(2);
  exchange.prepare(small_faces);
  EXPECT_THAT([&] { (void)exchange.choices(); }, Refuses("halo=gdr", "on rank "));
}

// What an earlier check has left in memory passes for no later one's message.
TEST_F(BrokenTransport, IsAnErrorIfItIsThePlainest) {
  for (const char* fault : {"a short message", "the message of the last check"}) {
    Context context(options, all_ranks(), -1, log);
    HaloExchange exchange(context, along_z_and_t);
    spoil_message(0);
    EXPECT_THAT([&] { exchange.prepare(small_faces); }, Refuses("MPI does not carry halos", "did not deliver"))
        << fault;
  }
}

} // namespace
} // namespace quiver::test
