#include "programs/multigrid.hpp"

#include "interface/param_unset.hpp"
#include "programs/session.hpp"

#include <CLI/CLI.hpp>

namespace quiver::programs {
namespace {

// An option that takes a level and then its values, and may be repeated.
template <class... Values, class Store>
void per_level(CLI::App& app, const std::string& name, const std::string& values, const std::string& help,
               Store store) {
  const auto take = [name, store](const std::vector<std::tuple<int, Values...>>& uses) {
    for (const auto& use : uses) {
      if (const int level = std::get<0>(use); level < 0 || level >= QUDA_MAX_MG_LEVEL)
        throw CLI::ValidationError(name, fmt::format("level {} is not from 0 to {}", level, QUDA_MAX_MG_LEVEL - 1));
      std::apply(store, use);
    }
  };
  app.add_option_function<std::vector<std::tuple<int, Values...>>>(name, take, help)
      ->take_all()
      ->allow_extra_args(false)
      ->option_text("LEVEL " + values);
}

template <class Value>
void number(CLI::App& app, const std::string& name, Value (&member)[QUDA_MAX_MG_LEVEL], const std::string& help) {
  per_level<Value>(app, name, "VALUE", help, [&member](int level, Value value) { member[level] = value; });
}

void file(CLI::App& app, const std::string& name, char (&paths)[QUDA_MAX_MG_LEVEL][256],
          QudaBoolean (&wanted)[QUDA_MAX_MG_LEVEL], const std::string& help) {
  per_level<std::string>(app, name, "FILE", help, [name, &paths, &wanted](int level, const std::string& path) {
    if (path.size() >= sizeof paths[level])
      throw CLI::ValidationError(name, fmt::format("the path has {} bytes, and may have 255", path.size()));
    paths[level][path.copy(paths[level], path.size())] = '\0';
    wanted[level] = QUDA_BOOLEAN_TRUE;
  });
}

QudaMultigridParam with_defaults(QudaMultigridParam p) {
  const auto usual = [](auto& member, auto value) { member = value_or(member, value); };
  usual(p.n_level, 2);
  for (int l = 0; l < QUDA_MAX_MG_LEVEL; l++) {
    for (int mu = 0; mu < 4; mu++) usual(p.geo_block_size[l][mu], 4);
    usual(p.n_vec[l], 24);
    usual(p.nu_pre[l], 2);
    usual(p.nu_post[l], 2);
    usual(p.smoother[l], QUDA_MR_INVERTER);
    usual(p.coarse_solver_tol[l], 0.25);
    usual(p.coarse_solver_maxiter[l], 100);
  }
  return p;
}

int deflated_vectors(const MultigridOptions& o, int level) {
  for (const int count : {o.n_ev_deflate[level], o.n_conv[level], value_or(o.given.n_vec[level], 0), o.n_ev[level]})
    if (count != 0) return count;
  return 24;
}

} // namespace

void add_multigrid(CLI::App& app, MultigridOptions& options) {
  QudaMultigridParam& p = options.given;
  app.option_defaults()->group("Multigrid");
  app.add_option("--mg-auto", options.automatic,
                 "Let the library choose what no option gives, in place of the defaults");
  app.add_option("--mg-levels", p.n_level, "Levels (2)");
  per_level<int, int, int, int>(
      app, "--mg-block-size", "X Y Z T", "The block (4 4 4 4)",
      [&p](int level, auto... block) { std::ranges::copy(std::array{block...}, p.geo_block_size[level]); });
  number(app, "--mg-nvec", p.n_vec, "Near-null vectors (24)");
  number(app, "--mg-nu-pre", p.nu_pre, "Smoothing steps before the coarse correction (2)");
  number(app, "--mg-nu-post", p.nu_post, "And after it (2)");
  per_level<std::string>(
      app, "--mg-smoother", "NAME", "mr (the default) or ca-gcr", [&p](int level, const std::string& name) {
        const auto found = std::ranges::find(solvers, name, &Spellings<QudaInverterType>::value_type::first);
        if (found == solvers.end()) throw CLI::ValidationError("--mg-smoother", "'" + name + "' is not a solver");
        p.smoother[level] = found->second;
      });
  app.add_option("--mg-omega", options.omega, "The relaxation of mr (0.85)");
  number(app, "--mg-coarse-solver-tol", p.coarse_solver_tol, "The target of a coarse level's solver (0.25)");
  number(app, "--mg-coarse-solver-maxiter", p.coarse_solver_maxiter, "Its most iterations (100)");
  number(app, "--mg-mu-factor", p.mu_factor, "A coarse level's twisted mass over that of the lattice (1)");
  per_level<bool>(app, "--mg-eig", "BOOL", "Deflate the coarsest level (false)", [&p](int level, bool wanted) {
    p.use_eig_solver[level] = wanted ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE;
  });
  number(app, "--mg-eig-n-ev-deflate", options.n_ev_deflate, "The vectors to deflate (--mg-eig-n-conv)");
  number(app, "--mg-eig-n-conv", options.n_conv, "The same (--mg-nvec of that level, if given, or --mg-eig-n-ev)");
  number(app, "--mg-eig-n-ev", options.n_ev, "The same (24)");
  file(app, "--mg-load-vec", p.vec_infile, p.vec_load, "Read the vectors of all levels");
  file(app, "--mg-save-vec", p.vec_outfile, p.vec_store, "Write them");
}

Hierarchy::Hierarchy(const Session& session, QudaInvertParam& solve) {
  const MultigridOptions& options = session.options.multigrid;
  QudaInvertParam fine = solve;
  QudaMultigridParam p = options.automatic ? options.given : with_defaults(options.given);
  std::ranges::fill(p.omega, options.omega);
  std::array<QudaEigParam, QUDA_MAX_MG_LEVEL> eig{};
  for (int l = 0; l < QUDA_MAX_MG_LEVEL; l++) {
    eig[l] = newQudaEigParam();
    eig[l].n_conv = deflated_vectors(options, l);
    p.eig_param[l] = &eig[l];
  }
  p.invert_param = &fine;
  p.run_verify = session.options.verify ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE;
  solve.preconditioner = handle_ = newMultigridQuda(&p);
  session.print("MG Setup Done: {:g} secs, {:g} Gflops", fine.secs, fine.gflops / fine.secs);
}

} // namespace quiver::programs
