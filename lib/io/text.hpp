// Values in the text parts of a file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace quiver {

inline constexpr std::string_view blanks{" \t\r\n\v\f\0", 7};

std::string_view trimmed(std::string_view text);
std::string upper_case(std::string_view text);
// Short, and without control characters: fit for an error message.
std::string printable(std::string_view text);
// Fit for the content of an XML element.
std::string xml_escaped(std::string_view text);

// These throw, naming the file and the field, unless all of `text` is the number.
int parse_integer(std::string_view text, const std::string& path, std::string_view field);
std::uint32_t parse_hexadecimal(std::string_view text, const std::string& path, std::string_view field);
double parse_real(std::string_view text, const std::string& path, std::string_view field);

} // namespace quiver
