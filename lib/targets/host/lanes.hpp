// Numbers of several sites side by side in vector registers. A kernel that is a template on the type of its index
// (targets/index.hpp) runs on Lanes<int> unchanged, and gives each site the bits that it would get alone.
#pragma once

#include "targets/launch_param.hpp"
#include "targets/memory_access.hpp"

#include <array>
#include <utility>

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace quiver {

// It divides the number of sites of one parity, since all extents are even.
#ifdef __AVX2__
inline constexpr int lanes = 8;
#else
inline constexpr int lanes = 4;
#endif

template <class T> struct Lanes {
  static constexpr int parts = sizeof(T) / 4;
  static constexpr int in_part = lanes / parts;
  using Register [[gnu::vector_size(4 * lanes)]] = T;
  using Whole [[gnu::vector_size(sizeof(T) * lanes)]] = T; // compilers handle it badly unless it fits a register
  Register part[parts];

  Lanes() = default;
  template <class U>
  requires std::is_arithmetic_v<U> QUIVER_INLINE Lanes(U x) {
    QUIVER_UNROLL
    for (Register& r : part) r = static_cast<T>(x) - Register{};
  }
  template <class U> QUIVER_INLINE explicit Lanes(const Lanes<U>& x) {
    typename Lanes<U>::Whole whole;
    std::memcpy(&whole, &x, sizeof whole);
    const Whole converted = __builtin_convertvector(whole, Whole);
    std::memcpy(part, &converted, sizeof converted);
  }

  // Lane i is f(i).
  static QUIVER_INLINE Lanes from(const auto& f) {
    Lanes result;
    QUIVER_UNROLL
    for (int p = 0; p < parts; p++) result.part[p] = filled(f, p * in_part, std::make_integer_sequence<int, in_part>());
    return result;
  }

  QUIVER_INLINE T operator[](int i) const { return part[i / in_part][i % in_part]; }

#define QUIVER_BY_REGISTER(declaration, value)                                                                         \
  friend QUIVER_INLINE Lanes declaration {                                                                             \
    Lanes result;                                                                                                      \
    QUIVER_UNROLL                                                                                                      \
    for (int p = 0; p < parts; p++) result.part[p] = (value);                                                          \
    return result;                                                                                                     \
  }
  QUIVER_BY_REGISTER(operator-(Lanes a), -a.part[p])
  QUIVER_BY_REGISTER(operator+(Lanes a, Lanes b), a.part[p] + b.part[p])
  QUIVER_BY_REGISTER(operator-(Lanes a, Lanes b), a.part[p] - b.part[p])
  QUIVER_BY_REGISTER(operator*(Lanes a, Lanes b), a.part[p] * b.part[p])
  QUIVER_BY_REGISTER(operator/(Lanes a, Lanes b), a.part[p] / b.part[p])
  QUIVER_BY_REGISTER(operator&(Lanes a, Lanes b), a.part[p] & b.part[p])
  QUIVER_BY_REGISTER(operator|(Lanes a, Lanes b), a.part[p] | b.part[p])
  QUIVER_BY_REGISTER(operator>>(Lanes a, int bits), a.part[p] >> bits)
  QUIVER_BY_REGISTER(operator<<(Lanes a, int bits), a.part[p] << bits)
  QUIVER_BY_REGISTER(larger(Lanes a, Lanes b), a.part[p] > b.part[p] ? a.part[p] : b.part[p])
#undef QUIVER_BY_REGISTER
  QUIVER_INLINE void operator+=(Lanes b) { *this = *this + b; }

private:
  template <int... i> static QUIVER_INLINE Register filled(const auto& f, int first, std::integer_sequence<int, i...>) {
    return Register{static_cast<T>(f(first + i))...};
  }
};

template <class T, class U> struct LikeType<T, Lanes<U>> { using Type = Lanes<T>; };

template <class T> QUIVER_INLINE auto at_each(Lanes<T> x, const auto& f) {
  return Lanes<decltype(f(x[0]))>::from([&](int i) { return f(x[i]); });
}

template <class T> QUIVER_INLINE Lanes<T> at_once(Lanes<T> x, const auto& f) {
  QUIVER_UNROLL
  for (auto& part : x.part) part = f(part);
  return x;
}

template <class T> QUIVER_INLINE bool at_all(Lanes<T> x, const auto& holds) {
  bool all = true;
  QUIVER_UNROLL
  for (int i = 0; i < lanes; i++) all &= holds(x[i]);
  return all;
}

// Each site's a, or its b if its key is negative.
QUIVER_INLINE Lanes<int> unless_negative(Lanes<int> key, Lanes<int> a, Lanes<int> b) {
  a.part[0] = key.part[0] < 0 ? b.part[0] : a.part[0];
  return a;
}

// The same for structures whose members all have the size of a T.
template <class T, class Whole>
QUIVER_SHARED Whole unless_negative_in_all(Lanes<int> key, const Whole& a, const Whole& b) {
  using Bits = Lanes<std::conditional_t<sizeof(T) == sizeof key, int, std::int64_t>>;
  const Bits of_b(key >> 31);
  auto chosen = std::bit_cast<std::array<Bits, sizeof(Whole) / sizeof(Bits)>>(a);
  const auto other = std::bit_cast<decltype(chosen)>(b);
  for (std::size_t i = 0; i < chosen.size(); i++) chosen[i] = (chosen[i] & (Bits{-1} - of_b)) | (other[i] & of_b);
  return std::bit_cast<Whole>(chosen);
}

#if defined(__FMA__) && defined(__AVX2__)
QUIVER_INLINE Lanes<float> mad(Lanes<float> a, Lanes<float> b, Lanes<float> c) {
  c.part[0] = _mm256_fmadd_ps(a.part[0], b.part[0], c.part[0]);
  return c;
}

QUIVER_INLINE Lanes<double> mad(Lanes<double> a, Lanes<double> b, Lanes<double> c) {
  QUIVER_UNROLL
  for (int p = 0; p < 2; p++) c.part[p] = _mm256_fmadd_pd(a.part[p], b.part[p], c.part[p]);
  return c;
}
#endif

template <class T> QUIVER_INLINE T of_site(const Lanes<T>& x, int which) { return x[which]; }

// Without a sign, floats are in the order of their bits, and a NaN comes last.
QUIVER_INLINE Lanes<float> max_magnitude(Lanes<float> largest, Lanes<float> x) {
  return std::bit_cast<Lanes<float>>(
      larger(std::bit_cast<Lanes<int>>(largest), std::bit_cast<Lanes<int>>(x) & 0x7fffffff));
}

using WordLanes = Lanes<std::uint32_t>;

namespace host {

// Lane i is number choice(i, k) of a and b laid end to end.
template <int (*choice)(int, int), int k> QUIVER_INLINE WordLanes shuffled(WordLanes a, WordLanes b) {
  return [&]<int... i>(std::integer_sequence<int, i...>) {
#ifdef __clang__
    return std::bit_cast<WordLanes>(__builtin_shufflevector(a.part[0], b.part[0], choice(i, k)...));
#else
    return std::bit_cast<WordLanes>(__builtin_shuffle(a.part[0], b.part[0], WordLanes::Register{choice(i, k)...}));
#endif
  }
  (std::make_integer_sequence<int, lanes>());
}

constexpr int interleaved(int i, int half) { return i % 2 * lanes + (half * lanes + i) / 2; }
constexpr int every_other(int i, int first) { return 2 * i + first; }
// These two stay within each 16 bytes.
constexpr int by_words(int i, int half) { return i % 2 * lanes + i / 4 * 4 + 2 * half + i % 4 / 2; }
constexpr int by_pairs(int i, int half) { return i % 4 / 2 * lanes + i / 4 * 4 + 2 * half + i % 2; }

// Transposes 4 x 4 words, in each 16 bytes of the registers.
QUIVER_INLINE void transpose(WordLanes* to, const WordLanes* from) {
  const WordLanes low[2] = {shuffled<by_words, 0>(from[0], from[1]), shuffled<by_words, 0>(from[2], from[3])};
  const WordLanes high[2] = {shuffled<by_words, 1>(from[0], from[1]), shuffled<by_words, 1>(from[2], from[3])};
  to[0] = shuffled<by_pairs, 0>(low[0], low[1]), to[1] = shuffled<by_pairs, 1>(low[0], low[1]);
  to[2] = shuffled<by_pairs, 0>(high[0], high[1]), to[3] = shuffled<by_pairs, 1>(high[0], high[1]);
}

} // namespace host

QUIVER_INLINE Lanes<double> join_words(WordLanes low, WordLanes high) {
  Lanes<double> x;
  x.part[0] = std::bit_cast<Lanes<double>::Register>(host::shuffled<host::interleaved, 0>(low, high));
  x.part[1] = std::bit_cast<Lanes<double>::Register>(host::shuffled<host::interleaved, 1>(low, high));
  return x;
}

QUIVER_INLINE WordLanes word_of(Lanes<double> x, int which) {
  const auto a = std::bit_cast<WordLanes>(x.part[0]);
  const auto b = std::bit_cast<WordLanes>(x.part[1]);
  return which == 0 ? host::shuffled<host::every_other, 0>(a, b) : host::shuffled<host::every_other, 1>(a, b);
}

// A place in memory for each lane.
struct Offsets {
  std::size_t start[lanes];
  std::size_t skipped = 0;

  QUIVER_INLINE std::size_t operator[](int i) const { return start[i] + skipped; }
  friend QUIVER_INLINE Offsets operator+(Offsets offsets, std::size_t bytes) {
    return offsets.skipped += bytes, offsets;
  }
};

QUIVER_INLINE Offsets offset_at_each(Lanes<int> site, const auto& f) {
  Offsets offsets;
  QUIVER_UNROLL
  for (int i = 0; i < lanes; i++) offsets.start[i] = f(site[i]);
  return offsets;
}

namespace host {

// The 16-byte pieces of lanes i, i + 4, ... in one register.
QUIVER_INLINE WordLanes load_pieces(const std::byte* field, const Offsets& offsets, int i) {
#ifdef __AVX2__
  return std::bit_cast<WordLanes>(_mm256_loadu2_m128i(reinterpret_cast<const __m128i_u*>(field + offsets[i + 4]),
                                                      reinterpret_cast<const __m128i_u*>(field + offsets[i])));
#else
  WordLanes pieces;
  std::memcpy(&pieces.part[0], field + offsets[i], 16);
  return pieces;
#endif
}

QUIVER_INLINE void store_pieces(std::byte* field, const Offsets& offsets, int i, WordLanes pieces) {
#ifdef __AVX2__
  _mm256_storeu2_m128i(reinterpret_cast<__m128i_u*>(field + offsets[i + 4]),
                       reinterpret_cast<__m128i_u*>(field + offsets[i]), std::bit_cast<__m256i>(pieces));
#else
  std::memcpy(field + offsets[i], &pieces.part[0], 16);
#endif
}

} // namespace host

template <int width>
QUIVER_INLINE void load(WordLanes* words, const Source& source, const Offsets& offsets, ReadMode /*path*/) {
  if constexpr (width == 16) {
    WordLanes pieces[4];
    QUIVER_UNROLL
    for (int i = 0; i < 4; i++) pieces[i] = host::load_pieces(source.data, offsets, i);
    host::transpose(words, pieces);
  } else {
    QUIVER_UNROLL
    for (int at = 0; at < width; at += 4)
      words[at / 4] = WordLanes::from([&](int i) {
        std::conditional_t<width == 2, std::uint16_t, std::uint32_t> word;
        std::memcpy(&word, source.data + offsets[i] + at, sizeof word);
        return word;
      });
  }
}

template <int width> QUIVER_INLINE void store(std::byte* field, const Offsets& offsets, const WordLanes* words) {
  if constexpr (width == 16) {
    WordLanes pieces[4];
    host::transpose(pieces, words);
    QUIVER_UNROLL
    for (int i = 0; i < 4; i++) host::store_pieces(field, offsets, i, pieces[i]);
  } else {
    QUIVER_UNROLL
    for (int i = 0; i < lanes; i++) {
      const std::uint32_t piece[2] = {words[0][i], words[(width - 1) / 4][i]};
      store<width>(field, offsets[i], piece);
    }
  }
}

} // namespace quiver
