// The target's block product and the plain one, against a dense product in double precision.
#include "multigrid/block_product.hpp"
#include "multigrid/fixture.hpp"
#include "runtime/context.hpp"
#include "runtime/to_device.hpp"

#include <Eigen/Core>

#include <random>

namespace quiver::test {
namespace {

using mg::Number;
using mg::tile;
using Floats = std::vector<std::complex<float>>;

enum class Addend { none, other, output };

struct Case {
  int legs;
  int out_tiles;
  int in_tiles;
  int count;
  bool adjoint;
  Addend addend;
};

constexpr int blocks = 3;
constexpr int halo_blocks = 2;

// Random operands, on the host and on the device.
class Trial {
public:
  explicit Trial(const Case& c)
      : case_(c), outs_(tile * c.out_tiles), ins_(tile * c.in_tiles), in_(random(c.count * blocks * ins_)),
        x_(random(c.count * blocks * outs_)), halo_(random(c.legs * c.count * halo_blocks * ins_)) {
    const int rows = c.adjoint ? ins_ : outs_;
    const int columns = c.adjoint ? outs_ : ins_;
    std::vector<std::uint32_t> words(std::size_t{1} * blocks * c.legs * rows * columns);
    view_ = {words.data(), blocks, c.legs, rows / tile, columns / tile};
    std::uniform_int_distribution<int> eleven_bits(-2047, 2047);
    for (int n = 0; n < blocks * c.legs; n++) {
      Eigen::MatrixXcd& matrix = matrices_.emplace_back(rows, columns);
      for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) {
          const Number entry{0x1p-11F * eleven_bits(engine_), 0x1p-11F * eleven_bits(engine_)};
          view_.set(n / c.legs, n % c.legs, i, j, entry);
          matrix(i, j) = {entry.re, entry.im};
        }
      if (c.adjoint) matrix.adjointInPlace();
      neighbours_.push_back(
          c.legs == 1 ? n : std::uniform_int_distribution(mg::in_halo(halo_blocks - 1), blocks - 1)(engine_));
    }
    words_ = on_device(words);
    view_.words = words_.as<std::uint32_t>();
  }

  [[nodiscard]] Eigen::VectorXcd dense() const {
    Eigen::VectorXcd out = (case_.addend == Addend::none ? 0 : b) * widened(x_.data(), std::ssize(x_));
    for (int k = 0; k < case_.count; k++)
      for (int n = 0; n < blocks * case_.legs; n++) {
        const int from = neighbours_[n];
        if (from == mg::no_neighbour) continue;
        const auto* in = from >= 0
                             ? &in_[(k * blocks + from) * ins_]
                             : &halo_[((n % case_.legs * case_.count + k) * halo_blocks + mg::in_halo(from)) * ins_];
        out.segment((k * blocks + n / case_.legs) * outs_, outs_) += a * matrices_[n].lazyProduct(widened(in, ins_));
      }
    return out;
  }

  [[nodiscard]] Eigen::VectorXcd by(mg::ProductLauncher launcher) const {
    const Buffer in = on_device(in_);
    const Buffer x = on_device(x_);
    const Buffer halo = on_device(halo_);
    const Buffer out = case_.addend == Addend::output ? x : on_device(Floats(x_.size(), NAN));
    const Buffer neighbours = to_device(device_, neighbours_);
    mg::Product product{view_, case_.adjoint, case_.legs == 1 ? nullptr : neighbours.as<int>(), a, b};
    product.halo_bytes.fill(sizeof(Number) * halo_blocks * ins_);
    for (int leg = 0; leg < case_.legs; leg++)
      product.halo[leg] = halo.data() + product.halo_bytes[0] * case_.count * leg;
    std::vector<mg::ProductRow> rows(case_.count);
    for (int k = 0; k < case_.count; k++)
      rows[k] = {out.as<Number>() + k * blocks * outs_, in.as<Number>() + k * blocks * ins_,
                 case_.addend == Addend::none ? nullptr : x.as<Number>() + k * blocks * outs_};
    multiply(library_context(), product, rows, launcher);

    const Buffer result = device_.allocate(out.size(), Memory::pinned);
    device_.copy(result.data(), out.data(), out.size());
    device_.synchronize();
    return widened(result.as<std::complex<float>>(), std::ssize(x_));
  }

private:
  static constexpr double a = -0.75;
  static constexpr double b = 1.5;

