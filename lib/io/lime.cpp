#include "io/lime.hpp"

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace quiver {
namespace {

constexpr std::string_view magic = "\x45\x67\x89\xab";
constexpr int version_at = 4;
constexpr int flags_at = 6;
constexpr int length_at = 8;
constexpr int type_at = 16;
constexpr int header_bytes = 144;

constexpr std::size_t most_records = 1 << 16;
constexpr std::int64_t longest_xml = 1 << 20;

constexpr std::int64_t padded(std::int64_t bytes) { return (bytes + 7) / 8 * 8; }

} // namespace

bool starts_as_lime(const InputFile& file) { return file.read_up_to(std::ssize(magic), 0) == magic; }

std::vector<LimeRecord> lime_records(const InputFile& file) {
  std::vector<LimeRecord> records;
  if (!starts_as_lime(file)) return records;
  for (std::int64_t at = 0; at < file.size(); at = records.back().offset + padded(records.back().bytes)) {
    const std::string head = file.read_up_to(header_bytes, at);
    require(magic.starts_with(std::string_view(head).substr(0, magic.size())),
            "'{}' is damaged: no LIME record starts at byte {}", file.path(), at);
    require(head.size() == header_bytes, "'{}' is truncated: it ends at byte {}, in the header of a LIME record",
            file.path(), file.size());
    require(records.size() < most_records, "'{}' has more than {} LIME records", file.path(), most_records);
    const std::string type = head.substr(type_at, head.find('\0', type_at) - type_at);
    const auto bytes = load_number<std::uint64_t>(&head[length_at], std::endian::big);
    const std::uint64_t left = file.size() - at - header_bytes;
    require(bytes <= left, "'{}' is truncated: its record '{}' at byte {} should hold {} bytes, and {} are left",
            file.path(), printable(type), at, bytes, left);
    records.push_back({type, at + header_bytes, static_cast<std::int64_t>(bytes)});
  }
  return records;
}

XmlRecord::XmlRecord(const InputFile& file, const LimeRecord& record) : path_(file.path()), type_(record.type) {
  require(record.bytes <= longest_xml, "'{}': the record '{}' has {} bytes, and the limit is {}", path_, type_,
          record.bytes, longest_xml);
  xml_ = file.read_up_to(record.bytes, record.offset);
}

std::optional<std::string> XmlRecord::find(std::string_view tag) const {
  const std::string opening = fmt::format("<{}>", tag);
  const std::size_t at = xml_.find(opening);
  if (at == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(xml_).substr(at + opening.size());
  return std::string(trimmed(rest.substr(0, rest.find('<'))));
}

std::string XmlRecord::name_of(std::string_view tag) const { return fmt::format("<{}> in the {} record", tag, type_); }

std::string XmlRecord::text(std::string_view tag) const {
  const auto found = find(tag);
  if (!found) fail("'{}' has no {}", path_, name_of(tag));
  return *found;
}

int XmlRecord::integer(std::string_view tag) const { return parse_integer(text(tag), path_, name_of(tag)); }

std::uint32_t XmlRecord::hexadecimal(std::string_view tag) const {
  return parse_hexadecimal(text(tag), path_, name_of(tag));
}

std::optional<Extents> scidac_extents(const InputFile& file, const std::vector<LimeRecord>& records) {
  const auto record = std::ranges::find(records, "scidac-private-file-xml", &LimeRecord::type);
  if (record == records.end()) return std::nullopt;
  const XmlRecord xml(file, *record);
  require(xml.find("volfmt").value_or("0") == "0",
          "'{}' is one part of a SciDAC multi-file set; join the parts into a single file first", file.path());
  std::istringstream words(xml.text("dims"));
  std::vector<int> dims;
  for (std::string word; words >> word;) dims.push_back(parse_integer(word, file.path(), "an extent in <dims>"));
  require(dims.size() == 4, "'{}' has {} dimensions; it must have 4", file.path(), dims.size());
  return Extents{dims[0], dims[1], dims[2], dims[3]};
}

int scidac_bits(const XmlRecord& record) { return upper_case(record.text("precision")) == "F" ? 32 : 64; }

std::string xml_document(std::string_view root, std::string_view content) {
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?><{}>{}</{}>)", root, content,
                     root.substr(0, root.find(' ')));
}

ScidacWriter::ScidacWriter(OutputFile& file, const Extents& extents, const std::string& file_xml) : file_(file) {
  const std::string layout = fmt::format(
      "<version>1.1</version><spacetime>4</spacetime><dims>{} </dims><volfmt>0</volfmt>", fmt::join(extents, " "));
  append_text("scidac-private-file-xml", xml_document("scidacFile", layout), Place::first);
  append_text("scidac-file-xml", file_xml, Place::last);
  flush();
}

void ScidacWriter::write(const SiteData& data, const ScidacType& type, const std::string& record_xml,
                         const std::optional<std::string>& ildg_format) {
  const std::string description =
      fmt::format("<version>1.1</version><date>{}</date><recordtype>0</recordtype><datatype>{}</datatype>"
                  "<precision>{}</precision><colors>{}</colors><spins>{}</spins><typesize>{}</typesize>"
                  "<datacount>{}</datacount>",
                  writer_stamp, type.name, data.bits == 32 ? 'F' : 'D', type.colours, type.spins,
                  data.array_at(0).site_bytes / type.count, type.count);
  append_text("scidac-private-record-xml", xml_document("scidacRecord", description), Place::first);
  append_text("scidac-record-xml", record_xml, Place::middle);
  if (ildg_format) {
    append_text("ildg-format", *ildg_format, Place::middle);
    append_text("ildg-data-lfn", "lfn://unregistered", Place::middle); // Grid refuses a file without a logical name
  }

  append_header(ildg_format ? "ildg-binary-data" : "scidac-binary-data", data.file_bytes(), Place::middle);
  flush();
  const ChecksumWords sums = data.write(file_, end_, ChecksumKind::scidac);
  end_ += data.file_bytes(); // an even number of sites needs no padding

  const std::string checksum =
      fmt::format("<version>1.0</version><suma>{:x}</suma><sumb>{:x}</sumb>", sums[0], sums[1]);
  append_text("scidac-checksum", xml_document("scidacChecksum", checksum), Place::last);
  flush();
}

void ScidacWriter::flush() {
  file_.write(pending_, end_);
  end_ += std::ssize(pending_);
  pending_.clear();
}

void ScidacWriter::append_header(std::string_view type, std::int64_t bytes, Place place) {
  std::string head(header_bytes, '\0');
  magic.copy(head.data(), magic.size());
  store_number(&head[version_at], std::uint16_t{1}, std::endian::big);
  store_number(&head[flags_at], static_cast<std::uint16_t>(place), std::endian::big);
  store_number(&head[length_at], bytes, std::endian::big);
  type.copy(&head[type_at], header_bytes - type_at);
  pending_ += head;
}

void ScidacWriter::append_text(std::string_view type, const std::string& text, Place place) {
  const std::int64_t bytes = std::ssize(text) + 1; // QIO counts the closing NUL
  append_header(type, bytes, place);
  pending_ += text + std::string(padded(bytes) - text.size(), '\0');
}

} // namespace quiver
