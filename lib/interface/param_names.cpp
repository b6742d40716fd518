#include "interface/param_names.hpp"

#include <fmt/format.h>

namespace quiver {

std::string enumerator_name(int value, std::string_view type, std::span<const Enumerator> all) {
  for (const Enumerator& enumerator : all)
    if (enumerator.value == value) return std::string(enumerator.name);
  return fmt::format("{} (not a {})", value, type);
}

} // namespace quiver
