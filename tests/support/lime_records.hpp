// Takes a LIME file apart, by plain code that shares nothing with lib/io.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace quiver::test {

inline std::uint64_t big_endian_at(const std::string& bytes, std::size_t at, std::size_t count = 8) {
  std::uint64_t value = 0;
  for (std::size_t i = at; i < at + count; i++) value = value << 8 | static_cast<unsigned char>(bytes.at(i));
  return value;
}

struct Record {
  std::string type;
  std::uint64_t flags; // whether it begins or ends a message
  std::string payload;

  // The text of an XML element; empty if there is none.
  [[nodiscard]] std::string element(const std::string& tag) const {
    const std::size_t at = payload.find("<" + tag + ">");
    if (at == std::string::npos) return "";
    const std::size_t start = at + tag.size() + 2;
    return payload.substr(start, payload.find('<', start) - start);
  }

  // The payload as 64-bit complex numbers.
  [[nodiscard]] std::vector<std::complex<double>> numbers() const {
    const auto real = [&](std::size_t at) { return std::bit_cast<double>(big_endian_at(payload, at)); };
    std::vector<std::complex<double>> all;
    for (std::size_t at = 0; at < payload.size(); at += 16) all.emplace_back(real(at), real(at + 8));
    return all;
  }
};

// All, or those of one type.
inline std::vector<Record> records_of(const std::string& file, const std::string& type = "") {
  constexpr std::size_t header = 144;
  std::vector<Record> records;
  for (std::size_t at = 0; at < file.size(); at += header + (big_endian_at(file, at + 8) + 7) / 8 * 8)
    if (type.empty() || &file.at(at + 16) == type)
      records.push_back(
          {&file.at(at + 16), big_endian_at(file, at + 6, 2), file.substr(at + header, big_endian_at(file, at + 8))});
  return records;
}

} // namespace quiver::test
