// What links and half-precision cells lose in storage.
#include "fields/link_codec.hpp"
#include "library/fixtures.hpp"

namespace quiver::test {
namespace {

using Link = ColourMatrix<double>;
constexpr double pi = std::numbers::pi;

Complex<double> phase(double angle) { return {std::cos(angle), std::sin(angle)}; }

Link diagonal(double a, double b, double c) {
  Link u{};
  u[0][0] = phase(a), u[1][1] = phase(b), u[2][2] = phase(c);
  return u;
}

// A product of rotations in the three SU(2) subgroups, by angles of up to `spread`.
Link random_su3(std::mt19937& engine, double spread) {
  std::uniform_real_distribution<double> angle(-spread, spread);
  Link u = Link::identity();
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3;
    const double mixing = angle(engine);
    const Complex<double> a = std::cos(mixing) * phase(angle(engine));
    const Complex<double> b = std::sin(mixing) * phase(angle(engine));
    Link rotation = Link::identity();
    rotation[i][i] = a, rotation[i][j] = b, rotation[j][i] = -conj(b), rotation[j][j] = conj(a);
    u = u * rotation;
  }
  return u;
}

// All matrices with one of 1, i, -1, -i in each row and column. Their zeros are where compressed forms tend to fail.
std::vector<Link> signed_permutations() {
  constexpr std::array<Complex<double>, 4> units{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  std::vector<Link> links;
  std::array column{0, 1, 2};
  do {
    for (int signs = 0; signs < 64; signs++) {
      Link& u = links.emplace_back();
      for (int i = 0; i < 3; i++) u[i][column[i]] = units[(signs >> (2 * i)) & 3];
    }
  } while (std::next_permutation(column.begin(), column.end()));
  return links;
}

std::vector<Link> samples(bool any_determinant) {
  std::mt19937 engine(1);
  std::vector<Link> links;
  for (const Link& u : signed_permutations()) {
    if (!any_determinant && determinant(u).re != 1) continue;
    links.push_back(u);
    for (const double nudge : {1e-16, 1e-8, 1e-4, 1e-2}) links.push_back(u * random_su3(engine, nudge));
  }
  for (int i = -12; i <= 12; i++)
    for (int j = -12; j <= 12; j++) {
      const double a = i * pi / 12;
      const double b = j * pi / 12;
      links.push_back(diagonal(a, b, any_determinant ? a : -a - b));
    }
  std::uniform_real_distribution<double> angle(-pi, pi);
  for (int n = 0; n < 5000; n++) {
    const double a = any_determinant ? angle(engine) : 0;
    links.push_back(diagonal(a, a, a) * random_su3(engine, pi));
  }
  return links;
}

// In units of the format's epsilon.
template <Format format, Recon recon> double round_trip_error(const std::vector<Link>& links) {
  using Codec = LinkCodec<format, recon>;
  Numbers before;
  Numbers after;
  for (const Link& u : links) {
    const auto back = Codec::decode(Codec::encode(u));
    for (int k = 0; k < 9; k++) {
      before.emplace_back(u[k / 3][k % 3].re, u[k / 3][k % 3].im);
      after.emplace_back(back[k / 3][k % 3].re, back[k / 3][k % 3].im);
    }
  }
  return largest_difference(before, after) / epsilon(format);
}

// A rebuilt number adds the roundings of its few factors. In double precision the samples' own departure from
// unitarity is of that size too.
template <Recon recon> void expect_round_trips(const std::vector<Link>& links, double epsilons) {
  EXPECT_LE((round_trip_error<Format::i16, recon>(links)), epsilons);
  EXPECT_LE((round_trip_error<Format::f32, recon>(links)), epsilons);
  EXPECT_LE((round_trip_error<Format::f64, recon>(links)), epsilons);
}

TEST(LinkCodec, EighteenNumbersHoldAnyMatrix) {
  std::vector<Link> links = samples(true);
  for (std::size_t i = 0, count = links.size(); i + 1 < count; i++) links.push_back(0.5 * (links[i] + links[i + 1]));
  expect_round_trips<Recon::r18>(links, 1);
}

TEST(LinkCodec, TwelveNumbersHoldSu3) { expect_round_trips<Recon::r12>(samples(false), 4); }
TEST(LinkCodec, EightNumbersHoldSu3) { expect_round_trips<Recon::r8>(samples(false), 8); }
TEST(LinkCodec, ThirteenNumbersHoldU3) { expect_round_trips<Recon::r13>(samples(true), 6); }
TEST(LinkCodec, NineNumbersHoldU3) { expect_round_trips<Recon::r9>(samples(true), 10); }

class HalfCells : public WithContext {
protected:
  std::array<Field, 2> fields{Field(ragged, Shape::staggered(1), Format::i16, 1),
                              Field(ragged, Shape{12, 1, 2}, Format::i16, 1)};

  static Numbers stored(Field& field, Numbers numbers) {
    const SpinorLayout layout{.basis = GammaBasis::ukqcd}; // which differs from ours only in order and signs
    upload(field, 0, numbers.data(), layout);
    download(numbers.data(), field, 0, layout);
    return numbers;
  }

  static Numbers cell(const Field& field, const Numbers& numbers, int which) {
    const auto start = numbers.begin() + which * field.shape().cell;
    return {start, start + field.shape().cell};
  }
};

TEST_F(HalfCells, EachCellHasItsOwnScale) {
  for (Field& field : fields) {
    const int n = field.shape().cell;
    const auto scale = [](int which) { return std::pow(10.0, which % 69 - 31); }; // 1e-31 to 1e37
    Numbers numbers = random_numbers(numbers_in(field), 1);
    for (int i = 0; i < std::ssize(numbers); i++) numbers[i] *= scale(i / n);
    const Numbers back = stored(field, numbers);
    for (int which = 0; which < std::ssize(numbers) / n; which++)
      EXPECT_LE(largest_difference(cell(field, back, which), cell(field, numbers, which)),
                epsilon(Format::i16) * scale(which));
  }
}

TEST_F(HalfCells, ZeroIsExactAndTinyCellsBecomeZero) {
  for (Field& field : fields)
    for (const double tiny : {0.0, 1e-34, -1e-38, 1e-44, 1e-300})
      EXPECT_THAT(stored(field, Numbers(numbers_in(field), tiny)), testing::Each(std::complex<double>{})) << tiny;
}

TEST_F(HalfCells, APointSourceStaysOne) {
  for (Field& field : fields) {
    Numbers numbers(numbers_in(field));
    numbers[4] = {0, -1};
    EXPECT_EQ(stored(field, numbers), numbers);
  }
}

TEST_F(HalfCells, NanAndOverflowSpoilTheirCellAndNoOther) {
  for (Field& field : fields)
    for (const double bad : {std::nan(""), HUGE_VAL, -1e39})
      for (int place = 0; place < field.shape().cell; place++) {
        Numbers numbers(numbers_in(field), 1);
        numbers[field.shape().cell + place].imag(bad);
        const Numbers back = stored(field, numbers);
        for (int i = 0; i < std::ssize(back); i++)
          ASSERT_EQ(std::isfinite(back[i].imag()), i / field.shape().cell != 1) << bad << " at " << place;
      }
}

} // namespace
} // namespace quiver::test
