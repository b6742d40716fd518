// MILC version 5: a 96-byte header, then 32-bit links in natural order, all in the byte order of the milc_magic number.
#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/formats.hpp"

namespace quiver {
namespace {

constexpr std::int32_t milc_magic = 20103;
constexpr int extents_at = 4;
constexpr int stamp_at = 20;
constexpr int site_order_at = 84;
constexpr int checksum_at = 88;
constexpr int milc_header_bytes = 96;

} // namespace

std::optional<GaugeHeader> read_milc_header(const InputFile& file) {
  const std::string head = file.read_up_to(milc_header_bytes, 0);
  if (head.size() < sizeof milc_magic) return std::nullopt;
  GaugeHeader header;
  header.byte_order = head[0] == 0 ? std::endian::big : std::endian::little;
  const auto word = [&](int at) { return load_number<std::int32_t>(&head[at], header.byte_order); };
  if (word(0) != milc_magic) return std::nullopt;

  require(head.size() == milc_header_bytes, "'{}' is truncated: it has {} bytes, and a MILC header alone needs {}",
          file.path(), head.size(), milc_header_bytes);
  require(word(site_order_at) == 0,
          "'{}': the MILC site-order flag is {}, and only natural order (0) is read; have MILC save the file with "
          "save_serial or save_parallel",
          file.path(), word(site_order_at));
  header.path = file.path();
  header.format = GaugeFormat::milc_v5;
  header.bits = 32;
  for (int mu = 0; mu < 4; mu++) header.extents[mu] = word(extents_at + 4 * mu);
  header.checksum = {static_cast<std::uint32_t>(word(checksum_at)), static_cast<std::uint32_t>(word(checksum_at + 4))};
  header.data_offset = milc_header_bytes;
  check_data_size(header, file.size() - milc_header_bytes);
  return header;
}

void write_milc(OutputFile& file, const SiteData& links) {
  const ChecksumWords sums = links.write(file, milc_header_bytes, ChecksumKind::milc);
  std::string head(milc_header_bytes, '\0');
  store_number(head.data(), milc_magic, std::endian::big);
  for (int mu = 0; mu < 4; mu++) store_number(&head[extents_at + 4 * mu], links.part.global[mu], std::endian::big);
  writer_stamp.copy(&head[stamp_at], site_order_at - stamp_at);
  for (int i = 0; i < 2; i++) store_number(&head[checksum_at + 4 * i], sums[i], std::endian::big);
  file.write(head, 0);
}

} // namespace quiver
