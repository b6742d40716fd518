// Names of the C API's enumerators, for messages: name_of(QUDA_GCR_INVERTER) is "QUDA_GCR_INVERTER".
#pragma once

#include "interface/param_unset.hpp"

#include <enum_quda.h>

#include <span>
#include <string>
#include <string_view>

namespace quiver {

struct Enumerator {
  int value;
  std::string_view name;
};

// Has `type`, the enum's name, and `all`, its enumerators.
template <class Enum> struct Enumerators;

// CMake writes one specialisation for each enum in the public headers.
#include "enumerators.inc"

std::string enumerator_name(int value, std::string_view type, std::span<const Enumerator> all);

// Of several names for a value, the first. A value without a name gives "77 (not a QudaInverterType)".
template <class Enum>
requires requires { Enumerators<Enum>::type; }
std::string name_of(Enum value) {
  return enumerator_name(static_cast<int>(value), Enumerators<Enum>::type, Enumerators<Enum>::all);
}

} // namespace quiver
