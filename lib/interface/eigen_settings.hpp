// From an eig struct to a request for eigenpairs.
#pragma once

#include "comm/communicator.hpp"
#include "eigen/request.hpp"

#include <quda.h>

namespace quiver::api {

// Throws if the caller's struct has another size than ours.
void require_eig_struct(const QudaEigParam& param);

// It reads the method, its sizes and its files, and not the operator. Throws, naming the members, if they make no
// sense or the ranks differ. Collective.
EigenRequest eigen_request(const Communicator& comm, const QudaEigParam& param);

// A flag that is neither true nor false throws.
bool is_on(QudaBoolean flag, const char* member);

// That of cuda_prec_eigensolver, and at least single precision.
Format eigen_format(const QudaInvertParam& param);

} // namespace quiver::api
