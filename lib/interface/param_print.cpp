// The print functions of the parameter structs: one "name = value" line for each member.
#include "interface/param_fields.hpp"
#include "interface/param_log.hpp"
#include "interface/param_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace quiver {
namespace {

template <class T> std::string printed(const T& value) {
  if constexpr (std::is_pointer_v<T>)
    return value == nullptr ? "null" : fmt::format("{}", fmt::ptr(value));
  else if constexpr (std::is_enum_v<T>)
    return name_of(value);
  else
    return is_set(value) ? fmt::format("{}", value) : "unset";
}

std::string printed(const QuiverComplex& z) { return fmt::format("({}, {})", __real__ z, __imag__ z); }

// A file name may fill its array, with no terminator.
template <std::size_t n> std::string printed(const char (&text)[n]) {
  return fmt::format("\"{}\"", std::string_view(text, std::find(text, text + n, '\0')));
}

// Most of a long array is one repeated value, so a final run is shortened: {0.1, 0.2, 0 (30 times)}.
template <class T, std::size_t n> std::string printed(const T (&array)[n]) {
  std::vector<std::string> items;
  for (const T& element : array) items.push_back(printed(element));
  std::size_t run = 1;
  while (run < n && items[n - 1 - run] == items.back()) run++;
  if (run > 4) {
    items.resize(n - run + 1);
    items.back() += fmt::format(" ({} times)", run);
  }
  return fmt::format("{{{}}}", fmt::join(items, ", "));
}

void print_member(std::string_view name, const std::string& value) {
  api_log().print(Verbosity::silent, fmt::format("  {} = {}", name, value));
}

template <class Param> void print(std::string_view type, Param* param) {
  api_log().print(Verbosity::silent, fmt::format("{}:{}", type, param == nullptr ? " null" : ""));
  if (param == nullptr) return;
  for_each_field(*param, [](const char* name, const auto& member, auto) { print_member(name, printed(member)); });
}

} // namespace
} // namespace quiver

using quiver::print;

void printQudaGaugeParam(QudaGaugeParam* param) { print("QudaGaugeParam", param); }
void printQudaInvertParam(QudaInvertParam* param) { print("QudaInvertParam", param); }
void printQudaEigParam(QudaEigParam* param) { print("QudaEigParam", param); }
void printQudaGaugeObservableParam(QudaGaugeObservableParam* param) { print("QudaGaugeObservableParam", param); }
void printQudaBLASParam(QudaBLASParam* param) { print("QudaBLASParam", param); }

void printQudaMultigridParam(QudaMultigridParam* param) {
  print("QudaMultigridParam", param);
  if (param != nullptr) print("QudaInvertParam", param->invert_param);
}
