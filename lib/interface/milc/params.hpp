// From the arguments of MILC's calls to the structs of quda.h, which do the work.
#pragma once

#include "interface/guard.hpp"
#include "interface/translate.hpp"

#include <quda_milc_interface.h>

namespace quiver::api::milc {

// The extents on each rank, from qudaSetLayout.
struct Layout {
  std::optional<Extents> local;
};

// As in_session, for calls that need qudaInit.
void with_layout(const char* function, const std::function<void(Session&)>& work);
Lattice lattice_of(Session& session);

// Of MILC's codes 1 and 2. `what` names the argument.
QudaPrecision precision_of(int code, std::string_view what);

// For uncompressed links in MILC's order, with no boundary sign to declare.
QudaGaugeParam gauge_param(Session& session, int host_precision);
// What operators and solves share: the layout of vectors, and the precisions.
QudaInvertParam invert_param(int host_precision, int precision);

// Sets the iteration limit, the tests, and the sloppy precision, which is cuda_prec unless args mixes them.
void set_solver(QudaInvertParam& param, const QudaInvertArgs_t& args, double tol, double tol_hq);
// The same for a multi-shift solve. `tols_hq` may be null.
void set_shifts(QudaInvertParam& param, const QudaInvertArgs_t& args, int count, const double* offsets,
                const double* tols, const double* tols_hq);

} // namespace quiver::api::milc
