// The kernels that hold a whole fifth dimension, against those that take a slice at a time.
#include "blas/blas.hpp"
#include "dirac/mobius.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/transform.hpp"
#include "library/fixtures.hpp"
#include "runtime/to_device.hpp"

namespace quiver::test {
namespace {

FermionLinks rough_links(const Lattice& lattice) {
  GaugeField field(lattice);
  set_to_identity(field);
  heatbath_sweep(field, 1.0, 1, 0);
  FermionLinks links(field, {});
  links.prefer(Format::i16, Recon::r8);
  links.prefer(Format::f32, Recon::r12);
  return links;
}

MobiusSettings with_complex_coefficients(int slices) {
  MobiusSettings settings{{0.1, -1.6, slices}, random_numbers(slices, 1), random_numbers(slices, 2)};
  for (auto& b : settings.b) b = 1.5 + 0.4 * b;
  for (auto& c : settings.c) c = 0.5 + 0.4 * c;
  return settings;
}

// The parameters are the format and the directions that have halos.
class Fused : public testing::TestWithParam<std::tuple<Format, int>> {
protected:
  Context context{untuned(std::get<1>(GetParam()))};
  Lattice lattice{context, {6, 2, 2, 4}}; // a tile and a half
  FermionLinks links = rough_links(lattice);
  Format format = std::get<0>(GetParam());
  double tolerance = 16 * epsilon(format);

  Field noise(const DiracOperator& action, int parities, int seed) {
    Field field(lattice, action.shape(parities), format, 3);
    fill_with_noise(field, seed);
    return field;
  }

  // `work` writes a field that starts as noise, and returns sums that are no larger than its norm squared.
  void expect_alike(const DiracOperator& action, int parities, const std::function<Products(Field&)>& work) {
    std::vector<Field> fields;
    std::vector<Products> sums;
    for (const char* use : {"fuse=on", "fuse=off"}) {
      context.options.use.apply(use);
      sums.push_back(work(fields.emplace_back(noise(action, parities, 9))));
    }
    const Scalars size = blas::norm2(fields[1]);
    const Scalars error = blas::axpbyz_norm(fields[0], 1, fields[0], -1, fields[1]);
    for (int k = 0; k < size.size(); k++) {
      EXPECT_LE(std::sqrt(error[k] / size[k]), tolerance) << "vector " << k;
      EXPECT_LE(std::abs(sums[0].norm2()[k] - sums[1].norm2()[k]), 4 * tolerance * size[k]);
      EXPECT_LE(std::abs(sums[0].dot()[k] - sums[1].dot()[k]), 4 * tolerance * size[k]);
    }
  }

