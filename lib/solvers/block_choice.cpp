#include "solvers/block_choice.hpp"

#include "blas/blas.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"
#include "solvers/forecast.hpp"
#include "solvers/solve.hpp"

#include <cmath>

namespace quiver {
namespace {

// The work of block CG grows with the square of its size.
constexpr int largest_block = 16;

// The sources that need iterations, and how far the furthest has to go.
Task task_of(const LinearOperator& matrix, const Field& x, const Field& b, const Stop& stop, Guess guess) {
  Scalars rr = blas::norm2(b);
  const Scalars bb = stop.source_norm2.value_or(rr);
  if (guess == Guess::given) {
    Field r = b.like();
    matrix.apply(r, x);
    rr = blas::axpbyz_norm(r, 1, b, -1, r);
  }
  Task task;
  for (int k = 0; k < b.size(); k++) {
    const double folds = std::log(std::sqrt(rr[k] / bb[k]) / goal_of(stop, k, bb[k], b.format()));
    if (folds > 0 && std::isfinite(folds)) task.sources++, task.folds = std::max(task.folds, folds);
  }
  return task;
}

SolverSettings with_fastest_plan(const LinearOperator& matrix, const Field& x, const Field& b, SolverSettings settings,
                                 Guess guess) {
  Task task = task_of(matrix, x, b, settings.stop, guess);
  if (task.sources < 2) return settings;
  task.spectrum = settings.spectrum;
  const int blocks = (b.size() + largest_block - 1) / largest_block;
  const int block = (task.sources + blocks - 1) / blocks;
  const Format sloppy = std::min(settings.sloppy, b.format());
  std::vector<Plan> plans;
  for (const Format format : {Format::i16, Format::f32, Format::f64}) {
    if (format < sloppy || format > b.format()) continue;
    plans.push_back({format});
    if (format >= Format::f32 && block > 1) plans.push_back({format, block});
  }
  const Plan plan = Forecast(matrix, false, b.like(sloppy, 0)).fastest(plans, task);
  if (plan.block > 1) settings.method = Method::block_cg;
  settings.sloppy = plan.format;
  settings.may_change_for_speed = false;
  return settings;
}

SolverSettings chosen(const LinearOperator& matrix, const Field& x, const Field& b, SolverSettings settings,
                      Guess guess) {
  if (settings.method != Method::cg || b.size() < 2 || b.format() < Format::f32) return settings;
  if (const std::optional<bool> forced = b.context().options.use.block) {
    if (*forced) settings.method = Method::block_cg;
    return settings;
  }
  if (!settings.may_change_for_speed || !settings.spectrum || settings.deflation) return settings;
  return with_fastest_plan(matrix, x, b, settings, guess);
}

} // namespace

SolveReport solve_fastest(const LinearOperator& matrix, Field& x, const Field& b, const SolverSettings& settings,
                          Guess guess) {
  SolverSettings how = chosen(matrix, x, b, settings, guess);
  if (how.method != Method::block_cg) return solve_quietly(matrix, x, b, how, guess);
  how.sloppy = std::max(how.sloppy, Format::f32);
  SolveReport report = in_parts(b.size(), largest_block, how, [&](int first, int count, const SolverSettings& of_part) {
    Field part = x.part(first, count);
    return solve_quietly(matrix, part, b.part(first, count), of_part, guess);
  });
  for (Ending& ending : report.endings) ending.in_block = true;
  return report;
}

} // namespace quiver
