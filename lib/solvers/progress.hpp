// The stopping rule and the reliable updates that all methods share (Sleijpen and van der Vorst, Computing 56, 1996).
//
// A method iterates in the sloppy format on residual(), and adds its steps to correction(). Now and then Progress moves
// the correction into x and replaces the residual by the true one, computed in the format of x. Only a true residual
// ends a solve.
#pragma once

#include "dirac/linear_operator.hpp"
#include "solvers/precision_watch.hpp"
#include <climits>

namespace quiver {

class Progress {
public:
  // Adds to correction() whatever steps the method has put off, for these right-hand sides.
  using Settle = std::function<void(const Mask&)>;

  // Computes the first residual. settings.stop.source_norm2 is set, and b is not zero in `systems`.
  Progress(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings, Guess guess,
           const Mask& systems);

  [[nodiscard]] const LinearOperator& matrix() const { return matrix_; }
  [[nodiscard]] const SolverSettings& settings() const { return settings_; }
  [[nodiscard]] Field& residual() { return residual_; }
  // In the format of x. It is valid for the systems that were just refreshed.
  [[nodiscard]] const Field& true_residual() const { return true_residual_; }
  // In the sloppy format or a more precise one: the operand marked * in blas.hpp.
  [[nodiscard]] Field& correction() { return correction_; }

  // Call it before each pass of the loop, with |residual()|^2 and the iterations that the last pass made. It returns
  // the systems that go on, and corrects rr for those that it refreshed. The first call only fills rr.
  Mask next(Scalars& rr, const Settle& settle = {}, int iterations = 1);
  // Counts iterations of these systems, for a method that then tells next() of none.
  void count(const Scalars& rr, const Mask& systems, int iterations = 1);
  // The live systems whose residual the last call replaced.
  [[nodiscard]] const Mask& refreshed() const { return refreshed_; }
  // Those among them whose old directions are worthless, so that the method must start afresh; at first, all.
  [[nodiscard]] const Mask& restarted() const { return restarted_; }
  // Whether a residual of this size would be refreshed, for methods that look ahead within a pass.
  [[nodiscard]] bool is_due(int k, double rr) const;
  // A method that puts off calling next() must stop where |r|^2 falls to `aim`, or to `overdue` times its peak.
  struct Limits {
    double aim;
    double overdue;
  };
  [[nodiscard]] Limits limits(int k) const;
  [[nodiscard]] int iterations_left(int k) const {
    const Stop& stop = settings_.stop;
    return std::min(stop.max_iterations, stop.ceiling != nullptr ? *stop.ceiling : INT_MAX) -
           systems_[k].ending.iterations;
  }
  // As many of the wanted iterations as all these systems have left.
  [[nodiscard]] int steps_allowed(int wanted, const Mask& live) const {
    for (const int k : live) wanted = std::min(wanted, iterations_left(k));
    return wanted;
  }
  // From now on, all live systems are refreshed whenever one is.
  void refresh_together() { together_ = true; }
  // The next call refreshes all live systems.
  void request_refresh() { requested_ = true; }

  // Reports that system k cannot take its step. The next call refreshes it, and restarts it unless this keeps
  // happening.
  void interrupt(int k, Reason why);
  // Interrupts the systems where a value that must be positive is not, and returns the others.
  Mask require_positive(const Scalars& value, const Mask& live);

  // Once a method has returned: takes up, in a finer format, the systems for which this one was too coarse or too slow.
  // False if there are none.
  bool raise_precision();
  [[nodiscard]] SolveReport report();

private:
  struct System {
    Ending ending;
    bool live = false;
    double target = 0;  // for the true |r|^2; infinite if there is no such test
    double aim = 0;     // the iterated |r|^2 at which to look again
    double true_rr = 0; // at the last refresh
    double peak = 0;    // of the iterated |r|^2 since then
    double best = 0;    // of the true |r|^2
    double best_heavy_quark = 0;
    double lowest = 0; // of the iterated |r|^2, and when
    int lowest_at = 0;
    int refreshed_at = 0;
    int measured_at = 0; // the heavy-quark residual
    int fruitless = 0;
    bool claims_convergence = false;
    std::optional<Reason> interrupted = {};
    std::optional<Format> faster = {}; // it waits to go on in this format
  };

  [[nodiscard]] Mask where(const std::function<bool(const System&)>& holds) const;
  [[nodiscard]] bool meets_tests(int k) const;
  [[nodiscard]] bool is_lost(const System& system, double rr) const;
  void begin(const Mask& systems);
  void measure(const Mask& systems);
  void look_at_heavy_quark(const Scalars& rr, const Settle& settle);
  void look_at_format(const Mask& live);
  void refresh(const Mask& due, Scalars& rr, const Settle& settle);
  void judge(int k, double iterated_rr);
  void log(const Scalars& rr, const Mask& systems) const;
  [[nodiscard]] double due_fall() const;

  const LinearOperator& matrix_;
  Field x_;
  const Field b_;
  const SolverSettings& settings_;
  const Scalars bb_;
  Field true_residual_;
  Field residual_;
  Field correction_;
  std::vector<System> systems_;
  PrecisionWatch watch_;
  Mask all_;
  Mask refreshed_;
  Mask restarted_;
  bool started_ = false;
  bool together_ = false;
  bool requested_ = false;
};

// The methods. Each returns when progress.next leaves nothing live.
void iterate_cg(Progress& progress);
inline constexpr int cg_directions = 8; // that it keeps before it adds them to the solution
void iterate_pcg(Progress& progress);
void iterate_block_cg(Progress& progress);
void iterate_cgne(Progress& progress);
void iterate_cgnr(Progress& progress);
void iterate_bicgstab(Progress& progress);
void iterate_bicgstab_l(Progress& progress);
void iterate_gcr(Progress& progress);
void iterate_mr(Progress& progress);
void iterate_s_step(Progress& progress); // CA-CG, CA-CGNE, CA-CGNR and CA-GCR

} // namespace quiver
