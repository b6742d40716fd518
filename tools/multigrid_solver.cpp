#include "multigrid_solver.hpp"

#include "core/error.hpp"
#include "dirac/wilson.hpp"
#include "eigen/files.hpp"

namespace quiver::program {
namespace {

mg::Settings asked_settings(const Communicator& comm, const MultigridRequest& request) {
  mg::Settings settings;
  if (request.settings) comm.fail_together([&] { settings = mg::load_settings(*request.settings); });
  return settings;
}

// The vectors of all levels, in single precision.
void claim_vectors(Outputs& outputs, const std::string& path, const mg::Settings& settings, const Extents& extents) {
  auto sites = static_cast<double>(volume_of(extents));
  int numbers = 12;
  int vectors = 0;
  double bytes = 0;
  for (const mg::StageSettings& stage : settings.stages) {
    vectors += stage.vectors;
    bytes += stage.vectors * sites * numbers * sizeof(std::complex<float>);
    sites /= static_cast<double>(volume_of(stage.block));
    numbers = 2 * stage.vectors;
  }
  outputs.claim_fields(path, vectors, bytes);
}

} // namespace

void check_multigrid_options(const SolverRequest& solver, const ActionEntry& action) {
  if (solver.name == multigrid_name) {
    require(std::ranges::count(action.parameters, "kappa") > 0,
            "--solver mg does not apply to --action {}; it is for {}", action.name, actions_with("kappa"));
    return;
  }
  const MultigridRequest& files = solver.multigrid;
  for (const auto& [option, path] : {std::pair{"settings", files.settings},
                                     {"save-settings", files.save_settings},
                                     {"vectors", files.vectors},
                                     {"save-vectors", files.save_vectors}})
    require(!path, "--mg-{} needs --solver mg, and the solver is {}", option, solver.name);
}

double plan_multigrid(const Job& job, const MultigridRequest& request, Outputs& outputs) {
  const mg::Settings settings = completed(asked_settings(job.comm(), request), job.lattice);
  if (request.vectors) describe_vectors(*request.vectors, job.comm());
  if (request.save_settings) outputs.claim_text(*request.save_settings);
  if (request.save_vectors) claim_vectors(outputs, *request.save_vectors, settings, job.lattice.global());
  return peak_bytes(settings, job.lattice.local()) / job.lattice.volume();
}

PreparedSolver prepare_multigrid(const Quarks& quarks, const SolverRequest& request) {
  const auto& action = dynamic_cast<const Wilson&>(*quarks.action);
  const MultigridRequest& files = request.multigrid;
  const auto multigrid = std::make_shared<mg::Multigrid>(action, asked_settings(action.lattice().context().comm, files),
                                                         files.vectors.value_or(""));
  return {.inverse = multigrid_inverse(action, multigrid, request.sloppy),
          .settings = to_text(multigrid->settings()),
          .save = [multigrid, files] {
            if (files.save_vectors) multigrid->save_vectors(*files.save_vectors);
            if (files.save_settings) multigrid->save_settings(*files.save_settings);
          }};
}

} // namespace quiver::program
