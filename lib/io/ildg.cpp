// ILDG and SciDAC gauge files: LIME records, one of which holds big-endian links in natural order.
#include "core/error.hpp"
#include "io/formats.hpp"
#include "io/lime.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <utility>

namespace quiver {
namespace {

// A binary record, with the records that describe it.
struct Field {
  LimeRecord data;
  std::optional<XmlRecord> ildg_format;
  std::optional<XmlRecord> scidac_record;
  std::optional<XmlRecord> checksum;
};

std::vector<Field> fields_of(const InputFile& file, const std::vector<LimeRecord>& records) {
  std::vector<Field> fields;
  Field next{};
  for (const LimeRecord& record : records) {
    if (record.type == "ildg-format") next.ildg_format.emplace(file, record);
    if (record.type == "scidac-private-record-xml") next.scidac_record.emplace(file, record);
    if (record.type == "scidac-checksum") (fields.empty() ? next : fields.back()).checksum.emplace(file, record);
    if (record.type != "ildg-binary-data" && record.type != "scidac-binary-data") continue;
    next.data = record;
    fields.push_back(std::exchange(next, {}));
  }
  if (!fields.empty() && !fields.back().ildg_format) fields.back().ildg_format = next.ildg_format; // it came last
  return fields;
}

// What a field is, if it is not SU(3) links.
std::optional<std::string> other_content(const Field& field) {
  if (field.ildg_format) {
    auto kind = field.ildg_format->find("field");
    return kind && upper_case(*kind) != "SU3GAUGE" ? kind : std::nullopt;
  }
  if (!field.scidac_record) return std::nullopt;
  const XmlRecord& record = *field.scidac_record;
  // The name of the type depends on the writer, and its size does not.
  const std::int64_t bytes = std::int64_t{record.integer("typesize")} * record.integer("datacount");
  if (bytes == link_reals_per_site * scidac_bits(record) / 8) return std::nullopt;
  return fmt::format("{} with {} bytes a site", record.find("datatype").value_or("data"), bytes);
}

Field gauge_field(const InputFile& file, const std::vector<LimeRecord>& records) {
  std::vector<Field> fields = fields_of(file, records);
  require(!fields.empty(),
          "'{}' is truncated or holds no links: it has no ildg-binary-data or scidac-binary-data record", file.path());
  const std::string last_content = other_content(fields.back()).value_or("");
  std::erase_if(fields, [](const Field& field) { return other_content(field).has_value(); });
  require(!fields.empty(), "'{}' holds {}, not SU(3) links", file.path(), printable(last_content));
  require(fields.size() == 1, "'{}' holds {} gauge fields; put each in a file of its own", file.path(), fields.size());
  return fields.front();
}

void read_ildg_format(GaugeHeader& header, const XmlRecord& xml) {
  for (int mu = 0; mu < 4; mu++) header.extents[mu] = xml.integer(fmt::format("l{}", axis_name(mu)));
  header.bits = xml.integer("precision");
  require(header.bits == 32 || header.bits == 64, "'{}': the ILDG precision is {}; it must be 32 or 64", header.path,
          header.bits);
  if (xml.find("rows")) header.rows = xml.integer("rows");
  require(header.rows == 2 || header.rows == 3, "'{}': ILDG links have 2 or 3 rows, not {}", header.path, header.rows);
}

} // namespace

std::optional<GaugeHeader> read_ildg_header(const InputFile& file, const std::optional<Extents>& extents) {
  const std::vector<LimeRecord> records = lime_records(file);
  if (records.empty()) return std::nullopt;
  const std::optional<Extents> scidac = scidac_extents(file, records);
  const Field field = gauge_field(file, records);

  GaugeHeader header;
  header.path = file.path();
  header.format = field.ildg_format || field.data.type == "ildg-binary-data" ? GaugeFormat::ildg : GaugeFormat::scidac;
  header.data_offset = field.data.offset;
  if (field.checksum) header.checksum = {field.checksum->hexadecimal("suma"), field.checksum->hexadecimal("sumb")};
  if (field.ildg_format) {
    read_ildg_format(header, *field.ildg_format);
    require(!scidac || *scidac == header.extents, "'{}' gives its extents as {} for ILDG, and as {} for SciDAC",
            header.path, to_string(header.extents), to_string(scidac.value_or(Extents{})));
  } else {
    if (!scidac && !extents)
      fail("'{}' holds {} bytes of links and does not give its extents; give them with --dim X Y Z T", header.path,
           field.data.bytes);
    header.extents = scidac ? *scidac : *extents;
    if (field.scidac_record)
      header.bits = scidac_bits(*field.scidac_record);
    else if (!scidac && field.data.bytes / (site_bytes(header) / 2) == volume_of(header.extents))
      header.bits = 32;
  }
  check_data_size(header, field.data.bytes);
  return header;
}

void write_ildg(OutputFile& file, const SiteData& links) {
  const auto [x, y, z, t] = links.part.global;
  const std::string format =
      xml_document(R"(ildgFormat xmlns="http://www.lqcd.org/ildg")",
                   fmt::format("<version>1.0</version><field>su3gauge</field><precision>{}</precision>"
                               "<lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt>",
                               links.bits, x, y, z, t));
  ScidacWriter writer(file, links.part.global, xml_document("title", "Quiver gauge configuration"));
  const ScidacType type{fmt::format("USQCD_{}3_ColorMatrix", links.bits == 32 ? 'F' : 'D'), 3, 0, 4};
  writer.write(links, type, xml_document("info", "SU(3) links in natural order"), format);
}

} // namespace quiver
