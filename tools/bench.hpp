#pragma once

#include "core/format.hpp"
#include "core/geometry.hpp"

#include <string>
#include <vector>

namespace quiver::program {

// One call, or one iteration, for one source on one rank.
struct BenchLine {
  std::string kind; // "hop", "blas" or "solver"
  std::string name;
  Format format;
  int sources;
  double seconds;
  double bytes;       // that must pass through memory, if each neighbour comes from cache
  int iterations = 0; // of a solver
};

struct BenchResult {
  Extents extents;
  double sites; // on one rank, of both parities
  std::string machine;
  double bandwidth; // of a copy, in bytes a second
  std::vector<BenchLine> lines;
};

std::string bench_text(const BenchResult& result);
std::string bench_json(const BenchResult& result);

} // namespace quiver::program
