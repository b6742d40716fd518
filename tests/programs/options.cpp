#include "programs/options.hpp"

#include "programs/eigen_options.hpp"
#include "reference/terms.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>

namespace quiver::programs {
namespace {

constexpr int max_extent = 512;

// Declares options under one heading of --help.
class Group {
public:
  Group(CLI::App& app, const std::string& heading) : app_(app) { app.option_defaults()->group(heading); }

  template <class Value> CLI::Option* value(const std::string& name, Value& target, const std::string& help) {
    return app_.add_option(name, target, help)->capture_default_str();
  }

  CLI::Option* count(const std::string& name, int& target, int most, const std::string& help) {
    return value(name, target, help)->check(CLI::Range(1, most));
  }

  template <class Value>
  void choice(const std::string& name, Value& target, const Spellings<Value>& spellings, const std::string& help) {
    const auto store = [&target, spellings](const std::string& word) {
      for (const auto& [spelling, meaning] : spellings)
        if (spelling == word) target = meaning;
    };
    std::vector<std::string> words;
    for (const auto& spelling : spellings) words.push_back(spelling.first);
    app_.add_option_function<std::string>(name, store, help)
        ->transform(CLI::IsMember(words, CLI::ignore_case))
        ->default_str(spell(spellings, target));
  }

  // The C API keeps truth values in ints.
  void truth(const std::string& name, int& target, const std::string& help) {
    app_.add_option_function<bool>(
            name, [&target](bool on) { target = on ? 1 : 0; }, help)
        ->type_name("BOOLEAN")
        ->default_str(target != 0 ? "true" : "false");
  }

