#include "io/checksum.hpp"

#include "io/bytes.hpp"
#include "io/site_data.hpp"

#include <zlib.h>

#include <cmath>

namespace quiver {
namespace {

// Folds in the items with indices first, first + 1, ...
template <class Item> void add_rotated(ChecksumWords& sums, std::int64_t first, int count, Item item) {
  auto [sum29, sum31] = sums;
  int by29 = static_cast<int>(first % 29);
  int by31 = static_cast<int>(first % 31);
  for (int i = 0; i < count; i++) {
    const std::uint32_t value = item(i);
    sum29 ^= std::rotl(value, by29);
    sum31 ^= std::rotl(value, by31);
    if (++by29 == 29) by29 = 0;
    if (++by31 == 31) by31 = 0;
  }
  sums = {sum29, sum31};
}

} // namespace

void Checksum::add(std::span<const std::byte> sites, std::int64_t first) {
  const int words = array_.site_bytes / 4;
  for (std::int64_t local = first; !sites.empty(); local++, sites = sites.subspan(array_.site_bytes)) {
    const auto word = [data = sites.data(), order = order_](int i) {
      return load_number<std::uint32_t>(data + 4 * i, order);
    };
    const std::int64_t site = global_site(local, array_.part);
    if (kind_ == ChecksumKind::milc) {
      add_rotated(sums_, site * words, words, word);
    } else if (kind_ == ChecksumKind::scidac) {
      const auto crc = crc32(0, reinterpret_cast<const Bytef*>(sites.data()), array_.site_bytes);
      add_rotated(sums_, site, 1, [crc](int) { return static_cast<std::uint32_t>(crc); });
    } else {
      std::uint32_t sum = sums_[0];
      for (int i = 0; i < words; i++) sum += word(i);
      sums_[0] = sum;
    }
  }
}

ChecksumWords Checksum::total(const Communicator& comm) const {
  ChecksumWords sums = sums_;
  if (kind_ != ChecksumKind::nersc) {
    comm.exclusive_or(sums);
    return sums;
  }
  double sum = sums[0]; // exact on up to 2^21 ranks
  comm.sum({&sum, 1});
  return {static_cast<std::uint32_t>(std::fmod(sum, 0x1p32)), 0};
}

} // namespace quiver
