// Results as text and as JSON, without a final newline.
#pragma once

#include "commands.hpp"
#include "solvers/settings.hpp"

namespace quiver {
struct Eigenpairs;
struct GaugeHeader;
} // namespace quiver

namespace quiver::program {

class Job;
struct Observables;

// A user's text with its control characters replaced by question marks.
std::string one_line(std::string text);

std::string written_text(const Job& job, const GaugeOutput& output, const Observables& means);
std::string info_text(const GaugeHeader& header, const Observables& means);
std::string info_json(const GaugeHeader& header, const Observables& means);

struct PionResult {
  PionRequest request;
  Extents extents;
  std::string machine;
  std::vector<double> correlator;
  SolveReport report;
  double seconds;
  std::string multigrid_settings = {}; // JSON; empty for other solvers
  double setup_seconds;                // the part of `seconds` that went to a hierarchy or a deflation space
  std::string choice = {};
  std::vector<std::vector<double>> histories = {}; // of each batch's largest residual
};

std::string pion_text(const PionResult& result);
std::string pion_json(const PionResult& result);
// What went wrong with a result that has not converged, and what to try.
std::string pion_failure(const PionResult& result);

struct SpectrumResult {
  SpectrumRequest request;
  Extents extents;
  std::string machine;
  std::string matrix; // "M^dagger M"
  const Eigenpairs& pairs;
  double seconds;
};

std::string spectrum_text(const SpectrumResult& result);
std::string spectrum_json(const SpectrumResult& result);
std::string spectrum_failure(const SpectrumResult& result);

} // namespace quiver::program
