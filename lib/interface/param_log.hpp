#pragma once

#include "core/log.hpp"

namespace quiver {

// The C API's log. It exists before initQuda and after endQuda, since clients print and set the verbosity then too.
Log& api_log();

} // namespace quiver
