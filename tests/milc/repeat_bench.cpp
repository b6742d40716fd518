// Times MILC's staggered calls on links that are on the device already, as whole calls with host arrays.
// Usage: milc_repeat_bench X Y Z T MASS...
#include <quda_milc_interface.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <random>
#include <vector>

namespace {

// Uniform within this distance of 0.
std::vector<double> noise(std::size_t count, double size, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<double> values(count);
  for (double& value : values) value = size * (2.0 * random() / std::minstd_rand::max() - 1);
  return values;
}

// The median of the calls after the first.
double milliseconds(const std::function<void()>& prepare, const std::function<void()>& call) {
  std::array<double, 8> times{};
  for (double& time : times) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    call();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin() + 1, times.end());
  return times[times.size() / 2];
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 6) return std::fputs("usage: milc_repeat_bench X Y Z T MASS...\n", stderr), EXIT_FAILURE;
  const std::array extents{std::atoi(argv[1]), std::atoi(argv[2]), std::atoi(argv[3]), std::atoi(argv[4])};
  const std::array grid{1, 1, 1, 1};
  qudaInit({QUDA_SILENT, {extents.data(), grid.data(), 0}});

  // With any links the operator is positive. These have the size of HISQ's.
  const std::size_t sites = std::size_t{1} * extents[0] * extents[1] * extents[2] * extents[3];
  const std::vector<double> fat = noise(72 * sites, 0.7, 1);
  const std::vector<double> three_link = noise(72 * sites, 0.03, 2);
  std::vector<double> b = noise(6 * sites, 1, 3);
  std::vector<double> x(b.size());
  QudaInvertArgs_t args{};
  args.max_iter = 100000;
  args.evenodd = QUDA_EVEN_PARITY;
  args.mixed_precision = 2;
  int iterations = 0;
  const auto from_zero = [&] {
    std::ranges::fill(x, 0);
    iterations = 0;
  };

  for (int k = 5; k < argc; k++) {
    double residual = 0;
    double heavy_quark = 0;
    const double time = milliseconds(from_zero, [&] {
      qudaInvert(2, 2, std::atof(argv[k]), args, 1e-10, 0, fat.data(), three_link.data(), b.data(), x.data(), &residual,
                 &heavy_quark, &iterations);
    });
    std::printf("qudaInvert, mass %s: %.1f ms, %d iterations, residual %.1e\n", argv[k], time, iterations, residual);
  }
  std::printf("qudaDslash: %.1f ms\n", milliseconds(from_zero, [&] {
                qudaDslash(2, 2, args, fat.data(), three_link.data(), b.data(), x.data(), &iterations);
              }));
  qudaFinalize();
}
