#pragma once

#include "interface/session.hpp"

#include <functional>

namespace quiver::api {

// Solves for `count` sources, and fills in the results of the struct.
using Invert =
    std::function<void(Session&, void* const* solutions, void* const* sources, int count, QudaInvertParam& param)>;

// Calls `invert` on as many of the num_src sources at a time as the device can hold, and joins the results. Collective.
void invert_in_parts(Session& session, void* const* solutions, void* const* sources, QudaInvertParam& param,
                     const Invert& invert);

} // namespace quiver::api
