#include "solvers/forecast.hpp"

#include "eigen/plan.hpp"

#include <cmath>
#include <span>
#include <utility>

namespace quiver {
namespace {

double chebyshev_iterations(double lower, double upper, double folds) {
  return lower > 0 ? folds / 2 * std::sqrt(upper / lower) : HUGE_VAL;
}

// If no mode is ever told apart.
double plain_iterations(const Task& task, std::optional<double> upper = {}) {
  constexpr double most = 1e9; // for massless quarks
  if (!task.spectrum) return task.guessed_iterations;
  return std::min(most, chebyshev_iterations(task.spectrum->lower, upper.value_or(task.spectrum->upper), task.folds));
}

// The iterations that the whole fall would take at the slow rate, those in which one source tells the lowest modes
// apart, and those that the whole fall would take without these modes.
struct Phases {
  double plain;
  double resolving;
  double rest;
};

// The method goes at the slow rate until it has the modes, and then at the fast one until rounding brings them back.
double iterations_in(const Phases& phases, const Plan& plan, double folds) {
  const double fast_folds = plan.format == Format::i16 ? 3 : plan.format == Format::f32 ? 8 : 36;
  const double delay = plan.format == Format::i16 ? 1.07 : 1;
  const double slow = std::min(phases.resolving / plan.block, phases.plain);
  const double slow_folds = folds * slow / phases.plain;
  const double rounds = std::max(1.0, folds / (slow_folds + fast_folds));
  const double fast = (1 - rounds * slow_folds / folds) * std::min(phases.rest, phases.plain);
  return delay * (rounds * slow + fast);
}

// A Gauss rule has a node for each step, and noise gives every mode the same weight. So the weights count the modes
// around the lowest nodes, and telling those apart takes about that many times the steps. The two factors, like those
// above, fit solves of staggered and HISQ quarks to about 15%.
double iterations_by(const eig::Quadrature& rule, double dimension, const Plan& plan, const Task& task) {
  constexpr double of_resolving = 0.9;
  constexpr double of_rest = 0.6; // the method goes on gaining speed
  const auto steps = static_cast<double>(rule.nodes.size());
  const auto from = [&](double lower) {
    return chebyshev_iterations(lower + task.shift, rule.nodes.back() + task.shift, task.folds);
  };
  // Nodes crowd together at an edge of the spectrum, which may lie far above the mass.
  const double edge = rule.nodes[0] - (rule.nodes[1] - rule.nodes[0]) / 2;
  const double plain = std::min(plain_iterations(task, rule.nodes.back() + task.shift), from(edge));
  double least = iterations_in({plain, HUGE_VAL, plain}, plan, task.folds);
  double modes = 0;
  for (std::size_t i = 1; 4 * i <= rule.nodes.size(); i++) {
    modes += dimension * rule.weights[i - 1];
    const Phases phases{plain, of_resolving * modes * steps / static_cast<double>(i), of_rest * from(rule.nodes[i])};
    least = std::min(least, iterations_in(phases, plan, task.folds));
  }
  return least;
}

} // namespace

Forecast::Forecast(const LinearOperator& matrix, bool normal, const Field& like, const Scalars& shifts)
    : matrix_(matrix), normal_(normal), systems_(shifts.size()), like_(like.like(like.format(), 0)) {
  least_shifted_.add(static_cast<int>(std::ranges::min_element(shifts) - shifts.begin()));
}

Forecast::Choice Forecast::best_of(const std::vector<Plan>& plans, const Task& task,
                                   const std::function<double(const Plan&)>& iterations) const {
  const auto time_of = [&](const Plan& plan, double count) {
    return count * iteration_time(like_, plan, task.sources, normal_ ? Sums::reach_host : Sums::stay_on_device);
  };
  const double present = iterations(plans.front()) - task.spent;
  const double present_time = time_of(plans.front(), present);
  Choice best{plans.front(), present_time};
  for (const Plan& plan : std::span(plans).subspan(1)) {
    const double count = iterations(plan);
    const double time = time_of(plan, count);
    // A solve that is under way is dropped only for far fewer iterations, or for a gain beyond the forecast's error.
    const bool is_worthwhile = task.spent == 0 || count < 0.6 * present || time < 0.85 * present_time;
    if (is_worthwhile && time < best.time) best = {plan, time};
  }
  return best;
}

Plan Forecast::fastest(const std::vector<Plan>& plans, const Task& task) {
  // Even at a spacing of 0.05 fm, one source needs an iteration for every few hundred sites to tell the low modes
  // apart.
  constexpr double most_sites_per_iteration = 500;
  const double plain = plain_iterations(task);
  const double fewest = static_cast<double>(volume_of(like_.lattice().global())) / most_sites_per_iteration;
  const auto at_best = [&](const Plan& plan) {
    return iterations_in({plain, plan == plans.front() ? HUGE_VAL : fewest, 0}, plan, task.folds);
  };
  if (best_of(plans, task, at_best).plan == plans.front()) return plans.front();

  // More steps look at lower modes, whose density falls until it is that of the condensate.
  constexpr int first_steps = 16;
  constexpr int most_steps = 128;
  constexpr double level = 0.8;
  const double share = task.spectrum ? 0.1 : 0.01; // of the solve's time; less if its length is only guessed
  const double step_time = iteration_time(like_, {like_.format()}, 1, Sums::reach_host);
  const auto dimension = static_cast<double>(eig::numbers_in(like_));
  Choice best = best_of({plans.front()}, task, at_best);
  double density = HUGE_VAL;
  // On a tiny lattice a step's wait for the host costs several iterations, and no guessed length would pay for any.
  const double earned = 0.25 * task.spent * launch_time(like_.context());
  const auto affords = [&](int steps) { return steps * step_time <= std::max(share * best.time, earned); };
  for (int steps = first_steps; steps <= most_steps && affords(steps); steps += steps / 2) {
    const eig::Quadrature& known = rule(steps);
    if (known.nodes.size() < 2) break;
    best = best_of(plans, task, [&](const Plan& plan) { return iterations_by(known, dimension, plan, task); });
    const double before = std::exchange(density, known.weights[0] * steps);
    if (density > level * before) break;
  }
  return best.plan;
}

const eig::Quadrature& Forecast::rule(int steps) {
  // The matrix may have a shift for each system, and so wants a whole batch.
  const auto as_batch = [this](const Field& v) {
    Field batch = v;
    while (batch.size() < systems_) batch.append(v);
    return batch;
  };
  const auto apply = [&](const Field& image, const Field& v) {
    Field out = as_batch(image);
    const Scalars product = normal_ ? matrix_.apply_normal(out, as_batch(v), {.live = least_shifted_, .norm = true})
                                    : matrix_.apply_hermitian(out, as_batch(v), least_shifted_).real();
    return product[least_shifted_[0]];
  };
  if (!lanczos_) lanczos_.emplace(like_);
  lanczos_->extend(steps, apply);
  if (!rules_.contains(steps)) rules_[steps] = lanczos_->rule(steps);
  return rules_[steps];
}

} // namespace quiver
