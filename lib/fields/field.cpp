#include "fields/field.hpp"

#include "core/error.hpp"
#include "fields/cell.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

std::string describe(const Field& f) {
  return fmt::format("{} numbers a site on {} of {}", f.shape().cell * f.shape().cells,
                     f.shape().parities == 1 ? "one parity" : "both parities", to_string(f.lattice().global()));
}

} // namespace

Field::Field(const Lattice& lattice, Shape shape, Format format, int count)
    : lattice_(lattice), shape_(shape), format_(format) {
  const std::int64_t cell_count = std::int64_t{shape.slices()} * padded(lattice.half_volume());
  const std::int64_t most = context().device.info().is_gpu ? most_records : max_local_volume;
  require(cell_count <= most, "a field of {} would have {} cells on one rank; the limit is {}", describe(*this),
          cell_count, most);
  vectors_.reserve(count);
  for (int k = 0; k < count; k++) vectors_.push_back({context().device.allocate(vector_bytes()), 0});
}

std::size_t Field::vector_bytes() const { return static_cast<std::size_t>(cells()) * cell_bytes(format_, shape_.cell); }

Field Field::part(int first, int count) const {
  require(first >= 0 && count >= 0 && first + count <= size(), "vectors {} to {} are not in a batch of {}", first,
          first + count - 1, size());
  Field result = like(format_, 0);
  result.vectors_.assign(vectors_.begin() + first, vectors_.begin() + first + count);
  return result;
}

Field Field::select(const Mask& mask) const {
  Field result = like(format_, 0);
  for (const int k : mask) result.vectors_.push_back(vectors_.at(k));
  return result;
}

Field Field::parity(Parity which) const {
  require(shape_.parities == 2, "a field of one parity cannot be split by parity");
  Field result = *this;
  result.shape_.parities = 1;
  for (Storage& vector : result.vectors_) vector.offset += index_of(which) * result.vector_bytes();
  return result;
}

Field Field::unfolded() const {
  require(shape_.parities == 1, "only a field of one parity can be unfolded");
  Field result(lattice_, {shape_.cell, 1, 1}, format_, 0);
  result.vectors_.reserve(vectors_.size() * shape_.cells);
  for (const Storage& vector : vectors_)
    for (int c = 0; c < shape_.cells; c++)
      result.vectors_.push_back({vector.buffer, vector.offset + c * result.vector_bytes()});
  return result;
}

void Field::append(const Field& other) {
  require_same_shape(*this, other, "joining batches");
  require(format_ == other.format_, "cannot join batches in {} and {} precision", name_of(format_),
          name_of(other.format_));
  const std::vector<Storage> added = other.vectors_; // `other` may be this field
  vectors_.insert(vectors_.end(), added.begin(), added.end());
}

Source Field::source(int k, bool with_texture) const {
  return source_in(vectors_[k].buffer, vectors_[k].offset, with_texture);
}

Source source_in(const Buffer& buffer, std::size_t offset, bool with_texture) {
  return {buffer.data() + offset, with_texture ? buffer.texture() : 0, static_cast<std::uint32_t>(offset / 16)};
}

void require_same_shape(const Field& a, const Field& b, const char* what) {
  if (a.shape() != b.shape() || a.lattice() != b.lattice())
    fail("{}: one field has {}, another {}", what, describe(a), describe(b));
}

} // namespace quiver
