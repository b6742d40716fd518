#include "runtime/reducer.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"
#include "targets/exact_sum.hpp"

#include <algorithm>
#include <bit>

namespace quiver {

namespace {

// A signalling NaN, which no sum can be.
constexpr std::uint64_t missing = 0x7ff4'0000'0000'0001;

} // namespace

bool Reducer::is_global() const { return context_.comm.size() > 1 && !context_.isolated(); }

SumTarget Reducer::target(int values, For reader) {
  constexpr int most_replicas = 8;
  constexpr int fewest_slots = 512;
  Device& device = context_.device;
  const std::size_t slots = std::bit_ceil<std::size_t>(std::max(values, fewest_slots));
  if (slots * sizeof(double) > host_results_.size()) {
    device.synchronize(); // a queued kernel may still write to the old pinned results
    limbs_ = device.allocate(slots * limbs_per_sum * sizeof(std::int64_t));

    device_results_ = device.allocate(slots * sizeof(double));
    host_results_ = device.allocate(slots * sizeof(double), Memory::pinned);
    device.zero(limbs_.data(), limbs_.size());

    device.synchronize();
  }
  expected_ = values;
  const unsigned replicas = std::clamp(fewest_slots / std::max(values, 1), 1, most_replicas);

  return {.limbs = limbs_.as<std::int64_t>(),
          .replicas = static_cast<int>(std::bit_floor(replicas)),
          .values = values,

          .on_device = device_results_.as<double>(),
          .on_host = (reader == For::host || is_global() ? host_results_ : device_results_).as<double>()};
}

void Reducer::expect(const SumTarget& target) {
  if (target.finish && target.on_host != target.on_device)
    std::fill_n(target.on_host, target.values, std::bit_cast<double>(missing));
}

std::vector<double> Reducer::collect(int values) {
  constexpr int looks_between_queries = 1 << 16;
  // A result that nobody wants must arrive too, or it could later pass for one of the next reduction.
  std::vector<double> sums(expected_);
  for (int v = 0; v < expected_; v++) {
    const std::atomic_ref result(host_results_.as<double>()[v]);
    const auto is_missing = [&] { return std::bit_cast<std::uint64_t>(result.load()) == missing; };
    for (unsigned looks = 1; is_missing(); looks++) // asking the device now and then reports a kernel that failed
      if (looks % looks_between_queries == 0 && context_.device.is_idle())
        require(!is_missing(), "a reduction ended without its result");
    sums[v] = result.load();
  }
  sums.resize(values);
  if (is_global()) {
    const Profile::Scope scope(context_.profile, Activity::communication);
    context_.comm.sum(sums);
  }
  return sums;
}

const double* Reducer::on_device(int values) {
  if (is_global()) context_.device.copy(device_results_.data(), collect(values).data(), values * sizeof(double));
  return device_results_.as<double>();
}

} // namespace quiver
