// The LIME container, and the SciDAC records that QIO puts in it. A record is a 144-byte big-endian header, a payload,
// and padding to a multiple of 8 bytes; flags group records into messages.
#pragma once

#include "comm/shared_file.hpp"
#include "io/site_data.hpp"

#include <optional>
#include <string>
#include <vector>

namespace quiver {

struct LimeRecord {
  std::string type;
  std::int64_t offset; // of the payload
  std::int64_t bytes;
};

bool starts_as_lime(const InputFile& file);
// Empty if this is not a LIME file. Throws if it is one and is damaged.
std::vector<LimeRecord> lime_records(const InputFile& file);

// The elements of an XML record. Files in use are not all well-formed, so this looks for tags and does not parse.
class XmlRecord {
public:
  XmlRecord(const InputFile& file, const LimeRecord& record);

  [[nodiscard]] std::optional<std::string> find(std::string_view tag) const;
  // These throw if there is no such element.
  [[nodiscard]] std::string text(std::string_view tag) const;
  [[nodiscard]] int integer(std::string_view tag) const;
  [[nodiscard]] std::uint32_t hexadecimal(std::string_view tag) const;

private:
  [[nodiscard]] std::string name_of(std::string_view tag) const;

  std::string path_;
  std::string type_;
  std::string xml_;
};

// Empty if the file does not give them. Throws if it is one part of a set, or does not have four dimensions.
std::optional<Extents> scidac_extents(const InputFile& file, const std::vector<LimeRecord>& records);
// Of each real, from a scidac-private-record-xml record.
int scidac_bits(const XmlRecord& record);

// A document: the XML declaration, then one element around `content`.
std::string xml_document(std::string_view root, std::string_view content);

// How QIO describes the data on one site.
struct ScidacType {
  std::string name;
  int colours;
  int spins; // 0 if there is no spin index
  int count; // objects on a site
};

// Appends SciDAC messages to a file. Collective, and every rank gives the same text.
class ScidacWriter {
public:
  // Writes the message that opens the file.
  ScidacWriter(OutputFile& file, const Extents& extents, const std::string& file_xml);

  // Writes one field with its checksum. With `ildg_format`, ILDG's records are added and the data is ILDG's.
  void write(const SiteData& data, const ScidacType& type, const std::string& record_xml,
             const std::optional<std::string>& ildg_format = std::nullopt);

private:
  enum class Place : std::uint16_t { first = 0x8000, middle = 0, last = 0x4000 };

  void flush();
  void append_header(std::string_view type, std::int64_t bytes, Place place);
  void append_text(std::string_view type, const std::string& text, Place place);

  OutputFile& file_;
  std::int64_t end_ = 0;
  std::string pending_; // on several ranks each write waits for the disk, so small records go together
};

} // namespace quiver
