// Many small dense matrices times a batch of vectors. Coarse hops, site terms, restriction and prolongation are all
//
//   out[block] = a * sum over legs of A[block][leg] in[neighbour(block, leg)] + b * x[block]
//
// The matrices are nearly all of the bytes: 4 for each complex entry, read once for 12 right-hand sides.
#pragma once

#include "core/complex.hpp"
#include "fields/halo.hpp"
#include "runtime/launch.hpp"
#include "runtime/table.hpp"

namespace quiver::mg {

using Number = Complex<float>;

// Matrices are made of square tiles of this size, each stored row by row.
inline constexpr int tile = 8;

constexpr int round_up(int n, int unit) { return (n + unit - 1) / unit * unit; }

// Entries are IEEE half-precision numbers, multiplied by `entry_scale` so that those of 1e-6 to 1e3 keep all 11 bits.
// Smaller ones become 0, and larger ones the largest.
struct MatrixView {
  static constexpr float entry_scale = 64;

  std::uint32_t* words;
  int blocks;
  int legs;
  int row_tiles;
  int column_tiles;

  [[nodiscard]] QUIVER_INLINE std::uint32_t* tile_at(int block, int leg, int row, int column) const {
    return words +
           (((static_cast<std::size_t>(block) * legs + leg) * column_tiles + column) * row_tiles + row) * tile * tile;
  }

  QUIVER_INLINE void set(int block, int leg, int i, int j, Number value) const {
    tile_at(block, leg, i / tile, j / tile)[i % tile * tile + j % tile] = encode(value);
  }

  // From column j, where a tile starts.
  QUIVER_INLINE void set_row_of_tile(int block, int leg, int i, int j, const Complex<double> (&values)[tile]) const {
    struct alignas(16) Row {
      std::uint32_t word[tile];
    } row;
    QUIVER_UNROLL
    for (int n = 0; n < tile; n++) row.word[n] = encode(values[n].as<float>());
    reinterpret_cast<Row*>(tile_at(block, leg, i / tile, j / tile))[i % tile] = row;
  }

  [[nodiscard]] QUIVER_INLINE Number get(int block, int leg, int i, int j) const {
    return decode(tile_at(block, leg, i / tile, j / tile)[i % tile * tile + j % tile]);
  }

  template <class Word> static QUIVER_INLINE Complex<Like<float, Word>> decode(Word word) {
    return {widen(word << 16), widen(word & 0xffff0000U)};
  }

  [[nodiscard]] MatrixView part(int first, int count) const {
    return {tile_at(first, 0, 0, 0), count, legs, row_tiles, column_tiles};
  }
  [[nodiscard]] std::size_t bytes() const {
    return sizeof(*words) * blocks * legs * row_tiles * column_tiles * tile * tile;
  }

private:
  static QUIVER_INLINE std::uint32_t encode(Number value) { return encode(value.re) | encode(value.im) << 16; }
  static QUIVER_INLINE std::uint32_t encode(float value) {
    constexpr std::uint32_t smallest = 113U << 23;
    constexpr std::uint32_t largest = 0x7bff;
    const auto bits = std::bit_cast<std::uint32_t>(value * entry_scale);
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    const std::uint32_t rounded = magnitude < smallest ? 0 : (magnitude + 0x1000 - (112U << 23)) >> 13;
    return (bits >> 16 & 0x8000U) | (rounded < largest ? rounded : largest);
  }
  template <class Word> static QUIVER_INLINE Like<float, Word> widen(Word high) {
    return std::bit_cast<Like<float, Word>>((high & 0x80000000U) | (high & 0x7fff0000U) >> 3) *
           (0x1p112F / entry_scale);
  }
};

class BlockMatrices {
public:
  // Rows and columns are multiples of `tile`. All entries are 0.
  BlockMatrices(Device& device, int blocks, int legs, int rows, int columns);

  [[nodiscard]] const MatrixView& view() const { return view_; }

private:
  MatrixView view_;
  Buffer buffer_;
};

// An entry of a table of neighbours is a block of `in`, or one of these. Only 8 legs can have halos.
inline constexpr int no_neighbour = -1;
constexpr int in_halo(int index) { return -2 - index; } // its own inverse

struct Product {
  MatrixView matrices;
  bool adjoint = false;
  const int* neighbours = nullptr; // [block][leg]; null if there is one leg, and it stays in the block
  float a = 1;
  float b = 1;
  FacePointers halo = {};
  FaceBytes halo_bytes = {}; // for each right-hand side

  [[nodiscard]] QUIVER_INLINE int out_tiles() const { return adjoint ? matrices.column_tiles : matrices.row_tiles; }
  [[nodiscard]] QUIVER_INLINE int in_tiles() const { return adjoint ? matrices.row_tiles : matrices.column_tiles; }
};

struct ProductRow {
  Number* out;
  const Number* in;
  const Number* x; // may be null, or `out`
};

inline constexpr int rows_in_arguments = 24;

struct ProductArgs : Product {
  int count;
  Table<ProductRow, rows_in_arguments> rows;

  [[nodiscard]] QUIVER_INLINE int neighbour(int block, int leg) const {
    return neighbours != nullptr ? neighbours[block * matrices.legs + leg] : block;
  }
  // The numbers of right-hand side k at a neighbour that exists.
  [[nodiscard]] QUIVER_INLINE const Number* input(int k, int leg, int from) const {
    const std::size_t length = in_tiles() * tile;
    if (from >= 0) return rows[k].in + from * length;
    return reinterpret_cast<const Number*>(halo[leg] + k * halo_bytes[leg / 2]) + in_halo(from) * length;
  }
  QUIVER_INLINE void finish(const ProductRow& row, int block, int i, Number sum) const {
    // Numbers move whole.
    struct alignas(sizeof(Number)) Aligned {
      Number number;
    };
    const std::size_t place = static_cast<std::size_t>(block) * out_tiles() * tile + i;
    Aligned result{a * sum};
    if (row.x != nullptr) {
      const Aligned x = reinterpret_cast<const Aligned*>(row.x)[place];
      result.number = mad(b, x.number, result.number);
    }
    reinterpret_cast<Aligned*>(row.out)[place] = result;
  }
};

using ProductLauncher = void (*)(Context&, const Launch&, const ProductArgs&);
void launch_plain_product(Context& context, const Launch& what, const ProductArgs& args);
// Each target defines this one: on a GPU it runs on tensor cores, and on the host in vector registers.
void launch_fast_product(Context& context, const Launch& what, const ProductArgs& args);

void multiply(Context& context, const Product& product, const std::vector<ProductRow>& rows,
              ProductLauncher launcher = launch_fast_product);

} // namespace quiver::mg
