// Spinor fields. Every field is a batch of vectors, one for each right-hand side, and a single solve is a batch of one.
#pragma once

#include "core/format.hpp"
#include "core/per_source.hpp"
#include "fields/lattice.hpp"
#include "targets/memory_access.hpp"

#include <vector>

namespace quiver {

// A vector is a run of slices, each holding one cell for every site of one parity: parity slowest, then cell.
struct Shape {
  int cell = 12;    // complex numbers in a cell: 12 or 3
  int parities = 1; // 1 or 2. A field of one parity does not record which
  int cells = 1;    // cells in a site: two flavours, or the slices of a fifth dimension

  static constexpr Shape wilson(int parities) { return {12, parities, 1}; }
  static constexpr Shape staggered(int parities) { return {3, parities, 1}; }

  [[nodiscard]] constexpr int slices() const { return parities * cells; }
  [[nodiscard]] constexpr Shape with_parities(int count) const { return {cell, count, cells}; }
  bool operator==(const Shape&) const = default;
};

// A handle: copies, and the parts that its members return, share their memory.
class Field {
public:
  // The contents are arbitrary.
  Field(const Lattice& lattice, Shape shape, Format format, int count);

  // New memory of the same shape.
  [[nodiscard]] Field like() const { return like(format_, size()); }
  [[nodiscard]] Field like(Format format) const { return like(format, size()); }
  [[nodiscard]] Field like(Format format, int count) const { return {lattice_, shape_, format, count}; }

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] Context& context() const { return lattice_.context(); }
  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] int size() const { return static_cast<int>(vectors_.size()); }

  [[nodiscard]] Field operator[](int k) const { return part(k, 1); }
  [[nodiscard]] Field part(int first, int count) const;
  [[nodiscard]] Field select(const Mask& mask) const;
  // One half of a field of both parities.
  [[nodiscard]] Field parity(Parity which) const;
  // Each cell of a field of one parity as a vector of its own: cell c of vector k is number k * cells + c.
  [[nodiscard]] Field unfolded() const;
  // Adds the other's vectors to this batch. A vector may appear several times in a batch that is only read.
  void append(const Field& other);

  // Cells in a vector, with the padding that fills each slice's last tile.
  [[nodiscard]] int cells() const { return shape_.slices() * padded(lattice_.half_volume()); }
  [[nodiscard]] std::size_t vector_bytes() const;
  [[nodiscard]] std::byte* data(int k) const { return vectors_[k].buffer.data() + vectors_[k].offset; }
  [[nodiscard]] std::span<std::byte> bytes(int k) const { return {data(k), vector_bytes()}; }
  [[nodiscard]] Source source(int k, bool with_texture) const;

private:
  struct Storage {
    Buffer buffer;
    std::size_t offset;
  };

  Lattice lattice_;
  Shape shape_;
  Format format_;
  std::vector<Storage> vectors_;
};

// `offset` is a multiple of 16. The texture is 0 if the buffer is too large for one.
Source source_in(const Buffer& buffer, std::size_t offset, bool with_texture);

// Throws unless two fields have the same lattice and shape. `what` names the operation.
void require_same_shape(const Field& a, const Field& b, const char* what);

} // namespace quiver
