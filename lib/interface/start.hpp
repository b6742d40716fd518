// Starting and ending the library, and the ranks that it runs on.
#pragma once

#include "comm/communicator.hpp"
#include "core/log.hpp"

#include <optional>

namespace quiver::api {

// Empty until a grid is declared or the library starts, and again after endQuda.
std::optional<Communicator> declared_ranks();

// Declares the grid that `checked_grid` returns, unless one is declared already. If that throws on one rank, it throws
// on all. A caller who gives no map has the communicator and the map of QMP, if the program uses it, and else
// `usual_map`. Collective.
void declare_grid(const std::function<Extents()>& checked_grid, const RankMap& map, const RankMap& usual_map = {});

// What the entry points of quda.h and of the MILC interface share.
void set_log(Verbosity verbosity, const char* prefix, FILE* stream);
void set_communicator(const void* mpi_communicator);
void start_session(const char* function, int device);
void end_session();

} // namespace quiver::api
