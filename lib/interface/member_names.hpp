// The members of the library's specifications, as the structs of quda.h call them.
#pragma once

#include "quarks/members.hpp"

namespace quiver::api {

std::string c_name(std::string_view member);

// Throws if a member that is read has come from one that was not set.
void require_set(const Members& members);

} // namespace quiver::api