  static Eigen::VectorXcd widened(const std::complex<float>* numbers, Eigen::Index count) {
    return Eigen::VectorXcf::Map(numbers, count).cast<std::complex<double>>();
  }

  Floats random(int count) {
    std::uniform_real_distribution<float> uniform(-1, 1);
    Floats numbers(count);
    for (auto& number : numbers) number = {uniform(engine_), uniform(engine_)};
    return numbers;
  }

  template <class T> Buffer on_device(const std::vector<T>& values) const {
    const Buffer pinned = device_.allocate(sizeof(T) * values.size(), Memory::pinned);
    std::ranges::copy(values, pinned.as<T>());
    Buffer buffer = device_.allocate(pinned.size());
    device_.copy(buffer.data(), pinned.data(), pinned.size());
    device_.synchronize();
    return buffer;
  }

  Device& device_ = library_context().device;
  std::mt19937 engine_{1};
  Case case_;
  int outs_;
  int ins_;
  Floats in_;
  Floats x_;
  Floats halo_;
  std::vector<Eigen::MatrixXcd> matrices_;
  std::vector<int> neighbours_;
  Buffer words_;
  mg::MatrixView view_{};
};

class BlockProduct : public WithMultigrid {
protected:
  // The entries are exact in 16 bits, so only single-precision sums round. A vector cut to 11 bits would give 3e-4.
  static void check(int legs, int out_tiles, int in_tiles, int count) {
    constexpr double rounding = 1e-5;
    for (const bool adjoint : {false, true}) {
      const auto addend = static_cast<Addend>((out_tiles + in_tiles + count + (adjoint ? 1 : 0)) % 3);
      SCOPED_TRACE(testing::Message() << legs << " legs, " << out_tiles << "x" << in_tiles << " tiles, " << count
                                      << " sources, adjoint " << adjoint);
      const Trial trial({legs, out_tiles, in_tiles, count, adjoint, addend});
      const Eigen::VectorXcd dense = trial.dense();
      const Eigen::VectorXcd plain = trial.by(mg::launch_plain_product);
      const Eigen::VectorXcd fast = trial.by(mg::launch_fast_product);
      EXPECT_LE((plain - dense).norm(), rounding * dense.norm());
      EXPECT_LE((fast - dense).norm(), rounding * dense.norm());
      EXPECT_LE((fast - plain).norm(), library_device().info().is_gpu ? rounding * dense.norm() : 0);
    }
  }
};

TEST_F(BlockProduct, AnyNumberOfSources) {
  for (int count = 1; count <= 30; count++) check(count % 2 == 0 ? 8 : 1, 2, 1, count);
}

TEST_F(BlockProduct, Hops) {
  for (const int tiles : {2, 4, 6, 10, 16})
    for (const int count : {1, 5}) check(8, tiles, tiles, count);
}

TEST_F(BlockProduct, TransfersAndSiteTerms) {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {6, 6}, {7, 5}, {15, 2}, {16, 16}, {17, 4}, {96, 3}})
    for (const int count : {3, 13}) check(1, rows, columns, count), check(1, columns, rows, count);
}

TEST(MatrixEntries, KeepElevenBitsOverTheirRange) {
  std::array<std::uint32_t, std::size_t{tile} * tile> words{};
  const mg::MatrixView view{words.data(), 1, 1, 1, 1};
  const auto stored = [&](float value) {
    view.set(0, 0, 0, 0, {value, -value});
    const Number found = mg::MatrixView::decode(words[0]);
    EXPECT_EQ(found.re, -found.im);
    return found.re;
  };
  for (int n = 0; n <= 900; n++) {
    const auto value = static_cast<float>(std::pow(10, 0.01 * n - 6));
    EXPECT_NEAR(stored(value), value, 0x1p-11 * value);
  }
  EXPECT_EQ(stored(0), 0);
  EXPECT_EQ(stored(1e-9F), 0);
  EXPECT_EQ(stored(1e9F), stored(1e4F));
}

} // namespace
} // namespace quiver::test
