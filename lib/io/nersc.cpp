// NERSC: lines of KEY = value between BEGIN_HEADER and END_HEADER, then two or three rows of each link in natural
// order.
#include "core/error.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace quiver {
namespace {

constexpr std::int64_t longest_header = 1 << 16;
constexpr std::string_view begin_mark = "BEGIN_HEADER";
constexpr std::string_view end_mark = "END_HEADER";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The header's lines, with keys and values in upper case.
class Fields {
public:
  Fields(std::string_view text, std::string path) : path_(std::move(path)) {
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
      const std::string_view line = text.substr(at, end - at);
      if (trimmed(line) == end_mark) {
        end_ = end;
        return;
      }
      if (const auto equals = line.find('='); equals != std::string_view::npos)
        values_.emplace(trimmed(line.substr(0, equals)), trimmed(line.substr(equals + 1)));
      at = end + 1;
    }
    fail("'{}' is truncated or damaged: its NERSC header has no {} line in the first {} bytes", path_, end_mark,
         text.size());
  }

  // Where the line END_HEADER stops, before its line end.
  [[nodiscard]] std::size_t end() const { return end_; }

  // A key with nothing after the = counts as absent.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const {
    std::optional<std::string> found;
    for (auto [entry, last] = values_.equal_range(key); entry != last; ++entry) {
      if (entry->second.empty()) continue;
      if (found)
        require(*found == entry->second, "'{}': the NERSC header gives {} twice, as '{}' and '{}'", path_, key,
                printable(*found), printable(entry->second));
      found = entry->second;
    }
    return found;
  }

  [[nodiscard]] std::string at(const std::string& key) const {
    const auto found = find(key);
    if (!found) fail("'{}': the NERSC header has no line '{} = value'", path_, key);
    return *found;
  }

private:
  std::string path_;
  std::multimap<std::string, std::string> values_;
  std::size_t end_ = 0;
};

void read_number_format(GaugeHeader& header, const Fields& fields) {
  const std::string type = fields.at("DATATYPE");
  require(type == "4D_SU3_GAUGE" || type == "4D_SU3_GAUGE_3X3",
          "'{}': DATATYPE is '{}'; the NERSC gauge types are 4D_SU3_GAUGE and 4D_SU3_GAUGE_3x3", header.path,
          printable(type));
  header.rows = type == "4D_SU3_GAUGE" ? 2 : 3;
  header.format = header.rows == 2 ? GaugeFormat::nersc_2row : GaugeFormat::nersc_3x3;

  // The oldest files have no such line, since there was only one choice.
  std::string number = fields.find("FLOATING_POINT").value_or("IEEE32BIG");
  std::erase_if(number, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  require(number == "IEEE32BIG" || number == "IEEE32LITTLE" || number == "IEEE64BIG" || number == "IEEE64LITTLE",
          "'{}': FLOATING_POINT is '{}'; it must be IEEE32BIG, IEEE32LITTLE, IEEE64BIG or IEEE64LITTLE", header.path,
          printable(number));
  header.bits = number.starts_with("IEEE32") ? 32 : 64;
  header.byte_order = number.ends_with("BIG") ? std::endian::big : std::endian::little;
}

// The value may be off by one unit in its last printed digit, since some writers cut where others round. But nobody
// rounds to less than two decimals, and such a margin would let any links pass. A value that short has only lost its
// trailing zeros, or is a 0 that stands for "not computed".
std::optional<StoredValue> read_observable(const GaugeHeader& header, const Fields& fields, const std::string& key) {
  std::optional<std::string> text = fields.find(key);
  if (!text) return std::nullopt;
  std::ranges::replace(*text, 'D', 'E'); // Fortran's exponent
  const double value = parse_real(*text, header.path, key);
  const std::size_t exponent_at = std::min(text->find('E'), text->size());
  const std::size_t point = text->find('.');
  const double decimals = point < exponent_at ? static_cast<double>(exponent_at - point - 1) : 0;
  const int exponent = exponent_at < text->size() ? parse_integer(text->substr(exponent_at + 1), header.path, key) : 0;
  const bool is_short = decimals - exponent < 2;
  if (is_short && value == 0) return std::nullopt;
  return StoredValue{value, (is_short ? 0 : std::pow(10.0, exponent - decimals)) + observable_rounding(header.bits)};
}

// The links follow the line end after END_HEADER. They may themselves begin with bytes that look like blanks, so only
// the file's size can tell whether an editor has added more of those.
std::int64_t find_data(const GaugeHeader& header, std::string_view text, std::size_t end, std::int64_t file_size) {
  const std::string_view rest = text.substr(end);
  const auto blank_bytes = static_cast<double>(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  double gap = site_bytes(header);
  for (const int extent : header.extents) gap *= extent; // not yet checked, so it may overflow an integer
  gap = static_cast<double>(file_size) - static_cast<double>(end) - gap;
  const std::size_t line_end = rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1);
  const bool padded = gap > static_cast<double>(line_end) && gap <= blank_bytes;
  return static_cast<std::int64_t>(end + (padded ? static_cast<std::size_t>(gap) : line_end));
}

std::string header_text(const SiteData& links, double plaquette, double link_trace, std::uint32_t checksum) {
  std::string text =
      fmt::format("{}\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE_3x3\nSTORAGE_FORMAT = 1.0\n", begin_mark);
  for (int mu = 0; mu < 4; mu++) text += fmt::format("DIMENSION_{} = {}\n", mu + 1, links.part.global[mu]);
  text += fmt::format("LINK_TRACE = {:.12f}\nPLAQUETTE = {:.12f}\n", link_trace, plaquette);
  for (int mu = 0; mu < 4; mu++) text += fmt::format("BOUNDARY_{} = PERIODIC\n", mu + 1);
  return text + fmt::format("CHECKSUM = {:08x}\nENSEMBLE_ID = none\nSEQUENCE_NUMBER = 0\nCREATOR = {}\n"
                            "FLOATING_POINT = IEEE{}BIG\n{}\n",
                            checksum, writer_stamp, links.bits, end_mark);
}

} // namespace

std::optional<GaugeHeader> read_nersc_header(const InputFile& file) {
  const std::string text = upper_case(file.read_up_to(longest_header, 0));
  const std::size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  if (!trimmed(std::string_view(text).substr(start)).starts_with(begin_mark)) return std::nullopt;

  const Fields fields(text, file.path());
  GaugeHeader header;
  header.path = file.path();
  read_number_format(header, fields);
  for (int mu = 0; mu < 4; mu++) {
    const std::string key = fmt::format("DIMENSION_{}", mu + 1);
    header.extents[mu] = parse_integer(fields.at(key), header.path, key);
  }
  if (const auto sum = fields.find("CHECKSUM")) header.checksum = {parse_hexadecimal(*sum, header.path, "CHECKSUM"), 0};
  header.plaquette = read_observable(header, fields, "PLAQUETTE");
  header.link_trace = read_observable(header, fields, "LINK_TRACE");
  header.data_offset = find_data(header, text, fields.end(), file.size());
  check_data_size(header, file.size() - header.data_offset);
  return header;
}

void write_nersc(OutputFile& file, const SiteData& links, double plaquette, double link_trace) {
  // The header's length does not depend on the checksum. Rank 0's is the one that counts.
  std::string draft = header_text(links, plaquette, link_trace, 0);
  links.comm.broadcast(draft);
  const ChecksumWords sums = links.write(file, std::ssize(draft), ChecksumKind::nersc);
  file.write(header_text(links, plaquette, link_trace, sums[0]), 0);
}

} // namespace quiver
