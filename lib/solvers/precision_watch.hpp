// Notices a solve that would be faster in a finer format, because a coarse one will cost it many more iterations.
#pragma once

#include "solvers/forecast.hpp"

namespace quiver {

class PrecisionWatch {
public:
  // Borrows the matrix and the settings. `like` is the batch in its outer format.
  PrecisionWatch(const LinearOperator& matrix, const Field& like, const SolverSettings& settings);

  // Call it as system k goes on, with the lowest |r|^2 so far and |b|^2. The answer does not depend on the rest of the
  // batch. Collective.
  [[nodiscard]] std::optional<Format> faster_format(int k, Format present, int iterations, double rr, double bb);

private:
  // The residual is noted each time that the iterations have doubled.
  struct Note {
    int iterations = 0;
    double rr = 0;
  };

  const SolverSettings& settings_;
  Format outer_;
  std::optional<Interval> spectrum_;
  std::optional<Forecast> forecast_; // none if the method has nothing to gain
  std::vector<Note> notes_;
};

} // namespace quiver
