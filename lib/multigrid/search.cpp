#include "multigrid/search.hpp"

#include "core/error.hpp"
#include "fields/field_transfer.hpp"
#include "multigrid/outer_solve.hpp"
#include "runtime/context.hpp"

#include <chrono>
#include <utility>

namespace quiver::mg {
namespace {

// Scales one setting, and says whether that changed it.
using Knob = std::function<bool(Settings&, double factor)>;

// The likeliest to matter come first.
std::vector<Knob> free_knobs(const Settings& asked, bool is_twisted) {
  std::vector<Knob> knobs;
  const auto add = [&](std::size_t l, auto member, double least, double most, int stride = 1) {
    if (asked.stages[l].*member != automatic) return;
    knobs.emplace_back([=](Settings& settings, double factor) {
      auto& value = settings.stages[l].*member;
      const double unit = std::is_integral_v<std::remove_reference_t<decltype(value)>> ? 1 : 100;
      const auto old = value;
      value = static_cast<decltype(old)>(std::round(unit * std::clamp(value * std::pow(factor, stride), least, most)) /
                                         unit);
      return value != old;
    });
  };
  const std::size_t last = asked.stages.size() - 1;
  if (is_twisted) add(last, &StageSettings::mu_factor, 1, most_mu_factor, 2);
  add(0, &StageSettings::post_steps, 2, 16);
  add(0, &StageSettings::tolerance, 0.05, 0.5);
  add(last, &StageSettings::max_iterations, 16, 512);
  for (std::size_t l = 1; l <= last; l++) add(l, &StageSettings::post_steps, 2, 16);
  return knobs;
}

class Trials {
public:
  Trials(Hierarchy& hierarchy, const Coarsenable& action)
      : hierarchy_(hierarchy), action_(action), context_(action.dirac().lattice().context()),
        b_(action.dirac().lattice(), action.dirac().shape(1), Format::f32, sources), x_(b_.like()) {
    fill_with_noise(b_, 2);
  }

  // Seconds since construction, the same on all ranks.
  [[nodiscard]] double clock() const {
    context_.device.synchronize();
    double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    context_.comm.max({&seconds, 1});
    return seconds;
  }

  // Seconds for each digit of the residual. A run during which kernels were tuned is repeated.
  double cost() {
    const SolverSettings settings{
        .stop = {.relative = 1e-5, .max_iterations = 24}, .sloppy = Format::f32, .reliable_delta = 1e-5};
    for (;;) {
      const int tuned = context_.tuner.tuned_count();
      const double before = clock();
      double digits = 0;
      for (const Ending& ending : solve_silently(settings).endings)
        digits -= std::log10(ending.true_residual) / sources;
      const double seconds = clock() - before;
      if (context_.comm.all(tuned == context_.tuner.tuned_count())) return digits > 0 ? seconds / digits : HUGE_VAL;
    }
  }

private:
  static constexpr int sources = 4;

  // A trial that does not converge is no news to the user.
  SolveReport solve_silently(const SolverSettings& settings) {
    const std::shared_ptr<void> restore(nullptr, [this, printed = std::exchange(context_.log.this_rank_prints, false)](
                                                     void*) { context_.log.this_rank_prints = printed; });
    return outer_solve(hierarchy_, action_, x_, b_, {EvenOdd{}}, settings, Guess::zero);
  }

  Hierarchy& hierarchy_;
  const Coarsenable& action_;
  Context& context_;
  Field b_;
  Field x_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

} // namespace

void search_cycle(Hierarchy& hierarchy, const Coarsenable& action, Settings asked, double seconds) {
  constexpr double step = 1.5;
  // The first iterations on noise flatter a long smoother by several percent.
  constexpr double worth_a_change = 0.92;
  Settings best = hierarchy.settings();
  asked.stages.resize(best.stages.size());
  const std::vector<Knob> knobs = free_knobs(asked, action.variant().twist != 0);
  if (knobs.empty()) return;
  Trials trials(hierarchy, action);
  double least = trials.cost();
  double last_trial = 0;

  const auto improves = [&](const Knob& knob, double factor) {
    Settings candidate = best;
    const double start = trials.clock();
    if (start + 2 * last_trial > seconds || !knob(candidate, factor)) return false;
    hierarchy.set_cycle(action, candidate);
    const double cost = trials.cost();
    last_trial = trials.clock() - start;
    action.dirac().lattice().context().log.print(
        Verbosity::verbose,
        fmt::format("Multigrid: {:.4f} s a digit, against {:.4f}, with {}", cost, least, to_text(candidate)));
    if (!(cost < worth_a_change * least)) return false;
    least = cost;
    best = candidate;
    return true;
  };
  for (const Knob& knob : knobs)
    for (const double factor : {step, 1 / step}) {
      if (!improves(knob, factor)) continue;
      while (improves(knob, factor)) {
      }
      break;
    }
  if (hierarchy.settings() != best) hierarchy.set_cycle(action, best);
}

} // namespace quiver::mg
