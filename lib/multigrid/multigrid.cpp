#include "multigrid/multigrid.hpp"

#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "multigrid/outer_solve.hpp"
#include "multigrid/search.hpp"
#include "multigrid/storage.hpp"
#include "multigrid/verify.hpp"
#include "runtime/context.hpp"

#include <fmt/ranges.h>

#include <chrono>

namespace quiver::mg {
namespace {

// The low singular values of a twisted operator pile up just above the twist, which makes the coarsest level slow to
// solve unless it is deflated. A somewhat larger twist there costs the levels above little.
constexpr double usual_coarsest_twist = 5e-4;

std::unique_ptr<Coarsenable> without_dagger(const Coarsenable& action) {
  Coarsenable::Variant variant = action.variant();
  variant.dagger = Dagger::no;
  return action.with(variant);
}

// A file does not say which links its vectors belong to.
bool take_vectors(Hierarchy& hierarchy, const Coarsenable& action, const std::string& path) {
  load_vectors(hierarchy, hierarchy.fine(action), path);
  if (hierarchy.vectors_suit(action)) return true;
  hierarchy.lattice().context().log.warn(
      fmt::format("the vectors in '{}' are not near-null vectors on these links; finding new ones", path));
  for (Stage& stage : hierarchy.stages()) stage.vectors.reset();
  return false;
}

// A refresh, in iterations on one source. Both are counted in applications of the fine operator; a pass over the
// transfers counts as one.
double refresh_cost(const StageSettings& stage, int chiralities) {
  const double iteration = stage.pre_steps + stage.post_steps + 4;
  const double galerkin = chiralities * 5 * 2; // for each vector: parts, and a hop with its restriction
  return stage.vectors * (refresh_rounds * relaxation_steps + iteration + 2 * galerkin) / iteration;
}

} // namespace

Multigrid::Multigrid(const Coarsenable& action, const Settings& asked, const std::string& vector_file, bool timed) {
  const auto start = std::chrono::steady_clock::now();
  const std::unique_ptr<Coarsenable> plain = without_dagger(action);
  const Lattice& lattice = action.dirac().lattice();
  Context& context = lattice.context();
  context.comm.require_agreement("the multigrid settings", fmt::format("levels={} {} file={}", asked.levels,
                                                                       to_text(asked), !vector_file.empty()));
  hierarchy_ = std::make_unique<Hierarchy>(lattice, site_shape(action), completed(asked, lattice, site_shape(action)));
  const std::size_t last = settings().stages.size() - 1;
  if (last >= asked.stages.size() || asked.stages[last].mu_factor == automatic)
    coarsest_twist_ = settings().deflation > 0 ? 0 : usual_coarsest_twist;
  follow_twist(*plain);
  if (!vector_file.empty() && take_vectors(*hierarchy_, *plain, vector_file))
    hierarchy_->build(*plain);
  else
    hierarchy_->generate(*plain);
  context.device.synchronize();
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  context.comm.max({&seconds, 1});
  const double first_factor = settings().stages[last].mu_factor;
  if (timed && volume_of(lattice.global()) > small_lattice) search_cycle(*hierarchy_, *plain, asked, 2 * seconds);
  if (const double factor = settings().stages[last].mu_factor; factor != first_factor)
    coarsest_twist_ = factor * std::abs(plain->variant().twist);
  context.log.print(Verbosity::summarize, "Multigrid settings: " + to_text(settings()));
  if (hierarchy_->has_replica())
    context.log.print(Verbosity::summarize, "Multigrid: the coarsest level is small, so each rank solves all of it");
}

Multigrid::~Multigrid() = default;

const Settings& Multigrid::settings() const { return hierarchy_->settings(); }

std::size_t Multigrid::bytes() const { return hierarchy_->bytes(); }

std::vector<std::int64_t> Multigrid::coarse_iterations() const {
  std::vector<std::int64_t> counts;
  for (const Stage& stage : hierarchy_->stages()) counts.push_back(stage.iterations_below);
  return counts;
}

void Multigrid::update(const Coarsenable& action, Update how) {
  const std::unique_ptr<Coarsenable> plain = without_dagger(action);
  follow_twist(*plain);
  if (how == Update::operators || how == Update::operators_only)
    hierarchy_->update(*plain, how == Update::operators_only);
  stale_ = how != Update::vectors;
  if (stale_) return;
  hierarchy_->refresh(*plain);
  fresh_rate_ = lost_iterations_ = 0;
  refreshes_++;
}

SolveReport Multigrid::solve(const Coarsenable& action, Field& x, const Field& b, const Problem& problem,
                             const SolverSettings& settings, Guess guess) {
  const Log& log = b.context().log;
  (void)hierarchy_->fine(action); // checks the operator before x changes
  follow_twist(action);
  if (stale_ && lost_iterations_ > refresh_cost(this->settings().stages.front(), action.chiralities())) {
    log.print(Verbosity::summarize,
              fmt::format("Multigrid: stale vectors have cost {:.0f} iterations; refreshing them", lost_iterations_));
    update(action, Update::vectors);
  }
  SolverSettings first = settings;
  first.stop.max_iterations = std::min(settings.stop.max_iterations, most_iterations);
  for (Stage& stage : hierarchy_->stages()) stage.iterations_below = 0;
  SolveReport report = outer_solve(*hierarchy_, action, x, b, problem, first, guess);
  log.print(Verbosity::verbose, fmt::format("Multigrid: iterations on the coarse levels, over all sources: {}",
                                            fmt::join(coarse_iterations(), ", ")));
  account(report);
  if (report.converged() || report.iterations() >= settings.stop.max_iterations) return report;

  log.warn(fmt::format("multigrid did not converge in {} iterations; going on with BiCGstab", report.iterations()));
  lost_iterations_ = HUGE_VAL;
  Problem from_here = problem;
  from_here.guess_from_history = false;
  if (from_here.keep_in_history) from_here.keep_in_history->replace_newest = true;
  SolverSettings second{.method = Method::bicgstab,
                        .stop = settings.stop,
                        .sloppy = settings.sloppy,
                        .on_iteration = settings.on_iteration,
                        .announced = settings.announced};
  second.stop.max_iterations -= report.iterations();
  SolveReport rest = solve_dirac(action.dirac(), x, b, from_here, second, Guess::given);
  for (int k = 0; k < b.size(); k++) rest.endings[k].iterations += report.endings[k].iterations;
  return rest;
}

void Multigrid::follow_twist(const Coarsenable& action) {
  const double twist = std::abs(action.variant().twist);
  if (!coarsest_twist_ || twist == 0) return;
  hierarchy_->set_coarsest_mu_factor(std::clamp(std::round(100 * *coarsest_twist_ / twist) / 100, 1.0, most_mu_factor));
}

void Multigrid::account(const SolveReport& report) {
  double iterations = 0;
  double digits = 0;
  for (const Ending& ending : report.endings)
    if (ending.true_residual > 0)
      iterations += ending.iterations, digits += std::log10(ending.first_residual / ending.true_residual);
  if (fresh_rate_ == 0 && digits >= 1) fresh_rate_ = iterations / digits;
  if (stale_ && fresh_rate_ > 0) lost_iterations_ = std::max(0.0, lost_iterations_ + iterations - fresh_rate_ * digits);
}

void Multigrid::verify(const Coarsenable& action) const { mg::verify(*hierarchy_, *without_dagger(action)); }
void Multigrid::save_vectors(const std::string& path) const { mg::save_vectors(*hierarchy_, path); }

void Multigrid::save_settings(const std::string& path) const {
  OutputFile file(path, hierarchy_->lattice().context().comm);
  file.write(to_text(settings()) + "\n", 0);
  file.commit();
}

} // namespace quiver::mg
