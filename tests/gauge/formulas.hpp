// Formulas on fields that no kernel of the library uses yet.
#pragma once

#include "fields/gauge_field.hpp"

namespace quiver::test {

// By time slice, the sum of Re(tr U_0(x + mu + nu) conj(tr U_0(x + mu - nu))). It goes through a field of matrices and
// one of numbers, and reads the borders of both, with corners.
std::vector<double> diagonal_correlator(const GaugeField& links, int mu, int nu);

} // namespace quiver::test
