// Watches a plain solve, and stops it once a set-up is seen to pay. It goes by counts alone, so all ranks and all runs
// decide alike. Times are in the nanoseconds of solvers/iteration_time.hpp.
#pragma once

#include "fields/field.hpp"
#include "solvers/settings.hpp"

#include <climits>

namespace quiver {

struct SetUpCost {
  double time;
  double fold_time; // of the solves that follow: for one source of a batch, and one e-fold of its residual
};

class Trial {
public:
  // Takes what the plain solves would cost in all, and the e-folds of all their sources. It gives nothing while that is
  // too little to be worth finding out, or if there can be no set-up.
  using Offer = std::function<std::optional<SetUpCost>(double plain_time, double folds)>;

  // For a batch of vectors like these, in the sloppy format. `later` sources will follow it.
  Trial(const Field& like, int batch, double folds, int later, std::optional<Interval> spectrum, Offer offer);

  // Takes each iteration's largest residual. Collective.
  void watch(int iteration, double residual);
  // For Stop::ceiling.
  [[nodiscard]] const int* ceiling() const { return &ceiling_; }
  [[nodiscard]] bool has_stopped() const { return ceiling_ == 0; }
  // The iterations that it expected of the plain solve, when it last looked.
  [[nodiscard]] double expected() const { return expected_; }

private:
  int batch_;
  double iteration_time_;
  double folds_;
  int later_;
  double most_iterations_ = HUGE_VAL;
  Offer offer_;
  int ceiling_ = INT_MAX;
  double expected_ = 0;
  double first_ = 0; // residual
  double lowest_ = HUGE_VAL;
  int noted_at_ = 0;
  double noted_ = 0;
};

} // namespace quiver
