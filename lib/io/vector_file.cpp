#include "io/vector_file.hpp"

#include "core/error.hpp"
#include "io/checksum.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <sstream>

namespace quiver {
namespace {

static_assert(std::endian::native == std::endian::little, "the numbers are stored as they lie in memory");

constexpr std::string_view first_word = "quiver-vectors";
constexpr int newest_version = 2; // version 1 has single precision on all sites
constexpr int text_bytes = 1024;
constexpr int most_numbers = 1 << 12;

SiteArray array_of(const VectorSet& set, const Subvolume& part, std::int64_t offset) {
  return {offset, set.numbers * set.bits / 4, set.parity ? one_parity_of(part) : part};
}

// Calls work with a number of the type that a set stores.
template <class Work> void with_stored_type(const VectorSet& set, const Work& work) {
  set.bits == 32 ? work(std::complex<float>{}) : work(std::complex<double>{});
}

// A double, since a damaged header can give any size.
double file_bytes(const std::vector<VectorSet>& sets) {
  double bytes = text_bytes;
  for (const VectorSet& set : sets) {
    const SiteArray array = array_of(set, {set.extents, set.extents, {}}, 0);
    bytes += set.count * (static_cast<double>(volume_of(array.part.global)) * array.site_bytes + sizeof(ChecksumWords));
  }
  return bytes;
}

std::vector<VectorSet> read_header(const InputFile& file) {
  std::istringstream words(file.read_up_to(text_bytes, 0));
  std::string word;
  int found = 0;
  require(words >> word >> found && word == first_word, "'{}' is not a file of vectors written by Quiver", file.path());
  require(found >= 1 && found <= newest_version,
          "'{}' has version {} of the vector format, and this release reads versions 1 to {}", file.path(), found,
          newest_version);
  std::vector<VectorSet> sets;
  const auto read = [&](int& value, int most) {
    require(words >> value && value >= 1 && value <= most, "'{}': the header's line for set {} is damaged", file.path(),
            sets.size());
  };
  while (words >> word && word == "set") {
    VectorSet set{};
    for (int& extent : set.extents) read(extent, max_extent);
    read(set.numbers, most_numbers);
    read(set.count, most_vectors_in_file);
    if (found > 1) {
      read(set.bits, 64);
      words >> word;
      for (const Parity parity : {Parity::even, Parity::odd})
        if (word == sites_name(parity) && set.extents[0] % 2 == 0) set.parity = parity;
      require(set.bits % 32 == 0 && word == sites_name(set.parity), "'{}': the header's line for set {} is damaged",
              file.path(), sets.size());
    }
    sets.push_back(set);
  }
  require(word == "end" && !sets.empty(), "'{}': the header is damaged after {} sets", file.path(), sets.size());
  require(static_cast<double>(file.size()) == file_bytes(sets),
          "'{}' has {} bytes, but the vectors in its header take {:.0f}", file.path(), file.size(), file_bytes(sets));
  return sets;
}

} // namespace

const char* sites_name(std::optional<Parity> parity) {
  return !parity ? "all" : parity == Parity::even ? "even" : "odd";
}

std::string to_string(const VectorSet& set) {
  return fmt::format("{} vectors of {} numbers a site on {}{}", set.count, set.numbers,
                     set.parity ? fmt::format("the {} sites of ", sites_name(set.parity)) : "", to_string(set.extents));
}

Subvolume one_parity_of(Subvolume part) {
  part.global[0] /= 2, part.local[0] /= 2, part.origin[0] /= 2;
  return part;
}

VectorWriter::VectorWriter(const std::string& path, const Communicator& comm, const std::vector<VectorSet>& sets)
    : comm_(comm), file_(path, comm), offset_(text_bytes), left_(sets) {
  std::string header = fmt::format("{} 1\n", first_word);
  for (const VectorSet& set : sets) {
    require(set.bits == 32 && !set.parity, "cannot write '{}': {} with {} bits need a SciDAC file", path,
            to_string(set), set.bits);
    header += fmt::format("set {} {} {}\n", fmt::join(set.extents, " "), set.numbers, set.count);
  }
  header += "end";
  header.resize(text_bytes, '\n');
  file_.reserve(static_cast<std::int64_t>(file_bytes(sets)));
  file_.write(header, 0);
}

void VectorWriter::append(const SiteNumbers& vector, const Subvolume& part) {
  const VectorSet set = left_.at(0);
  if (--left_[0].count == 0) left_.erase(left_.begin());
  const SiteArray array = array_of(set, part, offset_);
  require(std::ssize(vector) == volume_of(array.part.local) * set.numbers, "a vector of {} numbers is not one of {}",
          vector.size(), to_string(set));
  Checksum checksum(ChecksumKind::scidac, array, std::endian::little);
  file_.write_sites(array, [&](std::span<std::byte> sites, std::int64_t first) {
    std::memcpy(sites.data(), &vector[first * set.numbers], sites.size());
    checksum.add(sites, first);
  });
  const auto sums = std::bit_cast<std::array<char, sizeof(ChecksumWords)>>(checksum.total(comm_));
  file_.write({sums.data(), sums.size()}, offset_ + array.bytes());
  offset_ += array.bytes() + static_cast<std::int64_t>(sums.size());
}

VectorReader::VectorReader(std::string path, Communicator comm)
    : path_(std::move(path)), comm_(std::move(comm)), offset_(text_bytes) {
  comm_.fail_together([&] { sets_ = read_header(InputFile(path_)); });
}

template <class T> std::vector<std::complex<T>> VectorReader::read(const VectorSet& set, const Subvolume& part) {
  const SiteArray array = array_of(set, part, offset_);
  std::vector<std::complex<T>> vector(volume_of(array.part.local) * set.numbers);
  Checksum checksum(ChecksumKind::scidac, array, std::endian::little);
  read_sites(path_, array, comm_, [&](std::span<std::byte> sites, std::int64_t first) {
    with_stored_type(set, [&](auto number) {
      for (std::size_t n = 0; n < sites.size() / sizeof number; n++) {
        std::memcpy(static_cast<void*>(&number), &sites[n * sizeof number], sizeof number);
        vector[first * set.numbers + n] = std::complex<T>(number);
      }
    });
    checksum.add(sites, first);
  });
  ChecksumWords stored{};
  comm_.fail_together(
      [&] { InputFile(path_).read(std::as_writable_bytes(std::span(stored)), offset_ + array.bytes()); });
  const ChecksumWords sums = checksum.total(comm_);
  require(sums == stored, "'{}' is damaged: vector {} has the checksum {:08x} {:08x}, and the file says {:08x} {:08x}",
          path_, number_, sums[0], sums[1], stored[0], stored[1]);
  offset_ += array.bytes() + static_cast<std::int64_t>(sizeof stored);
  number_++;
  return vector;
}

SiteNumbers VectorReader::next(const VectorSet& set, const Subvolume& part) { return read<float>(set, part); }
WideNumbers VectorReader::next_wide(const VectorSet& set, const Subvolume& part) { return read<double>(set, part); }

} // namespace quiver
