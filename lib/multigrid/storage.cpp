#include "multigrid/storage.hpp"

#include "core/error.hpp"
#include "eigen/files.hpp"
#include "io/scidac_vectors.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {
namespace {

constexpr SpinorLayout spinors_in_file{.format = Format::f32, .order = SiteOrder::natural};

// How the vectors of one level lie in the file.
class StoredLevel {
public:
  StoredLevel(const Hierarchy& hierarchy, std::size_t l)
      : grid_(l == 0 ? nullptr : &hierarchy.stages()[l - 1].below.grid()),
        part_(l == 0 ? Sites(hierarchy.lattice().geometry()).part : grid_->sites().part),
        set_{part_.global, l == 0 ? hierarchy.site().numbers() : grid_->chiralities() * grid_->colours(),
             hierarchy.settings().stages[l].vectors} {}

  [[nodiscard]] const VectorSet& set() const { return set_; }

  void write(VectorWriter& file, const Field& vectors, int k) const {
    SiteNumbers numbers(volume_of(part_.local) * set_.numbers);
    if (grid_ == nullptr) {
      download(numbers.data(), vectors, k, spinors_in_file);
    } else {
      const Buffer host = on_host(vectors);
      copy(vectors, host.data(), vectors.data(k));
      for (std::size_t n = 0; n < numbers.size(); n++) numbers[n] = host.as<std::complex<float>>()[place(n)];
    }
    file.append(numbers, part_);
  }

  void read(VectorReader& file, Field& vectors, int k) const {
    const SiteNumbers numbers = file.next(set_, part_);
    if (grid_ == nullptr) return upload(vectors, k, numbers.data(), spinors_in_file);
    const Buffer host = on_host(vectors);
    std::ranges::fill(host.bytes(), std::byte{});
    for (std::size_t n = 0; n < numbers.size(); n++) host.as<std::complex<float>>()[place(n)] = numbers[n];
    copy(vectors, vectors.data(k), host.data());
  }

private:
  static Buffer on_host(const Field& vectors) {
    return vectors.context().device.allocate(vectors.vector_bytes(), Memory::pinned);
  }

  static void copy(const Field& vectors, std::byte* to, const std::byte* from) {
    vectors.context().device.copy(to, from, vectors.vector_bytes());
    vectors.context().device.synchronize();
  }

  // Of number n of the file, in a coarse vector.
  [[nodiscard]] std::size_t place(std::size_t n) const {
    const SiteShape site = grid_->padded_site();
    const std::size_t chiral_site = n / grid_->colours();
    const std::size_t slot =
        grid_->slot(coords_of(static_cast<std::int64_t>(chiral_site / site.chiralities), part_.local));
    return slot * site.numbers() + chiral_site % site.chiralities * site.chiral_numbers + n % grid_->colours();
  }

  const CoarseGrid* grid_; // null for the lattice
  Subvolume part_;
  VectorSet set_;
};

} // namespace

void save_vectors(const Hierarchy& hierarchy, const std::string& path) {
  std::vector<VectorSet> sets;
  for (std::size_t l = 0; l < hierarchy.stages().size(); l++) sets.push_back(StoredLevel(hierarchy, l).set());
  VectorWriter file(path, hierarchy.lattice().context().comm, sets);
  for (std::size_t l = 0; l < sets.size(); l++)
    for (int k = 0; k < sets[l].count; k++) StoredLevel(hierarchy, l).write(file, *hierarchy.stages()[l].vectors, k);
  file.commit();
}

void load_vectors(Hierarchy& hierarchy, const FineLevel& top, const std::string& path) {
  if (is_lime_file(path, hierarchy.lattice().context().comm)) { // it has the finest level alone
    hierarchy.stages()[0].vectors =
        read_vectors(path, top.new_whole(0), Parity::even, StoredLevel(hierarchy, 0).set().count);
    return;
  }
  VectorReader file(path, hierarchy.lattice().context().comm);
  const std::size_t levels = std::min(file.sets().size(), hierarchy.stages().size());
  for (std::size_t l = 0; l < levels; l++) {
    const VectorSet wanted = StoredLevel(hierarchy, l).set();
    require(file.sets()[l] == wanted,
            "'{}' holds {} for multigrid level {}, but this lattice and these settings need {}", path,
            to_string(file.sets()[l]), l, to_string(wanted));
  }
  for (std::size_t l = 0; l < levels; l++) {
    const StoredLevel stored(hierarchy, l);
    Field vectors = hierarchy.level(top, l).new_whole(stored.set().count);
    for (int k = 0; k < vectors.size(); k++) stored.read(file, vectors, k);
    hierarchy.stages()[l].vectors = vectors;
  }
}

} // namespace quiver::mg
