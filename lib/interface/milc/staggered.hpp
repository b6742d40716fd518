// What MILC's staggered calls share.
#pragma once

#include "interface/milc/link_cache.hpp"

namespace quiver::api::milc {

// For the massless even-odd operator of a parity.
QudaInvertParam staggered_param(const LinkArrays& links, int precision, QudaParity parity);

// Where the sites of one parity start in each full vector.
std::vector<void*> halves_of(Session& session, void* const* vectors, int count, const char* what,
                             const QudaInvertParam& param, Parity parity);

// Calls `solve` with `param` set to deflate with the space of its parity. If there is none, it comes from that of the
// other parity, or else the solve finds it. The links must be in their slots. Collective.
void with_deflation(Session& session, QudaInvertParam& param, const QudaEigensolverArgs_t& args,
                    const std::function<void()>& solve);

} // namespace quiver::api::milc
