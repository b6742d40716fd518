// Times operators on fields that stay on the device, which the C API cannot do. For the test programs; not installed.
#pragma once

#include "fields/halo.hpp"

#include <quda.h>

#include <optional>

namespace quiver {

// The operators of dslashQuda, MatQuda and MatDagMatQuda.
enum class Benchmark { dslash, mat, mat_dag_mat };

// A call applies the operator to all sources. Counts are nominal, and for this rank alone.
struct Timing {
  double seconds_per_call, flops_per_call, bytes_per_call;
  double halo_bytes_per_call;                // sent by this rank
  std::optional<HaloTimeline> timeline = {}; // of a hop with halos
};

// Applies the operator that `param` describes `repeats` times to `sources` vectors, after a warm-up that tunes.
// `parity` is that of the hop's output. The links, and the clover term if there is one, must be resident. Collective.
Timing time_operator(Benchmark benchmark, QudaInvertParam& param, QudaParity parity, int sources, int repeats);

} // namespace quiver
