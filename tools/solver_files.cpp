#include "solver_files.hpp"

#include "core/error.hpp"
#include "eigen/files.hpp"
#include "io/propagator_file.hpp"

#include <filesystem>

namespace quiver::program {
namespace {

bool same_file(const std::string& a, const std::string& b) {
  std::error_code missing;
  const auto whole = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), missing);
  };
  return std::filesystem::equivalent(a, b, missing) || (whole(a) == whole(b) && !missing);
}

// An output may replace the input of its own kind, and no other file of this run.
void check_outputs(const PionRequest& pion, const GaugeInput& input) {
  struct Kind {
    const char* name;
    const char* option;
    std::optional<std::string> read, written;
  };
  const SolverFiles& f = pion.files;
  const std::array kinds{Kind{"gauge", "", input.path, {}}, Kind{"propagator", "--save", f.guess, pion.save},
                         Kind{"settings", "--mg-save-settings", f.settings, f.save_settings},
                         Kind{"vector", "--mg-save-vectors", f.vectors, f.save_vectors},
                         Kind{"mode", "--save-modes", f.modes, f.save_modes}};
  for (const Kind& kind : kinds)
    for (const Kind& other : kinds)
      for (const auto& path : {other.read, other.written})
        if (&kind != &other && kind.written && path && same_file(*kind.written, *path))
          fail("{} '{}' would replace the {} file; choose another name", kind.option, *kind.written, other.name);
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

void prepare_multigrid(MultigridSpec& spec, const SolverFiles& files, const Job& job, Outputs& outputs) {
  if (files.settings) job.comm().fail_together([&] { spec.settings = mg::load_settings(*files.settings); });
  const mg::Settings settings = completed(spec.settings, job.lattice);
  spec.vector_file = files.vectors.value_or("");
  if (files.vectors) describe_vectors(*files.vectors, job.comm());
  if (files.save_settings) outputs.claim_text(*files.save_settings);
  if (files.save_vectors) claim_vectors(outputs, *files.save_vectors, settings, job.lattice.global());
}

void require_vectors(const Job& job, const char* option, const std::string& path, const Shape& shape, int count) {
  const VectorSet found = describe_vectors(path, job.comm()).set;
  const VectorSet wanted{job.lattice.global(), shape.cell * shape.cells, count, found.bits,
                         shape.parities == 1 ? std::optional(Parity::even) : std::nullopt};
  // A file of one parity may have half the extent in x.
  const bool has_the_sites = shape.parities == 1 || (found.extents == wanted.extents && !found.parity);
  require(has_the_sites && found.numbers == wanted.numbers && found.count >= count,
          "{} '{}' holds {}, but {} are needed", option, path, to_string(found), to_string(wanted));
}

void prepare_deflation(SolverSpec& spec, const Shape& shape, const SolverFiles& files, const Job& job,
                       Outputs& outputs) {
  const int modes = spec.deflation.modes;
  use_deflation(spec, job.context, modes, files.modes.value_or(""));
  const Field like(job.lattice, shape.with_parities(1), Format::f64, 0);
  if (files.modes)
    require_vectors(job, "--modes", *files.modes, like.shape(), modes);
  else
    check_eigenproblem(like, spec.deflation.eigenproblem.value_or(EigenRequest{}).settings);
  const double numbers = static_cast<double>(volume_of(job.lattice.global())) * shape.cell * shape.cells;
  if (files.save_modes) outputs.claim_fields(*files.save_modes, modes, modes * numbers * sizeof(std::complex<float>));
}

// The set-up chooses the number of vectors, so only the least is claimed.
void prepare_two_level(TwoLevelSpec& spec, const Shape& shape, const SolverFiles& files, const Job& job,
                       Outputs& outputs) {
  spec.vector_file = files.modes.value_or(files.vectors.value_or(""));
  if (!spec.vector_file.empty())
    require_vectors(job, files.modes ? "--modes" : "--mg-vectors", spec.vector_file, shape.with_parities(1), 1);
  const double numbers = static_cast<double>(volume_of(job.lattice.global())) / 2 * shape.cell * shape.cells;
  for (const auto& path : {files.save_vectors, files.save_modes})
    if (path) outputs.claim_fields(*path, eig::rough_block, eig::rough_block * numbers * sizeof(std::complex<float>));
}

} // namespace

void check_files(PionRequest& pion, const GaugeInput& input) {
  const SolverFiles& files = pion.files;
  const OperatorTraits traits = traits_of(pion.quarks);
  SolverSpec& solver = pion.solver;
  if (files.vectors || files.save_vectors || (!traits.coarsenable && (files.modes || files.save_modes)))
    use_set_up(solver, traits);
  for (const auto& [option, path] : {std::pair{"settings", files.settings}, {"save-settings", files.save_settings}})
    require(!path || solver.multigrid,
            "--mg-{} needs --solver mg and an action whose multigrid has settings, and the solver is {} for {}", option,
            solver_name(solver), traits.name);
  for (const auto& [option, path] : {std::pair{"vectors", files.vectors}, {"save-vectors", files.save_vectors}})
    require(!path || solver.multigrid || solver.two_level, "--mg-{} needs --solver mg, and the solver is {}", option,
            solver_name(solver));
  for (const auto& [option, path] : {std::pair{"--modes", files.modes}, {"--save-modes", files.save_modes}})
    require(!path || solver.deflation.modes > 0 || solver.two_level,
            "{} needs --deflate, with the number of modes, or --solver low-modes", option);
  require(!files.vectors || !files.modes, "--mg-vectors and --modes both name a set-up; give one");
  require(!pion.save || traits.shape.cell == PropagatorWriter::solutions,
          "--save does not apply to --action {}: a propagator file holds {} solutions with four spins", traits.name,
          PropagatorWriter::solutions);
  require(!files.guess || traits.shape.cells == 1,
          "--guess does not apply to --action {}: a propagator does not hold the fifth dimension", traits.name);
  check_outputs(pion, input);
}

void prepare_files(PionRequest& pion, const Job& job, Outputs& outputs) {
  const Shape shape = traits_of(pion.quarks).shape;
  if (pion.solver.multigrid) prepare_multigrid(*pion.solver.multigrid, pion.files, job, outputs);
  if (pion.solver.deflation.modes > 0) prepare_deflation(pion.solver, shape, pion.files, job, outputs);
  if (pion.solver.two_level) prepare_two_level(*pion.solver.two_level, shape, pion.files, job, outputs);
  if (!pion.files.guess) return;
  require_vectors(job, "--guess", *pion.files.guess, shape, shape.cell);
  pion.solver.guess = Guess::given;
}

void save_files(const Solver& solver, const SolverFiles& files) {
  for (const auto& path : {files.save_vectors, files.save_modes})
    if (path) solver.save_vectors(*path);
  if (files.save_settings) solver.kept().hierarchy->save_settings(*files.save_settings);
}

} // namespace quiver::program
