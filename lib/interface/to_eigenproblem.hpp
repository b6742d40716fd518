// From an eig struct to a request for eigenpairs.
#pragma once

#include "quarks/solver_spec.hpp"

#include <quda.h>

namespace quiver::api {

// Throws if the caller's struct has another size than ours.
void require_eig_struct(const QudaEigParam& param);

// It reads the method, its sizes and its files, and not the operator. Throws, naming the members, if they make no
// sense.
EigenRequest eigen_request(const QudaEigParam& param);
// For an n_ev_deflate that is not 0. A caller who has supplied a space need not describe an eigenproblem.
DeflationSpec deflation_spec(const QudaEigParam& param, Format format, double restart, bool has_space);

// A flag that is neither true nor false throws.
bool is_on(QudaBoolean flag, const char* member);

// At least single precision.
Format eigen_format(QudaPrecision precision);

} // namespace quiver::api
