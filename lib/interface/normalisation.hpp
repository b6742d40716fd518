// The library works with the native M of lib/dirac. Mass normalisations are factors on the vectors as they cross the
// interface.
#pragma once

#include "interface/to_operator.hpp"

namespace quiver::api {

// What dslashQuda divides by, what MatQuda and MatDagMatQuda divide by, and what a solve multiplies its source by.
double hop_normalisation(const QudaInvertParam& param);
double operator_normalisation(const QudaInvertParam& param, Equation equation);
double source_normalisation(const QudaInvertParam& param, Equation equation);

} // namespace quiver::api
