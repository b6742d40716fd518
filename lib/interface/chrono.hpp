// The solution histories of the chronological guess. They last until flushChronoQuda or endQuda.
#pragma once

#include "interface/session.hpp"
#include "solvers/dirac_solve.hpp"

namespace quiver::api {

// The problem, with what the chrono members of the struct ask for.
Problem with_history(Problem problem, Session& session, const QudaInvertParam& param);

} // namespace quiver::api