  const Mask outer = Mask::first(3).where([](int k) { return k != 1; });
};

TEST_P(Fused, MobiusOperatorsAgreeWithThePlainKernels) {
  for (const MobiusSettings& settings : {MobiusSettings{{0.05, -1.8, 2}}, MobiusSettings{{0.05, -1.8, 8}, {1.5}, {0.5}},
                                         MobiusSettings{{0.05, -1.8, 7}, {1.5}, {0.5}}, with_complex_coefficients(5)}) {
    const Mobius action(links, settings);
    const Field whole = noise(action, 2, 1);
    const Field half = noise(action, 1, 2);
    for (const Dagger dagger : {Dagger::no, Dagger::yes}) {
      SCOPED_TRACE(fmt::format("Ls = {}, dagger {}", settings.wall.slices, dagger == Dagger::yes));
      expect_alike(action, 2, [&](Field& out) { return action.full(out, whole, {outer, dagger, true, &whole}); });
      for (const EvenOdd form : {EvenOdd{Parity::even, true}, EvenOdd{Parity::odd, false}})
        expect_alike(action, 1, [&](Field& out) {
          return action.reduced(out, half, form, {outer, dagger, true, &half});
        });
    }
  }
}

TEST_P(Fused, TheLastHopAddsItsProductToAVector) {
  Scalars lengths(3, -0.3);
  lengths[2] = 0.2;
  const Buffer on_device = to_device<Complex<double>>(context.device, {{lengths[0], 0}, {NAN, 0}, {lengths[2], 0}});
  for (const MobiusSettings& settings : {MobiusSettings{{0.05, -1.8, 2}}, with_complex_coefficients(3)}) {
    const Mobius action(links, settings);
    const Field p = noise(action, 1, 1);
    for (const EvenOdd form : {EvenOdd{Parity::odd, true}, EvenOdd{Parity::even, false}})
      expect_alike(action, 1, [&](Field& r) {
        Field spare = p.like();
        HermitianProduct product = action.begin_normal(spare, p, form, {.live = outer, .norm = true});
        const OnDevice length{on_device.data(), sizeof(Complex<double>)};
        if (context.options.use.fuse) return Products(product.add_to(r, length));
        product.store();
        blas::axpy(r, lengths, spare, outer);
        return products_of(r, {outer, Dagger::no, true, &spare});
      });
  }
}

INSTANTIATE_TEST_SUITE_P(Every, Fused,
                         testing::Combine(testing::Values(Format::i16, Format::f32, Format::f64),
                                          testing::Values(0, 13)));

using Walls = WithContext;

// On a GPU these need more shared memory than a kernel has unasked, and then more than there is.
TEST_F(Walls, LongOnesSatisfyTheirEvenOddEquations) {
  const FermionLinks links = rough_links(Lattice(context, {2, 2, 2, 2}));
  for (const int slices : {12, 32, most_slices})
    for (const Dagger dagger : {Dagger::no, Dagger::yes}) {
      MobiusSettings settings = with_complex_coefficients(slices);
      settings.wall.dagger = dagger;
      const Mobius action(links, settings);
      Field x(links.lattice(), action.shape(2), Format::f64, 1);
      fill_with_noise(x, 1);
      Field b = x.like();
      action.full(b, x, {});
      Field source = b.parity(Parity::even).like();
      Field image = source.like();
      action.reduce_source(source, b, {});
      action.reduced(image, x.parity(Parity::even), {}, {});
      EXPECT_LE(largest_difference(contents(image), contents(source)), 1e-13) << slices;
      const Numbers expected = contents(x);
      action.complete_solution(x, b, {});
      EXPECT_LE(largest_difference(contents(x), expected), 1e-13) << slices;
    }
}

TEST_F(Walls, BadSettingsAreRefused) {
  const FermionLinks links = rough_links(Lattice(context, {2, 2, 2, 2}));
  const auto mobius = [&](const MobiusSettings& settings) { return [&links, settings] { Mobius(links, settings); }; };
  EXPECT_TRUE(refuses(mobius({{0.1, -1.8, 1}}), {"Ls is 1", "2 to 64"}));
  EXPECT_TRUE(refuses(mobius({{0.1, -1.8, 1 << 30}}), {"2 to 64"}));
  EXPECT_TRUE(refuses(mobius({{NAN, -1.8, 4}}), {"mass", "finite"}));
  EXPECT_TRUE(refuses(mobius({{0.1, -1.8, 4}, {1.0, 2.0}}), {"2 Moebius coefficients", "Ls = 4"}));
  EXPECT_TRUE(refuses(mobius({{0.1, -2, 4}, {-0.5}}), {"slice 0", "must not be 0"}));
  EXPECT_TRUE(refuses(mobius({{-1, -4, 4}}), {"singular"}));
  EXPECT_TRUE(refuses(mobius({{0.1, -4.9, 16}}), {"accurately"}));
  EXPECT_TRUE(refuses([&] { DomainWall(links, {0.1, -1.8, 5}); }, {"Ls is 5", "even"}));
  EXPECT_TRUE(refuses([&] { DomainWall(links, {0.1, -5, 4}); }, {"5 + m5"}));
}

} // namespace
} // namespace quiver::test
