#include "programs/eigen_options.hpp"

#include "programs/spellings.hpp"

#include <CLI/CLI.hpp>

namespace quiver::programs {
namespace {

template <class Value>
void add_word(CLI::App& app, const std::string& name, Value& target, const Spellings<Value>& words,
              const std::string& help) {
  std::vector<std::string> names;
  for (const auto& word : words) names.push_back(word.first);
  const auto store = [&target, words](const std::string& text) {
    target = std::ranges::find(words, text, &Spellings<Value>::value_type::first)->second;
  };
  app.add_option_function<std::string>(name, store, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->default_str(spell(words, target));
}

void add_switch(CLI::App& app, const std::string& name, QudaBoolean& target, const std::string& help) {
  const auto store = [&target](bool on) { target = on ? QUDA_BOOLEAN_TRUE : QUDA_BOOLEAN_FALSE; };
  app.add_option_function<bool>(name, store, help)->default_str(target == QUDA_BOOLEAN_TRUE ? "true" : "false");
}

void add_vector_file(CLI::App& app, const std::string& name, char (&target)[256], const std::string& help) {
  const auto store = [name, &target](const std::string& path) {
    if (path.size() >= sizeof target)
      throw CLI::ValidationError(name, "the path has " + std::to_string(path.size()) + " bytes, and may have 255");
    target[path.copy(target, path.size())] = '\0';
  };
  app.add_option_function<std::string>(name, store, help)->type_name("FILE");
}

} // namespace

void add_eigensolver(CLI::App& app, QudaEigParam& eig, QudaInvertParam& solve, bool staggered) {
  eig.spectrum = QUDA_SPECTRUM_SR_EIG;
  eig.n_ev = 16;
  eig.block_size = 4;
  eig.tol = staggered ? 1e-4 : 1e-5;
  eig.max_restarts = 1000;
  eig.use_poly_acc = eig.preserve_deflation = QUDA_BOOLEAN_TRUE;
  (staggered ? eig.use_pc : eig.use_norm_op) = QUDA_BOOLEAN_TRUE;

  app.option_defaults()->group("Eigensolver and deflation");
  const auto number = [&](const char* name, auto& target, const char* help) {
    app.add_option(name, target, help)->capture_default_str();
  };
  add_word(app, "--eig-type", eig.eig_type,
           {{"trlm", QUDA_EIG_TR_LANCZOS},
            {"blktrlm", QUDA_EIG_BLK_TR_LANCZOS},
            {"iram", QUDA_EIG_IR_ARNOLDI},
            {"blkiram", QUDA_EIG_BLK_IR_ARNOLDI}},
           "Lanczos or Arnoldi, plain or in blocks");
  add_word(app, "--eig-spectrum", eig.spectrum,
           {{"SR", QUDA_SPECTRUM_SR_EIG},
            {"LR", QUDA_SPECTRUM_LR_EIG},
            {"SM", QUDA_SPECTRUM_SM_EIG},
            {"LM", QUDA_SPECTRUM_LM_EIG},
            {"SI", QUDA_SPECTRUM_SI_EIG},
            {"LI", QUDA_SPECTRUM_LI_EIG}},
           "The smallest or largest real part, modulus or imaginary part");
  number("--eig-n-ev", eig.n_ev, "Eigenpairs, unless --eig-n-conv is given");
  number("--eig-n-conv", eig.n_conv, "Eigenpairs; --eig-n-ev if -1");
  number("--eig-n-kr", eig.n_kr, "Vectors in the Krylov space; chosen if 0");
  number("--eig-n-ev-deflate", eig.n_ev_deflate, "Those of the pairs that deflate; all if negative");
  number("--eig-block-size", eig.block_size, "Vectors in a block");
  number("--eig-tol", eig.tol, "Bound on |A v - lambda v|");
  number("--eig-max-restarts", eig.max_restarts, "Most restarts");
  add_switch(app, "--eig-require-convergence", eig.require_convergence, "Failing to converge is an error");
  add_switch(app, "--eig-use-poly-acc", eig.use_poly_acc, "Accelerate Lanczos with a Chebyshev polynomial");
  number("--eig-poly-deg", eig.poly_deg, "Its degree; chosen if 0");
  number("--eig-amin", eig.a_min, "The bottom of the interval that it damps; chosen if 0");
  number("--eig-amax", eig.a_max, "The top; chosen if 0");
  add_switch(app, "--eig-use-pc", eig.use_pc, "Take the even-odd operator");
  add_switch(app, "--eig-use-dagger", eig.use_dagger, "Take its adjoint");
  add_switch(app, "--eig-use-normop", eig.use_norm_op, "Take its normal form");
  add_switch(app, "--eig-compute-svd", eig.compute_svd, "Compute singular values and vectors");
  add_switch(app, "--eig-compute-gamma5", eig.compute_gamma5, "Ask for gamma_5 M");
  add_vector_file(app, "--eig-load-vec", eig.vec_infile, "Read the vectors");
  add_vector_file(app, "--eig-save-vec", eig.vec_outfile, "Write the vectors");
  add_word(app, "--eig-save-prec", eig.save_prec, precisions, "Precision of that file");
  number("--df-tol-restart", solve.tol_restart, "A solve deflates again once its residual has fallen by this factor");
}

} // namespace quiver::programs
