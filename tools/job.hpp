// What every command starts with: ranks, a device and a lattice, and the links that go with them.
#pragma once

#include "commands.hpp"
#include "fields/gauge_field.hpp"
#include "gauge/observables.hpp"
#include "io/gauge_file.hpp"
#include "runtime/context.hpp"

namespace quiver::program {

// Making one is collective. The library's own lines go to standard error.
class Job {
public:
  // `reach` is the length of the longest hop; an automatic grid leaves room for it.
  Job(const JobRequest& request, const Extents& extents, int reach = 1);

  [[nodiscard]] const Communicator& comm() const { return context.comm; }
  [[nodiscard]] bool prints() const { return comm().rank() == 0; }
  // A line on standard output, from one rank. Throws if it cannot be written. Collective.
  void print(std::string_view line) const;
  // "NVIDIA H100, 4 ranks as 1x1x2x2"
  [[nodiscard]] std::string machine() const;

  // What is left of this rank's share of the device, in bytes a site, after work that takes so much for each. It
  // follows from total memory, and is the same on all ranks. Throws if the work does not fit. Collective.
  double require_memory(double device_bytes, double host_bytes) const;

  Context context;
  Lattice lattice;
};

// In a GaugeField, and in an array on the host.
inline constexpr double link_bytes_per_site = 4 * sizeof(Link);

struct Observables {
  Plaquette plaquette;
  double link_trace;
};

// These are collective.

// All sources of a propagator at once if the device's total memory and QUDA_MAX_MULTI_RHS allow it, or else equal
// batches. Throws if not even one fits beside so many other bytes a site.
int batch_size(const Job& job, const OperatorSpec& quarks, const SolverSpec& spec, double other_bytes = 0);

Observables measure(const GaugeField& links);

struct Configuration {
  std::vector<double> on_host;
  GaugeField on_device;
  Observables observables;
};

// A file's links as they are, after every check that its format allows.
Configuration load_links(const Job& job, const GaugeHeader& header);

// Those of the ensemble's sweeps that have these numbers, with progress on a terminal.
void run_sweeps(const Job& job, GaugeField& links, const Ensemble& ensemble, int first, int end);
// All of them, from unit links.
GaugeField generate_links(const Job& job, const Ensemble& ensemble);

// Of a number, and of all links, in such a file. They throw if the format does not have those bits.
int bits_of(const GaugeOutput& output);
double bytes_of(const Job& job, const GaugeOutput& output);
Observables write_gauge(const GaugeOutput& output, const GaugeField& links);

} // namespace quiver::program
