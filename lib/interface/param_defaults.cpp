// The constructors of the parameter structs.
#include "interface/param_fields.hpp"

namespace quiver {
namespace {

template <class Member, class Value> void fill(Member& member, Value value) {
  if constexpr (std::is_array_v<Member>) {
    for (auto& element : member) fill(element, value);
  } else {
    member = value;
  }
}

template <class Param> Param with_defaults() {
  Param param{};
  for_each_field(param, [](const char*, auto& member, auto initial) { fill(member, initial); });
  return param;
}

} // namespace
} // namespace quiver

using quiver::with_defaults;

QudaGaugeParam newQudaGaugeParam() { return with_defaults<QudaGaugeParam>(); }
QudaInvertParam newQudaInvertParam() { return with_defaults<QudaInvertParam>(); }
QudaMultigridParam newQudaMultigridParam() { return with_defaults<QudaMultigridParam>(); }
QudaEigParam newQudaEigParam() { return with_defaults<QudaEigParam>(); }
QudaGaugeObservableParam newQudaGaugeObservableParam() { return with_defaults<QudaGaugeObservableParam>(); }
QudaGaugeSmearParam newQudaGaugeSmearParam() { return with_defaults<QudaGaugeSmearParam>(); }
QudaBLASParam newQudaBLASParam() { return with_defaults<QudaBLASParam>(); }
