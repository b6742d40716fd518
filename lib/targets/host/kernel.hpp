#pragma once

#include "targets/kernel.hpp"

#include <span>

namespace quiver::host {

void add_to_limbs(const SumTarget& target, std::span<const double> sums, int row);

} // namespace quiver::host
