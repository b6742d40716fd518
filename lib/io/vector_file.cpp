#include "io/vector_file.hpp"

#include "core/error.hpp"
#include "io/checksum.hpp"

#include <cstring>
#include <sstream>

namespace quiver {
namespace {

static_assert(std::endian::native == std::endian::little, "the numbers are stored as they lie in memory");

constexpr std::string_view first_word = "quiver-vectors";
constexpr int version = 1;
constexpr int text_bytes = 1024;
constexpr int number_bytes = sizeof(SiteNumbers::value_type);
constexpr int most_numbers = 1 << 12;
constexpr int most_vectors = 1 << 20;

// A double, since a damaged header can give any size.
double file_bytes(const std::vector<VectorSet>& sets) {
  double bytes = text_bytes;
  for (const VectorSet& set : sets)
    bytes +=
        set.count * (static_cast<double>(volume_of(set.extents)) * set.numbers * number_bytes + sizeof(ChecksumWords));
  return bytes;
}

std::vector<VectorSet> read_header(const InputFile& file) {
  std::istringstream words(file.read_up_to(text_bytes, 0));
  std::string word;
  int found = 0;
  require(words >> word >> found && word == first_word, "'{}' is not a file of vectors written by Quiver", file.path());
  require(found == version, "'{}' has version {} of the vector format, and this release reads version {}", file.path(),
          found, version);
  std::vector<VectorSet> sets;
  const auto read = [&](int& value, int most) {
    require(words >> value && value >= 1 && value <= most, "'{}': the header's line for set {} is damaged", file.path(),
            sets.size());
  };
  while (words >> word && word == "set") {
    VectorSet set{};
    for (int& extent : set.extents) read(extent, max_extent);
    read(set.numbers, most_numbers);
    read(set.count, most_vectors);
    sets.push_back(set);
  }
  require(word == "end" && !sets.empty(), "'{}': the header is damaged after {} sets", file.path(), sets.size());
  require(static_cast<double>(file.size()) == file_bytes(sets),
          "'{}' has {} bytes, but the vectors in its header take {:.0f}", file.path(), file.size(), file_bytes(sets));
  return sets;
}

} // namespace

std::string to_string(const VectorSet& set) {
  return fmt::format("{} vectors of {} numbers a site on {}", set.count, set.numbers, to_string(set.extents));
}

VectorWriter::VectorWriter(const std::string& path, const Communicator& comm, const std::vector<VectorSet>& sets)
    : comm_(comm), file_(path, comm), offset_(text_bytes) {
  std::string header = fmt::format("{} {}\n", first_word, version);
  for (const auto& [e, numbers, count] : sets)
    header += fmt::format("set {} {} {} {} {} {}\n", e[0], e[1], e[2], e[3], numbers, count);
  header += "end";
  header.resize(text_bytes, '\n');
  file_.reserve(static_cast<std::int64_t>(file_bytes(sets)));
  file_.write(header, 0);
}

void VectorWriter::append(const SiteNumbers& vector, const Subvolume& part) {
  const auto numbers = static_cast<int>(static_cast<std::int64_t>(vector.size()) / volume_of(part.local));
  const SiteArray array{offset_, numbers * number_bytes, part};
  Checksum checksum(ChecksumKind::scidac, array, std::endian::little);
  file_.write_sites(array, [&](std::span<std::byte> sites, std::int64_t first) {
    std::memcpy(sites.data(), &vector[first * numbers], sites.size());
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

SiteNumbers VectorReader::next(const VectorSet& set, const Subvolume& part) {
  const SiteArray array{offset_, set.numbers * number_bytes, part};
  SiteNumbers vector(volume_of(part.local) * set.numbers);
  Checksum checksum(ChecksumKind::scidac, array, std::endian::little);
  read_sites(path_, array, comm_, [&](std::span<std::byte> sites, std::int64_t first) {
    std::memcpy(static_cast<void*>(&vector[first * set.numbers]), sites.data(), sites.size());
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

} // namespace quiver
