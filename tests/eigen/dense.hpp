#pragma once

#include "reference/fields.hpp"

#include <functional>

namespace quiver::test {

using HostMatrix = std::function<reference::Spinor(const reference::Spinor&)>;

// All eigenvalues of an operator on vectors like this one, from its whole matrix.
std::vector<std::complex<double>> dense_spectrum(const HostMatrix& matrix, const reference::Spinor& like,
                                                 bool hermitian);

} // namespace quiver::test
