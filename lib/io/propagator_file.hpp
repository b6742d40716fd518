// A point-source propagator as a SciDAC file of type USQCD_DiracFermion_ScalarSource_TwelveSink: the source as a
// complex field, then a Dirac fermion for each source spin and colour, all in 64 bits.
#pragma once

#include "comm/communicator.hpp"

#include <memory>
#include <span>
#include <string>

namespace quiver {

// Every member but the destructor is collective. Destroying a writer before commit() leaves `path` as it was.
class PropagatorWriter {
public:
  static constexpr int solutions = 12;
  static constexpr int reals_per_site = 24;

  // Fails at once if the file cannot be written or does not fit on the disk, so make it before solving. Rank 0's
  // `description` is stored as text.
  PropagatorWriter(const std::string& path, const Extents& extents, const Communicator& comm, const Coords& source,
                   std::string description);
  ~PropagatorWriter();

  // Adds the next solution: number i has source spin i / 3 and source colour i % 3. `solution` is this rank's part, in
  // the DeGrand-Rossi basis: sites with x fastest, then spin, then colour, real part first.
  void append(std::span<const double> solution);
  // Gives the file its name. Throws unless it has all the solutions.
  void commit();

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace quiver
