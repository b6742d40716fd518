// The members of Solver that make a hierarchy or a two-level space, solve with it, and decide whether it pays.
#include "blas/blas.hpp"
#include "core/error.hpp"
#include "quarks/solver.hpp"
#include "quarks/to_settings.hpp"
#include "runtime/context.hpp"
#include "solvers/batches.hpp"
#include "solvers/iteration_time.hpp"
#include "solvers/solve.hpp"

namespace quiver {
namespace {

// Those that the residuals have to fall, at most.
double folds_of(const Field& b, const Stop& stop) {
  const Scalars bb = blas::norm2(b);
  double folds = 1;
  for (int k = 0; k < b.size(); k++)
    if (bb[k] > 0) folds = std::fmax(folds, -std::log(goal_of(stop, k, bb[k], b.format())));
  return folds;
}

// Goes on from where a solve has stopped, and counts both parts.
SolveReport continued(const SolveReport& first, SolverSettings settings,
                      const std::function<SolveReport(const SolverSettings&)>& rest) {
  const int made = first.iterations();
  settings.stop.max_iterations -= made;
  if (settings.on_iteration)
    settings.on_iteration = [made, watch = settings.on_iteration](int n, double residual) {
      watch(made + n, residual);
    };
  SolveReport report = rest(settings);
  for (std::size_t k = 0; k < report.endings.size(); k++) {
    report.endings[k].iterations += first.endings[k].iterations;
    report.endings[k].first_residual = first.endings[k].first_residual;
  }
  return report;
}

} // namespace

two_level::Request Solver::two_level_request() const {
  return {spec_.two_level.value_or(TwoLevelSpec{}).kind, quarks_.traits().normal_hops, quarks_.traits().reach,
          parity()};
}

// After those that are being solved. Beyond what was announced, as many are expected as have come before.
int Solver::sources_to_come() const {
  const int solved = kept_.experience->solved;
  return solved <= spec_.sources ? spec_.sources - solved : solved - present_batch_;
}

void Solver::set_up_hierarchy(const MultigridSpec& how) {
  kept_.hierarchy = std::make_shared<mg::Multigrid>(quarks_.coarsenable(), how.settings, how.vector_file, how.timed);
}

// A file serves the first set-up alone.
void Solver::set_up_two_level(double folds) {
  std::optional<two_level::TwoLevel>& kept = kept_.experience->two_level;
  const std::string file = !kept && spec_.two_level ? spec_.two_level->vector_file : "";
  kept.reset();
  const Field like = iterated_vectors(Format::i16, 0);
  with_deflated_matrix([&](const LinearOperator& matrix) {
    if (!file.empty()) return void(kept.emplace(matrix, like, two_level_request(), file));
    kept.emplace(matrix, like, plan_ ? *plan_ : plan_for(matrix, like, two_level_request(), folds));
  });
  plan_.reset();
}

// Multigrid's figures are those of clover quarks in docs/performance.md, in iterations of BiCGStab on a batch.
std::optional<SetUpCost> Solver::offer(double plain_time, double folds) {
  constexpr double hierarchy_set_up = 3500;
  constexpr double hierarchy_launches = 3e4;
  constexpr double hierarchy_fold = 6;
  constexpr double worth_counting_modes = 3000;
  const Field like = iterated_vectors(Format::i16, 0);
  const double application = two_level::application_time(like);
  const double loss_in_small_batch =
      iteration_time(like, {like.format()}, present_batch_, Sums::stay_on_device) / (present_batch_ * application);
  if (cannot_set_up_ || plain_time < worth_counting_modes * application) return {};
  try {
    if (spec_.two_level || !quarks_.traits().coarsenable) {
      if (!plan_)
        with_deflated_matrix([&](const LinearOperator& matrix) {
          plan_ = plan_for(matrix, like, two_level_request(), loss_in_small_batch * folds);
        });
      return plan_ ? std::optional(SetUpCost{plan_->set_up_time, loss_in_small_batch * plan_->fold_time})
                   : std::nullopt;
    }
    const mg::SiteShape site = like.shape().cell == 3 ? mg::colour_site : mg::spinor_site;
    double bytes = 0;
    try {
      bytes = peak_bytes(mg::completed({}, like.lattice(), site), like.lattice().local(), site);
    } catch (const Error& error) {
      throw two_level::Unfit(error.what());
    }
    if (const double room = room_on_all_ranks(like); bytes > room)
      throw two_level::Unfit(fmt::format("multigrid needs {:.1f} GB on each rank, and {:.1f} are left; use more ranks",
                                         1e-9 * bytes, 1e-9 * room));
    return SetUpCost{hierarchy_launches * launch_time(like.context()) + hierarchy_set_up * application,
                     loss_in_small_batch * hierarchy_fold * application};
  } catch (const two_level::Unfit& error) {
    cannot_set_up_ = true;
    kept_.experience->reason = error.what();
    like.context().log.warn(fmt::format("these solves would probably gain from a set-up, but {}", error.what()));
    return {};
  }
}

SolveReport Solver::by_hierarchy(Field& x, const Field& b, SolverSettings settings, Guess guess) {
  SolverSpec spec = spec_;
  if (spec.automatic) {
    use_set_up(spec, quarks_.traits());
    const SolverSettings plain = std::exchange(settings, settings_of(spec, quarks_.traits(), b.context()));
    settings.stop = plain.stop;
    settings.on_iteration = plain.on_iteration;
    settings.announced = plain.announced;
  }
  SolveReport report = kept_.hierarchy->solve(quarks_.coarsenable(), x, b, problem_for(spec), settings, guess);
  if (spec_.automatic && report.iterations() > mg::most_iterations) { // as beyond the critical mass
    kept_.hierarchy.reset();
    cannot_set_up_ = true;
    kept_.experience->reason = "multigrid did not converge";
  }
  return report;
}

// The preconditioner magnifies the low modes so much that CG around it runs in the solution's own precision.
SolveReport Solver::by_two_levels(Field& x, const Field& b, const SolverSettings& settings, Guess guess) {
  std::optional<two_level::TwoLevel>& kept = kept_.experience->two_level;
  const double folds = folds_of(b, settings.stop);
  const auto renew = [&] {
    b.context().log.print(Verbosity::summarize, "The low modes are those of other links; finding new ones");
    set_up_two_level(folds * (b.size() + std::max(sources_to_come(), spec_.sources)));
  };
  const auto plainly = [&](const SolverSettings& how) {
    return solve_dirac(quarks_.dirac(), x, b, problem_for(spec_), how, guess);
  };
  bool serves = false;
  with_deflated_matrix(
      [&](const LinearOperator& matrix) { serves = kept.value().follow(matrix, iterated_vectors(Format::i16, 0)); });
  if (!serves && spec_.automatic) {
    kept.reset();
    return on_trial(x, b, settings, guess);
  }
  if (!serves) renew();
  if (!kept.value().gains()) return plainly(settings);

  SolverSettings how = settings;
  how.method = Method::pcg;
  how.sloppy = b.format();
  how.reliable_delta = 1e-5;
  how.preconditioner = kept.value().preconditioner();
  how.stop.max_iterations = std::min(settings.stop.max_iterations, kept.value().patience(folds));
  SolveReport first = plainly(how);
  const auto is_done = [](const Ending& e) { return e.reason == Reason::converged || e.reason == Reason::stalled; };
  if (std::ranges::all_of(first.endings, is_done) || first.iterations() >= settings.stop.max_iterations) return first;
  if (!kept.value().is_second_hand()) {
    b.context().log.warn(fmt::format("{} did not converge in {} iterations; going on with plain CG",
                                     kept.value().description(), first.iterations()));
    kept.value().give_up();
  } else if (spec_.automatic) {
    kept.reset();
  } else {
    renew();
  }
  return continued(first, settings, [&](const SolverSettings& rest) { return iterate(x, b, rest, Guess::given); });
}

SolveReport Solver::on_trial(Field& x, const Field& b, const SolverSettings& settings, Guess guess) {
  const double folds = folds_of(b, settings.stop);
  const int later = sources_to_come();
  Trial trial(iterated_vectors(settings.sloppy, 0), b.size(), folds, later, quarks_.dirac().reduced_spectrum(),
              [this](double plain_time, double all_folds) { return offer(plain_time, all_folds); });
  SolverSettings watched = settings;
  watched.stop.ceiling = trial.ceiling();
  watched.on_iteration = [&](int iteration, double residual) {
    if (settings.on_iteration) settings.on_iteration(iteration, residual);
    trial.watch(iteration, residual);
  };
  SolveReport first = solve_dirac(quarks_.dirac(), x, b, problem_for(spec_), watched, guess);
  if (!trial.has_stopped() || first.converged() || first.iterations() >= settings.stop.max_iterations) return first;

  if (plan_)
    set_up_two_level(0);
  else
    set_up_hierarchy({.timed = false});
  kept_.experience->reason = fmt::format("{} would have taken {:.0f} iterations or more for each of {} sources",
                                         name_of(settings.method), trial.expected(), b.size() + later);
  b.context().log.print(Verbosity::summarize, "Solver: " + choice());
  return continued(first, settings, [&](const SolverSettings& rest) { return iterate(x, b, rest, Guess::given); });
}

std::string Solver::choice() const {
  const Experience& seen = *kept_.experience;
  std::string method = kept_.hierarchy  ? "multigrid"
                       : seen.two_level ? seen.two_level->description()
                                        : std::string(name_of(spec_.method));
  if (!spec_.automatic) return method;
  return fmt::format("{}: {}", method,
                     !seen.reason.empty() ? seen.reason
                     : seen.solved > 0    ? "a set-up would not have paid"
                                          : "no solve has yet shown whether a set-up pays");
}

} // namespace quiver
