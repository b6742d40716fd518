#include "io/text.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace quiver {
namespace {

template <class T, class... Base> bool parse(T& value, std::string_view text, Base... base) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

void require_number(bool parsed, std::string_view text, const std::string& path, std::string_view field,
                    std::string_view kind) {
  require(parsed, "'{}': {} is '{}', which is not {}", path, field, printable(text), kind);
}

} // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  return result;
}

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result;
  for (const char c : text.substr(0, longest))
    result += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  return text.size() > longest ? result + "..." : result;
}

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    switch (c) {
    case '&': result += "&amp;"; break;
    case '<': result += "&lt;"; break;
    case '>': result += "&gt;"; break;
    case '\t':
    case '\n': result += c; break;
    default: result += static_cast<unsigned char>(c) < ' ' ? ' ' : c; // XML has no way to write the other controls
    }
  }
  return result;
}

int parse_integer(std::string_view text, const std::string& path, std::string_view field) {
  int value = 0;
  require_number(parse(value, text, 10), text, path, field, "a whole number below 2^31");
  return value;
}

std::uint32_t parse_hexadecimal(std::string_view text, const std::string& path, std::string_view field) {
  const bool prefixed = text.starts_with("0x") || text.starts_with("0X");
  std::uint32_t value = 0;
  require_number(parse(value, text.substr(prefixed ? 2 : 0), 16), text, path, field, "a 32-bit hexadecimal number");
  return value;
}

double parse_real(std::string_view text, const std::string& path, std::string_view field) {
  double value = 0;
  require_number(parse(value, text) && std::isfinite(value), text, path, field, "a number such as 0.5938");
  return value;
}

} // namespace quiver
