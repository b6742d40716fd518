// How every field lies in memory. A site's data is a record of whole 2-byte units. Records are grouped in tiles of 32
// sites, and cut into pieces of 16 bytes, then at most one each of 8, 4 and 2. A tile holds the first piece of all its
// sites, then the second, and so on, so that a warp reads whole cache lines at fixed offsets from one address.
#pragma once

#include "core/complex.hpp"
#include "core/format.hpp"
#include "targets/launch_param.hpp"
#include "targets/memory_access.hpp"

namespace quiver {

// Of one array on a GPU, where pieces are counted in 32 bits: a tenth of a hop's instructions would go on longer
// counts.
inline constexpr int most_records = 1 << 28;

template <int bytes, class Index = int> struct Words {
  using Word = Like<std::uint32_t, Index>;
  Word word[(bytes + 3) / 4];

  // Number i, if the bytes are taken as floats or doubles.
  template <class T> [[nodiscard]] QUIVER_INLINE T get(int i) const {
    if constexpr (sizeof(T) == sizeof(Word))
      return std::bit_cast<T>(word[i]);
    else
      return join_words(word[2 * i], word[2 * i + 1]);
  }

  template <class T> QUIVER_INLINE void set(int i, T value) {
    if constexpr (sizeof(T) == sizeof(Word))
      word[i] = std::bit_cast<Word>(value);
    else
      word[2 * i] = word_of(value, 0), word[2 * i + 1] = word_of(value, 1);
  }

  // Number i, if they are taken as 16-bit fixed point.
  [[nodiscard]] QUIVER_INLINE Like<float, Index> fixed(int i) const { return from_fixed(word[i / 2], i % 2); }

  template <Format format> [[nodiscard]] QUIVER_INLINE auto number(int i) const {
    if constexpr (format == Format::i16)
      return fixed(i);
    else
      return get<Like<Real<format>, Index>>(i);
  }
};

template <int record_bytes, class Index = int> class Tiles {
public:
  // Reads part of a record. `position` is a multiple of 16, and the part ends with a piece.
  template <int bytes = record_bytes>
  static QUIVER_INLINE Words<bytes, Index> read(const Source& source, Index site, ReadMode path, int position = 0) {
    fetch_next_tile<bytes>(source.data, site, position);
    Words<bytes, Index> words;
    for_each_piece<bytes>(site, position, [&]<int width>(auto offset, int word) {
      load<width>(&words.word[word], source, offset, path);
    });
    return words;
  }

  template <int bytes>
  static QUIVER_INLINE void write(std::byte* field, Index site, const Words<bytes, Index>& words, int position = 0) {
    fetch_next_tile<bytes>(field, site, position);
    for_each_piece<bytes>(site, position,
                          [&]<int width>(auto offset, int word) { store<width>(field, offset, &words.word[word]); });
  }

  // Fetches a share of the site's tile. The sites of a warp cover it between them.
  static QUIVER_INLINE void prefetch(const std::byte* field, int site) {
    const auto lane = static_cast<unsigned>(site) % warp_size;
    const std::byte* start = field + std::size_t{static_cast<unsigned>(site) - lane} * record_bytes;
    constexpr int sector = 32;
    QUIVER_UNROLL
    for (int at = 0; at < record_bytes; at += sector)
      quiver::prefetch(start + at * warp_size + lane * (record_bytes - at < sector ? record_bytes - at : sector));
  }

private:
  // A processor does not foresee dozens of streams that are each read in short steps. So each run of sites asks for its
  // share of the next tile, in the order of memory.
  template <int bytes> static QUIVER_INLINE void fetch_next_tile(const std::byte* field, Index site, int position) {
    if constexpr (!OfOneSite<Index>) {
      constexpr int cache_line = 64;
      constexpr int share = bytes * sites_in<Index>;
      const std::size_t first = static_cast<unsigned>(of_site(site, 0));
      const std::byte* start = field + (first / warp_size + 1) * warp_size * record_bytes + position * warp_size +
                               first % warp_size / sites_in<Index> * share;
      QUIVER_UNROLL
      for (int at = 0; at < share; at += cache_line) __builtin_prefetch(start + at);
    }
  }

  // Where a site's first piece of this width lies, were it the first of the record.
  template <int width> static QUIVER_INLINE auto start_of(Index site) {
    constexpr unsigned pieces_in_tile = record_bytes * warp_size / width;
    using Count =
        std::conditional_t<has_read_paths && record_bytes <= 16 * width, unsigned, std::size_t>; // see most_records
    return offset_at_each(site, [](unsigned one) {
      return std::size_t{width} * (one + one / warp_size * Count{pieces_in_tile - warp_size});
    });
  }

  template <int bytes, class Visit> static QUIVER_INLINE void for_each_piece(Index site, int position, Visit visit) {
    const std::size_t skipped = static_cast<unsigned>(position) * warp_size;
    constexpr int whole = bytes / 16 * 16;
    QUIVER_UNROLL
    for (int at = 0; at < whole; at += 16)
      visit.template operator()<16>(start_of<16>(site) + skipped + at * warp_size, at / 4);
    if constexpr ((bytes & 8) != 0)
      visit.template operator()<8>(start_of<8>(site) + skipped + whole * warp_size, whole / 4);
    if constexpr ((bytes & 4) != 0)
      visit.template operator()<4>(start_of<4>(site) + skipped + (bytes & ~7) * warp_size, (bytes & ~7) / 4);
    if constexpr ((bytes & 2) != 0)
      visit.template operator()<2>(start_of<2>(site) + skipped + (bytes & ~3) * warp_size, bytes / 4);
  }
};

} // namespace quiver
