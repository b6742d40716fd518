// Which links a gauge file may hold. Private to this layer.
#pragma once

#include "comm/communicator.hpp"

#include <span>
#include <string>

namespace quiver {

// Sets row 2 of a link to the complex conjugate of row 0 x row 1.
void complete_third_row(double* link);

// Throws on every rank, naming the first bad link, unless each is in SU(3) up to rounding at `bits` bits, or belongs
// to an open boundary: a slice x_mu = c, at most one for each mu, on which every U_mu is zero. Collective.
void check_links(std::span<const double> links, int bits, const Subvolume& part, const Communicator& comm,
                 const std::string& context);

} // namespace quiver
