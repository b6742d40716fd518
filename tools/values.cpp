#include "values.hpp"

#include "io/text.hpp"

#include <fmt/ranges.h>

#include <sstream>

#include <algorithm>

namespace quiver::program {

double real_number(const std::string& name, const std::string& text, const Limits& limits) {
  const double value = parsed<double>(text).value_or(NAN);
  require(std::isfinite(value), "{} is '{}'; it must be a finite number", name, text);
  require(limits.admits(value), "{} is '{}'; it must be {}", name, text, limits.demand(value));
  return value;
}

std::size_t index_among(const std::vector<std::string>& names, const std::string& name, const std::string& text) {
  const auto found = std::ranges::find(names, text);
  require(found != names.end(), "{} is '{}'; choose one of {}", name, text, fmt::join(names, ", "));
  return found - names.begin();
}

// "1.5", or "1.2+0.1i,1.2-0.1i".
static Coefficients coefficients(const std::string& name, const std::string& text, const Limits& limits) {
  Coefficients values;
  std::istringstream items(text + ",");
  for (std::string item; std::getline(items, item, ',');) {
    item = trimmed(item);
    std::size_t split = item.ends_with('i') || item.ends_with('j') ? item.size() : 0;
    while (split > 0 && ((item[split] != '+' && item[split] != '-') || std::tolower(item[split - 1]) == 'e')) split--;
    const std::string imaginary = split == 0 ? "0" : item.substr(split, item.size() - 1 - split);
    values.emplace_back(real_number(name, split == 0 ? item : item.substr(0, split), limits),
                        real_number(name, imaginary.substr(imaginary[0] == '+' ? 1 : 0), {}));
  }
  return values;
}

void set_member(const Member& member, const std::string& name, const std::string& text) {
  const Limits& limits = member.limits;
  if (const auto* choice = std::get_if<Choice>(&member.value))
    choice->choose(index_among(choice->offered, name, text));
  else if (const auto* whole = std::get_if<int*>(&member.value))
    **whole = whole_number(name, text, static_cast<int>(limits.least),
                           static_cast<int>(std::min<double>(limits.most, std::numeric_limits<int>::max())));
  else if (const auto* values = std::get_if<Coefficients*>(&member.value))
    **values = coefficients(name, text, limits);
  else if (const auto* list = std::get_if<std::vector<double>*>(&member.value))
    (*list)->push_back(real_number(name, text, limits));
  else
    *std::get<double*>(member.value) = real_number(name, text, limits);
}

} // namespace quiver::program
