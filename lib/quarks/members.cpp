#include "quarks/members.hpp"

#include "core/error.hpp"

namespace quiver {
namespace {

// Hands over each number or name of a member, with the index that it has in a list, or -1.
struct EachValue {
  std::function<void(int index, std::complex<double>)> number;
  std::function<void(const std::string&)> name;

  void operator()(const double* value) const { number(-1, *value); }
  void operator()(const int* value) const { number(-1, *value); }
  void operator()(const bool* value) const { name(*value ? "yes" : "no"); }
  void operator()(const Choice& choice) const { name(choice.chosen); }
  void operator()(const std::vector<double>* values) const {
    for (int k = 0; const double value : *values) number(k++, value);
  }
  void operator()(const Coefficients* values) const {
    for (int k = 0; const std::complex<double> value : *values) number(values->size() > 1 ? k++ : -1, value);
  }
};

std::string spelt(const Member& member, int index, Spelling spelling) {
  return spelling(member.name) + (index < 0 ? "" : fmt::format("[{}]", index));
}

} // namespace

bool Limits::admits(double value) const {
  return std::isfinite(value) && (excludes_least ? value > least : value >= least) &&
         (excludes_most ? value < most : value <= most);
}

std::string Limits::demand(double value) const {
  if (!std::isfinite(value)) return "finite";
  if (!excludes_least && !excludes_most && most < HUGE_VAL) return fmt::format("from {:g} to {:g}", least, most);
  return (excludes_least ? fmt::format("above {:g}", least) : fmt::format("{:g} or more", least)) +
         (most < HUGE_VAL ? fmt::format(" and {} {:g}", excludes_most ? "below" : "at most", most) : "");
}

void check_limits(const Members& members, Spelling spelling) {
  for (const Member& member : members) {
    const auto check = [&](int index, std::complex<double> value) {
      const double part = std::isfinite(value.imag()) ? value.real() : value.imag();
      if (!member.limits.admits(part))
        fail("{} is {}; it must be {}", spelt(member, index, spelling), part, member.limits.demand(part));
    };
    if (member.need != Need::none) std::visit(EachValue{check, [](const std::string&) {}}, member.value);
  }
}

void require_agreement(const Communicator& comm, std::string_view what, const Members& members, Spelling spelling) {
  if (comm.size() == 1) return;
  std::string words;
  for (const Member& member : members) {
    const auto number = [&](int index, std::complex<double> value) {
      words += fmt::format("{}={}{} ", spelt(member, index, spelling), value.real(),
                           value.imag() != 0 ? fmt::format(",{}", value.imag()) : "");
    };
    const auto name = [&](const std::string& text) { words += fmt::format("{}={} ", spelling(member.name), text); };
    if (member.need != Need::none) std::visit(EachValue{number, name}, member.value);
  }
  comm.require_agreement(what, words);
}

} // namespace quiver
