// What blas_test leaves out: operands that do not fit together, and calls beyond its 41 kernels.
#include "blas/block.hpp"
#include "library/fixtures.hpp"

namespace quiver::test {
namespace {

using blas::Matrix;
using blas::Set;

class Blas : public WithContext {
protected:
  Field noise(Format format = Format::f32, int count = 2, Shape shape = Shape::wilson(1)) {
    Field field(ragged, shape, format, count);
    fill_with_noise(field, seed++);
    return field;
  }

  std::uint64_t seed = 1;
  Field x = noise();
  Field y = noise();
  const Numbers y_before = contents(y);
};

TEST_F(Blas, RefusesOtherShapesLatticesAndBatches) {
  const std::array<std::pair<Field, const char*>, 4> misfits{{
      {noise(Format::f32, 2, Shape::staggered(1)), "3 numbers a site"},
      {noise(Format::f32, 2, Shape::wilson(2)), "both parities"},
      {Field(Lattice(context, {2, 6, 4, 6}), x.shape(), x.format(), 2), "2x6x4x6"},
      {noise(Format::f32, 3), "of 3"},
  }};
  for (const auto& misfit : misfits) {
    const Field& other = misfit.first;
    Set outputs{y};
    EXPECT_TRUE(refuses([&] { blas::copy(y, other); }, {"copy", misfit.second}));
    EXPECT_TRUE(refuses([&] { blas::caxpy(y, 1.0, other); }, {"caxpy", misfit.second}));
    EXPECT_TRUE(refuses([&] { blas::dot(x, other); }, {"dot", misfit.second}));
    EXPECT_TRUE(refuses([&] { blas::xpy_heavy_quark_norms(x, other, y); }, {"heavy-quark", misfit.second}));
    EXPECT_TRUE(refuses([&] { blas::dot_block({x, other}, {y}); }, {"inner products", misfit.second}));
    EXPECT_TRUE(refuses([&] { blas::caxpy_block(outputs, {Matrix::Ones(1, 1)}, {other}); }, {misfit.second}));
  }
  EXPECT_EQ(contents(y), y_before);
}

TEST_F(Blas, RefusesFormatsThatNoKernelMixes) {
  Field precise = noise(Format::f64);
  EXPECT_TRUE(refuses([&] { blas::caxpy(y, 1.0, precise); }, {"caxpy", "single", "double"}));
  EXPECT_TRUE(refuses([&] { blas::axpbyz(y, 1, x, 1, precise); }, {"axpbyz", "single", "double"}));
  EXPECT_TRUE(refuses([&] { blas::caxpy_xmaz(precise, y, 1.0, noise(Format::i16)); }, {"half", "single"}));
  EXPECT_TRUE(refuses([&] { blas::dot_block({x, precise}, {precise}); }, {"mixes single and double"}));
  EXPECT_TRUE(refuses([&] { blas::dot_block({precise}, {x}); }, {"less precise"}));
  EXPECT_EQ(contents(y), y_before);
}

TEST_F(Blas, RefusesCoefficientsAndSetsOfTheWrongSize) {
  Set outputs{y};
  EXPECT_TRUE(refuses([&] { blas::ax(y, Scalars(3, 2)); }, {"3 coefficients", "batch of 2"}));
  EXPECT_TRUE(refuses([&] { blas::caxpy_block(outputs, {Matrix::Ones(2, 3)}, {x}); }, {"2 by 3", "1 inputs"}));
  EXPECT_TRUE(refuses([&] { blas::caxpyz_block(outputs, {Matrix::Ones(1, 1)}, {x}, {y, y}); }, {"y and w"}));
  EXPECT_TRUE(refuses([&] { blas::dot_block({}, {y}); }, {"0 by 1"}));
  EXPECT_TRUE(refuses([&] { blas::hermitian_dot_block({x, y}, {y}); }, {"2 by 1", "Hermitian"}));
  EXPECT_EQ(contents(y), y_before);
}

TEST_F(Blas, AnEmptyMaskDoesNothing) {
  Set outputs{y};
  blas::zero(y, Mask{});
  blas::caxpy_block(outputs, {Matrix::Ones(1, 1)}, {x}, Mask{});
  EXPECT_THAT(listed(blas::caxpy_norm(y, 1.0, x, Mask{})), testing::ElementsAre(0, 0));
  EXPECT_THAT(listed(blas::heavy_quark_norms(x, y, Mask{}).value), testing::ElementsAre(0, 0));
  EXPECT_EQ(blas::dot_block({x}, {y}, Mask{}).at(1).size(), 0);
  EXPECT_EQ(contents(y), y_before);
}

TEST_F(Blas, CombineIgnoresWhatItsOutputsHeld) {
  Set w{x.like(), x.like()};
  for (Field& field : w) blas::scaled_copy(field, std::nan(""), x);
  Matrix a(2, 2);
  a << 0, 2, 1, 0;
  blas::combine(w, {a}, {x, y});
  EXPECT_EQ(contents(w[0]), y_before);
  blas::ax(x, 2);
  EXPECT_EQ(contents(w[1], 1), contents(x, 1));
}

TEST_F(Blas, AMinimalResidualStepAlongZeroIsZero) {
  Field z = noise();
  blas::zero(z, Mask::first(1));
  const Numbers other_before = contents(y, 1);
  blas::caxpy_xmaz(y, x, 1, blas::minimal_residual_step(z, x), z);
  EXPECT_EQ(contents(y), y_before);
  EXPECT_NE(contents(y, 1), other_before);
}

} // namespace
} // namespace quiver::test
