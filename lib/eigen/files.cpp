#include "eigen/files.hpp"

#include "core/error.hpp"
#include "io/scidac_vectors.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

// A file keeps the cells of a site together; transfers take each parity in turn, and within it each cell.
class FileOrder {
public:
  FileOrder(const Field& like, Parity parity, int count, int bits)
      : shape_(like.shape()),
        half_(like.lattice().half_volume()), part_{like.lattice().global(), like.lattice().local(),
                                                   like.lattice().geometry().origin},
        set_{part_.global, shape_.cell * shape_.cells, count, bits,
             shape_.parities == 1 ? std::optional(parity) : std::nullopt} {}

  [[nodiscard]] const Subvolume& part() const { return part_; }
  [[nodiscard]] const VectorSet& set() const { return set_; }

  [[nodiscard]] WideNumbers downloaded(const Field& vectors, int k) const {
    WideNumbers ours(half_ * shape_.slices() * shape_.cell);
    download(ours.data(), vectors, k, {});
    WideNumbers stored(ours.size());
    for_each_cell(shape_.parities,
                  [&](auto here, auto there) { std::copy_n(&ours[here], shape_.cell, &stored[there]); });
    return stored;
  }

  void upload_to(Field& vectors, int k, const WideNumbers& stored, GammaBasis basis) const {
    WideNumbers ours(half_ * shape_.slices() * shape_.cell);
    for_each_cell(stored.size() > ours.size() ? 2 : shape_.parities,
                  [&](auto here, auto there) { std::copy_n(&stored[there], shape_.cell, &ours[here]); });
    upload(vectors, k, ours.data(), {.basis = basis});
  }

private:
  template <class Visit> void for_each_cell(int parities_in_file, const Visit& visit) const {
    for (std::int64_t site = 0; site < parities_in_file * half_; site++) {
      const Parity parity = parity_of(coords_of(site, part_.local));
      if (parities_in_file > shape_.parities && parity != set_.parity) continue;
      const std::int64_t first_slice = shape_.parities == 2 ? index_of(parity) * shape_.cells : 0;
      for (int c = 0; c < shape_.cells; c++)
        visit(((first_slice + c) * half_ + site / parities_in_file) * shape_.cell,
              (site * shape_.cells + c) * shape_.cell);
    }
  }

  Shape shape_;
  std::int64_t half_;
  Subvolume part_;
  VectorSet set_;
};

} // namespace

void write_eigenpairs(const std::string& path, const Eigenpairs& pairs, Parity parity, int bits) {
  const Field& vectors = pairs.vectors;
  const FileOrder order(vectors, parity, vectors.size(), bits);
  ScidacVectorWriter file(path, vectors.context().comm, order.set(), vectors.shape().cells);
  for (int k = 0; k < vectors.size(); k++)
    file.append(order.downloaded(vectors, k), order.part(), pairs.values[k], pairs.residuals[k]);
  file.commit();
}

void check_can_write(const std::string& path, const Field& like, int count, int bits) {
  const ScidacVectorWriter trial(path, like.context().comm, FileOrder(like, Parity::even, count, bits).set(),
                                 like.shape().cells);
}

StoredVectors describe_vectors(const std::string& path, const Communicator& comm) {
  if (!is_lime_file(path, comm)) return {VectorReader(path, comm).sets().front(), true};
  const ScidacVectors file(path, comm);
  return {file.set(), file.states_basis()};
}

Field read_vectors(const std::string& path, const Field& like, Parity parity, int count, GammaBasis basis, int first) {
  const Communicator& comm = like.context().comm;
  const FileOrder order(like, parity, first + count, 8 * bytes_per_real(like.format()));
  const VectorSet& wanted = order.set();
  const auto room_for = [&](const VectorSet& found, bool has_the_sites) {
    require(has_the_sites && found.numbers == wanted.numbers && found.count >= wanted.count,
            "'{}' holds {}, but {} are needed", path, to_string(found), to_string(wanted));
    return like.like(like.format(), count);
  };
  if (!is_lime_file(path, comm)) {
    VectorReader file(path, comm);
    const VectorSet& found = file.sets().front();
    Field vectors =
        room_for(found, found.extents == wanted.extents && (!found.parity || found.parity == wanted.parity));
    for (int k = 0; k < first; k++) (void)file.next_wide(found, order.part());
    for (int k = 0; k < count; k++) order.upload_to(vectors, k, file.next_wide(found, order.part()), basis);
    return vectors;
  }

  const ScidacVectors file(path, comm);
  Field vectors = room_for(file.set(), file.holds(wanted.extents, wanted.parity));
  constexpr std::size_t host_bytes = std::size_t{1} << 31; // for the vectors of one pass through a record
  const int most = static_cast<int>(std::max<std::size_t>(host_bytes / like.like(Format::f64, 0).vector_bytes(), 1));
  for (int k = 0; k < count;)
    for (const WideNumbers& stored : file.read(first + k, std::min(most, count - k), order.part(), wanted.parity))
      order.upload_to(vectors, k++, stored, basis);
  return vectors;
}

} // namespace quiver