  void list(const std::string& name, std::vector<double>& target, const std::string& help) {
    app_.add_option(name, target, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }

private:
  CLI::App& app_;
};

// Values that reach Options only through finish().
struct Extra {
  std::array<int, 4> split_grid{1, 1, 1, 1};
  double b5 = 1.5, c5 = 0.5;
  bool dagger = false, multigrid = false, deflate = false;
  int shifts = 1;
  QudaPrecision null_precision = QUDA_INVALID_PRECISION;
};

Parameters default_parameters(bool staggered) {
  Parameters defaults;
  QudaGaugeParam& g = defaults.gauge;
  g.gauge_order = QUDA_MILC_GAUGE_ORDER;
  g.cpu_prec = QUDA_DOUBLE_PRECISION;
  g.reconstruct = QUDA_RECONSTRUCT_NO;
  g.t_boundary = QUDA_ANTI_PERIODIC_T;
  g.gauge_fix = QUDA_GAUGE_FIXED_NO;
  g.anisotropy = g.tadpole_coeff = 1;
  g.ga_pad = 0;

  QudaInvertParam& p = defaults.invert;
  p.dslash_type = staggered ? QUDA_ASQTAD_DSLASH : QUDA_WILSON_DSLASH;
  p.mass = p.mu = 0.1;
  p.epsilon = 0.01;
  p.m5 = -1.5;
  p.twist_flavor = QUDA_TWIST_SINGLET;
  p.clover_csw = 1;
  p.Ls = 16;
  p.laplace3D = 4;
  p.matpc_type = QUDA_MATPC_EVEN_EVEN;
  p.mass_normalization = QUDA_KAPPA_NORMALIZATION;
  p.dirac_order = QUDA_DIRAC_ORDER;
  p.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
  p.clover_order = QUDA_PACKED_CLOVER_ORDER;
  p.cpu_prec = p.clover_cpu_prec = QUDA_DOUBLE_PRECISION;
  p.cuda_prec = QUDA_SINGLE_PRECISION;
  p.verbosity = p.verbosity_precondition = QUDA_SUMMARIZE;
  p.inv_type = QUDA_CG_INVERTER;
  p.solve_type = staggered ? QUDA_DIRECT_PC_SOLVE : QUDA_NORMOP_PC_SOLVE;
  p.solution_type = staggered ? QUDA_MATPC_SOLUTION : QUDA_MAT_SOLUTION;
  p.tol = 2 * std::numeric_limits<float>::epsilon();
  p.reliable_delta = p.tol_precondition = 0.1;
  p.maxiter_precondition = 10;
  p.gcrNkrylov = 8;
  p.max_res_increase = 3;
  p.solution_accumulator_pipeline = 0;
  p.ca_basis = p.ca_basis_precondition = QUDA_CHEBYSHEV_BASIS;
  return defaults;
}

// Options take effect in the order of their declaration, so --xdim beats --sdim, which beats --dim.
void add_geometry(CLI::App& app, Options& o, Extra& extra) {
  Group add(app, "Geometry");
  const CLI::Range extent(1, max_extent);
  add.value("--dim", o.dim, "Extents on each rank: x y z t")->check(extent);
  app.add_option_function<int>(
         "--sdim", [&o](int n) { std::fill_n(o.dim.begin(), 3, n); }, "The x, y and z extents")
      ->check(extent);
  add.value("--gridsize", o.grid, "Ranks along x y z t")->check(extent);
  for (int mu = 0; mu < 4; mu++) {
    const std::string axis(1, "xyzt"[mu]);
    add.count("--" + axis + "dim", o.dim[mu], max_extent, "The " + axis + " extent");
    add.count("--" + axis + "gridsize", o.grid[mu], max_extent, "Ranks along " + axis);
  }
  add.count("--Lsdim", o.parameters.invert.Ls, QUDA_MAX_DWF_LS, "The fifth extent");
  add.choice("--rank-order", o.x_rank_fastest, {{"col", false}, {"row", true}}, "col: t runs fastest; row: x does");
  add.value("--partition", o.partition, "Use halos even on one rank along x (1), y (2), z (4), t (8)")
      ->check(CLI::Range(0, 15));
  add.value("--grid-partition", extra.split_grid, "Sub-grids that share out the sources")->check(extent);
  add.value("--device", o.device, "The device; -1 chooses by rank");
}

void add_storage(CLI::App& app, Options& o, Extra& extra) {
  Group add(app, "Storage");
  QudaGaugeParam& g = o.parameters.gauge;
  QudaInvertParam& p = o.parameters.invert;
  add.choice("--prec", p.cuda_prec, precisions, "Outer precision");
  add.choice("--prec-sloppy", p.cuda_prec_sloppy, precisions, "Precision of the iteration");
  add.choice("--prec-precondition", p.cuda_prec_precondition, precisions, "Precision of the preconditioner");
  add.choice("--prec-refine", p.cuda_prec_refinement_sloppy, precisions, "Precision in which shifts are polished");
  add.choice("--prec-eigensolver", p.cuda_prec_eigensolver, precisions, "Precision of the eigensolver");
  add.choice("--prec-null", extra.null_precision, precisions, "Precision of multigrid's vectors");
  add.choice("--recon", g.reconstruct, reconstructions, "Reals stored for each link");
  add.choice("--recon-sloppy", g.reconstruct_sloppy, reconstructions, "The same for the iteration");
  add.choice("--recon-precondition", g.reconstruct_precondition, reconstructions, "The same for the preconditioner");
  add.choice("--recon-eigensolver", g.reconstruct_eigensolver, reconstructions, "The same for the eigensolver");
  add.value("--use", o.use, "Force read paths or a transport, as QUIVER_USE does: links=stream,spinor=texture");
}

void add_run(CLI::App& app, Options& o) {
  Group add(app, "Run");
  add.value("--test", o.test, "The operation or kernel to run");
  add.value("--verify", o.verify, "Check results on the host");
  add.value("--enable-testing", o.enable_testing, "Run the whole test matrix; an option that is given fixes its axis");
  add.choice("--verbosity", o.parameters.invert.verbosity, verbosities, "How much the library prints");
  add.count("--niter", o.niter, std::numeric_limits<int>::max(),
            "Repeats of a timing, and the most iterations of a solve");
  add.count("--nsrc", o.nsrc, QUDA_MAX_MULTI_SRC, "Sources");
  add.count("--nsrc-tile", o.nsrc_tile, QUDA_MAX_MULTI_SRC, "Sources in each solve");
  add.count("--msrc", o.msrc, QUDA_MAX_MULTI_SRC, "Vectors in the second set of a block kernel");
  add.count("--msrc-tile", o.msrc_tile, QUDA_MAX_MULTI_SRC, "How many of those at once");
  add.count("--batch", o.batch, QUDA_MAX_MULTI_SRC, "Right-hand sides in each field of blas_test");
  add.value("--load-gauge", o.load_gauge, "Read links from this file; otherwise they are random");
  add.value("--save-gauge", o.save_gauge, "Write the links to this ILDG file");
  add.value("--unit-gauge", o.unit_gauge, "Use unit links");
}

void add_operator(CLI::App& app, Options& o, Extra& extra) {
  Group add(app, "Operator");
  QudaGaugeParam& g = o.parameters.gauge;
  QudaInvertParam& p = o.parameters.invert;
  add.choice("--dslash-type", p.dslash_type, actions, "The action; hisq is asqtad with --compute-fat-long true");
  add.choice("--matpc", p.matpc_type, matpc_types, "The even-odd form");
  app.add_flag("--dagger", extra.dagger, "Use the adjoint");
  add.value("--mass", p.mass, "The quark mass");
  app.add_option("--kappa", p.kappa, "The hopping parameter, in place of the mass");
  add.choice("--mass-normalization", p.mass_normalization, normalizations, "For Wilson types");
  add.value("--anisotropy", g.anisotropy, "Divides the spatial links")->check(CLI::PositiveNumber);
  add.choice("--fermion-t-boundary", g.t_boundary, boundaries, "The boundary condition in time");
  add.value("--clover-csw", p.clover_csw, "c_sw");
  add.value("--clover-coeff", p.clover_coeff, "kappa c_sw, if not 0");
  add.truth("--compute-clover", p.compute_clover, "Compute the clover term from the links; otherwise it is random");
  add.truth("--compute-clover-trlog", p.compute_clover_trlog, "Also compute its trace-log");
  add.value("--compute-fat-long", o.compute_fat_long, "Smear the links as HISQ does; otherwise fat links are random");
  add.value("--epsilon-naik", o.epsilon_naik, "The correction to the Naik term");
  add.value("--tadpole-coeff", g.tadpole_coeff, "u0")->check(CLI::PositiveNumber);
  add.value("--mu", p.mu, "The twisted mass");
  add.value("--epsilon", p.epsilon, "The splitting of a twisted doublet");
  add.choice("--flavor", p.twist_flavor, flavors, "Twisted flavours");
  add.value("--m5", p.m5, "Minus the height of the domain wall");
  add.value("--b5", extra.b5, "Moebius b");
  add.value("--c5", extra.c5, "Moebius c");
  add.value("--laplace3D", p.laplace3D, "The directions of the Laplacian: 3 leaves out t, and 4 keeps it");
}

void add_solver(CLI::App& app, Options& o, Extra& extra) {
  Group add(app, "Solver");
  QudaInvertParam& p = o.parameters.invert;
  add.choice("--inv-type", p.inv_type, solvers, "The method");
  add.choice("--solve-type", p.solve_type, solve_types, "The system to iterate on");
  add.choice("--solution-type", p.solution_type, solution_types, "The equation to solve");
  add.value("--tol", p.tol, "Target for the relative residual; 0 for none")->check(CLI::NonNegativeNumber);
  add.value("--tolhq", p.tol_hq, "Target for the heavy-quark residual; 0 for none")->check(CLI::NonNegativeNumber);
  add.value("--reliable-delta", p.reliable_delta, "Recompute the residual when it has fallen by this factor");
  add.truth("--alternative-reliable", p.use_alternative_reliable, "Recompute it on an estimate of the error instead");
  add.value("--max-res-increase", p.max_res_increase, "Rises of the true residual allowed in a row");
  add.value("--max-res-increase-total", p.max_res_increase_total, "Rises allowed in all");
  add.value("--ngcrkrylov", p.gcrNkrylov, "GCR's restart length, BiCGStab's l, or the size of an s-step basis");
  add.value("--pipeline", p.pipeline, "A hint to fuse reductions");
  add.value("--solution-pipeline", p.solution_accumulator_pipeline, "A hint to fuse updates of the solution");
  add.choice("--ca-basis-type", p.ca_basis, ca_bases, "The s-step basis");
  add.value("--cheby-basis-eig-min", p.ca_lambda_min, "The bottom of its interval");
  add.value("--cheby-basis-eig-max", p.ca_lambda_max, "The top; estimated if negative");
  add.count("--multishift", extra.shifts, QUDA_MAX_MULTI_SHIFT, "Shifts");
  add.list("--multishift-shifts", o.multishift_shifts, "Their values; by default 0.01 i^2");
  add.list("--multishift-masses", o.multishift_masses, "Staggered masses; by default mass + 0.01 i^2");
  add.list("--multishift-tols", o.multishift_tols, "Their targets; by default --tol");
  add.list("--multishift-tols-hq", o.multishift_tols_hq, "Their heavy-quark targets; by default --tolhq");
}

void add_preconditioner(CLI::App& app, QudaInvertParam& p, Extra& extra) {
  Group add(app, "Preconditioner");
  add.choice("--precon-type", p.inv_type_precondition, solvers, "The inner solver");
  add.choice("--precon-schwarz-type", p.schwarz_type, schwarz_types, "Domain decomposition");
  add.value("--precon-schwarz-cycle", p.precondition_cycle, "Its sweeps");
  add.value("--tol-precondition", p.tol_precondition, "The inner solver's target");
  add.value("--maxiter-precondition", p.maxiter_precondition, "Its most iterations");
  add.choice("--verbosity-precondition", p.verbosity_precondition, verbosities, "How much it prints");
  add.choice("--ca-basis-type-precondition", p.ca_basis_precondition, ca_bases, "Its s-step basis");
  add.value("--cheby-basis-eig-min-precondition", p.ca_lambda_min_precondition, "The bottom of that one's interval");
  add.value("--cheby-basis-eig-max-precondition", p.ca_lambda_max_precondition, "The top");
  add.value("--inv-multigrid", extra.multigrid, "Ask for multigrid");
  add.value("--inv-deflate", extra.deflate, "Deflate low modes");
}

// Whole families of options are hints, or configure features that the library refuses, so their values cannot matter.
std::vector<std::string> ignorable(const std::vector<std::string>& words) {
  constexpr std::array families{"--mg-", "--eig-", "--df-", "--madwf-", "--eofa-", "--legacy-test-info"};
  std::vector<std::string> names;
  for (const std::string& word : words) {
    if (!word.starts_with("--") && !names.empty()) continue; // a value
    if (std::none_of(families.begin(), families.end(), [&](const char* start) { return word.starts_with(start); }))
      throw std::invalid_argument("'" + word + "' is not an option; --help lists them");
    names.push_back(word);
  }
  return names;
}

void override_from_environment(std::array<int, 4>& grid, const std::string& name) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr || *text == '\0') return;
  std::istringstream words(text);
  for (int& n : grid)
    if (!(words >> n) || n < 1 || n > max_extent)
      throw std::invalid_argument(name + " is '" + text +
                                  "'; it must be four numbers from 1 to 512, such as '1 1 1 2'");
}

// The programs accept all options, so those that the others leave without effect are named in the table of settings.
void name_idle_options(Options& o, const Extra& extra) {
  const QudaInvertParam& p = o.parameters.invert;
  const bool shifted = extra.shifts > 1;
  const bool staggered = reference::is_staggered(p);
  const std::pair<std::string_view, bool> idle_if[] = {
      {"--clover-c", p.compute_clover == 0},
      {"--eig-", !extra.deflate && !o.program.finds_eigenpairs},
      {"--dagger", o.program.finds_eigenpairs},
      {"--mg-", !extra.multigrid},
      {"--multishift-", !shifted},
      {"--multishift-shifts", staggered},
      {"--multishift-masses", !staggered},
      {"--inv-type", shifted},
      {"--unit-gauge", !o.load_gauge.empty()},
  };
  for (const std::string& name : o.on_command_line)
    if (std::ranges::any_of(idle_if, [&](const auto& rule) { return rule.second && name.starts_with(rule.first); }))
      o.ignored.push_back(name);
}

void protect_gauge_file(const Options& o) {
  const auto protect = [&](const char* option, const std::string& output) {
    std::error_code missing;
    if (std::filesystem::equivalent(output, o.load_gauge, missing))
      throw std::invalid_argument(
          fmt::format("{} would replace '{}', which --load-gauge reads; choose another name", option, output));
  };
  protect("--save-gauge", o.save_gauge);
  protect("--eig-save-vec", o.eigen.vec_outfile);
  for (const auto& output : o.multigrid.given.vec_outfile) protect("--mg-save-vec", output);
}

// Fills in what follows from several options together.
void finish(Options& o, Extra& extra) {
  override_from_environment(o.grid, "QUDA_TEST_GRID_SIZE");
  override_from_environment(extra.split_grid, "QUDA_TEST_GRID_PARTITION");
  std::copy(o.dim.begin(), o.dim.end(), o.parameters.gauge.X);

  QudaInvertParam& p = o.parameters.invert;
  std::copy(extra.split_grid.begin(), extra.split_grid.end(), p.split_grid);
  const bool wall = reference::is_domain_wall(p);
  const double diagonal = 1 + 3 / o.parameters.gauge.anisotropy;
  if (!o.given("--kappa"))
    p.kappa = p.dslash_type == QUDA_LAPLACE_DSLASH ? 1 / (8 + p.mass) : 0.5 / (wall ? 5 + p.m5 : diagonal + p.mass);
  else if (!wall)
    p.mass = 0.5 / p.kappa - diagonal;
  p.dagger = extra.dagger ? QUDA_DAG_YES : QUDA_DAG_NO;
  std::fill_n(p.b_5, p.Ls, extra.b5);
  std::fill_n(p.c_5, p.Ls, extra.c5);
  p.maxiter = o.niter;
  if (!std::isfinite(p.tol) || !std::isfinite(p.tol_hq))
    throw std::invalid_argument(fmt::format("--tol is {} and --tolhq is {}; both must be finite", p.tol, p.tol_hq));
  p.num_offset = extra.shifts > 1 ? extra.shifts : 0;
  if (extra.multigrid) p.inv_type_precondition = QUDA_MG_INVERTER;
  if (!o.given("--eig-n-conv") || o.eigen.n_conv == -1) o.eigen.n_conv = o.eigen.n_ev;
  if (extra.deflate) {
    static QudaEigParam eigenproblem = o.eigen; // it keeps the space from solve to solve
    p.eig_param = &eigenproblem;
  }
}

} // namespace

