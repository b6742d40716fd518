// What surrounds every entry point of the C API. An error gets the function's name in front, and ends the job on all
// ranks unless a handler is installed. No entry point calls another.
#pragma once

#include "interface/session.hpp"

#include <functional>
#include <string>

namespace quiver::api {

// Takes the message instead of the end of the job. The call that failed then returns, having changed nothing.
using ErrorHandler = std::function<void(const std::string& message)>;
// An empty handler restores the default.
void set_error_handler(ErrorHandler handler);

// For calls that a rank makes by itself, at any time.
void guarded(const char* function, const std::function<void()>& work);
// For calls that all ranks make. They all get an error that any of them meets, or the job ends: see Communicator::call.
void collective(const char* function, const std::function<void()>& work);
// For those of them that need the call that starts the library. What was tuned is saved afterwards.
void in_session(const char* function, const std::function<void(Session&)>& work, const char* start = "initQuda");

// The work gets a copy of the caller's struct in which unset precisions follow their fallbacks. Its outputs are
// written back if all goes well. An invert struct also sets the verbosity of the call.
void in_session(const char* function, QudaGaugeParam* param,
                const std::function<void(Session&, QudaGaugeParam&)>& work);
void in_session(const char* function, QudaInvertParam* param,
                const std::function<void(Session&, QudaInvertParam&)>& work);
// The same within a call, for an invert struct that another struct points to.
void with_param(Session& session, QudaInvertParam* param, const std::function<void(QudaInvertParam&)>& work);

} // namespace quiver::api