std::vector<QudaDslashType> Options::action_axis() const {
  const QudaDslashType chosen = parameters.invert.dslash_type;
  if (program.staggered) return axis("--dslash-type", chosen, {QUDA_STAGGERED_DSLASH, QUDA_ASQTAD_DSLASH});
  return axis("--dslash-type", chosen, {QUDA_WILSON_DSLASH, QUDA_CLOVER_WILSON_DSLASH});
}

std::optional<Options> parse_options(int argc, char** argv, const Program& program) {
  Options options;
  options.program = program;
  options.parameters = default_parameters(program.staggered);
  Extra extra;

  CLI::App app(program.description);
  app.allow_extras()->footer(
      "Other options that start with --mg-, --eig-, --df-, --madwf- or --eofa- are accepted and ignored.");
  app.option_defaults()->take_last();
  add_geometry(app, options, extra);
  add_storage(app, options, extra);
  add_run(app, options);
  add_operator(app, options, extra);
  add_solver(app, options, extra);
  add_preconditioner(app, options.parameters.invert, extra);
  add_multigrid(app, options.multigrid);
  add_eigensolver(app, options.eigen, options.parameters.invert, program.staggered);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  }

  options.ignored = ignorable(app.remaining());
  for (const CLI::Option* option : app.parse_order()) options.on_command_line.insert(option->get_name());
  if (options.given("--dslash-type") && app["--dslash-type"]->as<std::string>() == "hisq")
    options.compute_fat_long = true;
  finish(options, extra);
  name_idle_options(options, extra);
  protect_gauge_file(options);
  return options;
}

} // namespace quiver::programs
