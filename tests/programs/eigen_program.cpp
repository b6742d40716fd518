// Computes eigenpairs, and recomputes every residual on the host.
#include "programs/problem.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>

namespace quiver::programs {
namespace {

using reference::Spinor;

// Whether every pair meets the tolerance, and Lanczos's vectors are orthonormal.
bool eigenpairs_hold(const Session& session, Problem& problem, Parameters parameters, QudaEigParam eig) {
  QudaInvertParam& p = parameters.invert;
  p.mass_normalization = QUDA_KAPPA_NORMALIZATION;
  p.solution_type = eig.use_pc == QUDA_BOOLEAN_TRUE ? QUDA_MATPC_SOLUTION : QUDA_MAT_SOLUTION;
  p.dagger = eig.use_dagger == QUDA_BOOLEAN_TRUE ? QUDA_DAG_YES : QUDA_DAG_NO;
  problem.load(parameters);
  eig.invert_param = &p;
  const bool singular = eig.compute_svd == QUDA_BOOLEAN_TRUE;
  const Spinor shape = session.ranks.local(problem.source(p, reference::vector_sites(p), 0));
  const double bytes = 16.0 * static_cast<double>(shape.values.size()) * eig.n_conv * (singular ? 2 : 1);
  const double present = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (eig.n_conv < 1 || bytes > present)
    throw std::invalid_argument(
        fmt::format("{} eigenpairs were asked for; there must be at least 1, and their {:.1f} GB "
                    "must fit in this machine's {:.1f} GB",
                    eig.n_conv, bytes / 1e9, present / 1e9));
  std::vector<Spinor> vectors(static_cast<std::size_t>(eig.n_conv) * (singular ? 2 : 1), shape);
  std::vector<std::complex<double>> values(eig.n_conv);
  eigensolveQuda(addresses(vectors).data(), reinterpret_cast<QuiverComplex*>(values.data()), &eig);
  session.print("Done: {} applications / {:g} secs = {:g} Gflops", p.iter, p.secs, p.gflops / p.secs);

  const reference::Operator k = problem.host_operator(p);
  QudaInvertParam turned = p;
  turned.dagger = p.dagger == QUDA_DAG_YES ? QUDA_DAG_NO : QUDA_DAG_YES;
  const reference::Operator adjoint = problem.host_operator(turned);
  const auto apply = [&](const Spinor& v) {
    return eig.use_norm_op == QUDA_BOOLEAN_TRUE ? adjoint.mat(k.mat(v)) : k.mat(v);
  };
  const double epsilon = p.cuda_prec_eigensolver == QUDA_DOUBLE_PRECISION ? 0x1p-52 : 0x1p-23;
  const Spinor noise = problem.source(p, reference::vector_sites(p), 0);
  const double bound =
      eig.tol + (session.options.verify ? 4 * epsilon * std::sqrt(norm2(apply(noise)) / norm2(noise)) : 0);
  const bool lanczos = eig.eig_type == QUDA_EIG_TR_LANCZOS || eig.eig_type == QUDA_EIG_BLK_TR_LANCZOS;
  bool passed = true;
  std::optional<Spinor> before;
  for (int i = 0; i < eig.n_conv; i++) {
    const std::string line = fmt::format("{} {} = ({:+.12e}, {:+.12e})", singular ? "Singular value" : "Eigenvalue", i,
                                         values[i].real(), values[i].imag());
    if (!session.options.verify) {
      session.print("{}", line);
      continue;
    }
    const Spinor v = session.ranks.gather(std::move(vectors[i]));
    double residual = std::sqrt(norm2(apply(v) - (singular ? values[i] * values[i] : values[i]) * v));
    if (singular)
      residual =
          std::max(residual, std::sqrt(norm2(k.mat(v) - values[i] * session.ranks.gather(vectors[eig.n_conv + i]))));
    const double overlap = std::abs(norm2(v) - 1) + (lanczos && before ? std::abs(dot(*before, v)) : 0);
    session.print("{}, host residual = {:e}", line, residual);
    if (!(residual <= bound)) session.print("FAILED: the host's residual is above {:e}", bound), passed = false;
    if (!(overlap <= 1000 * epsilon)) session.print("FAILED: it is orthonormal only to {:e}", overlap), passed = false;
    before = v;
  }
  return passed;
}

} // namespace

int eigen_program(const Session& session) {
  Problem problem(session);
  const Options& options = session.options;
  if (!options.enable_testing)
    return eigenpairs_hold(session, problem, options.parameters, options.eigen) ? EXIT_SUCCESS : EXIT_FAILURE;
  const Spellings<QudaEigType> methods{{"trlm", QUDA_EIG_TR_LANCZOS},
                                       {"blktrlm", QUDA_EIG_BLK_TR_LANCZOS},
                                       {"iram", QUDA_EIG_IR_ARNOLDI},
                                       {"blkiram", QUDA_EIG_BLK_IR_ARNOLDI}};
  for (const auto& [name, method] : methods)
    for (const auto end : options.axis("--eig-spectrum", options.eigen.spectrum,
                                       std::vector{QUDA_SPECTRUM_SR_EIG, QUDA_SPECTRUM_LR_EIG})) {
      if (options.given("--eig-type") && method != options.eigen.eig_type) continue;
      QudaEigParam eig = options.eigen;
      eig.eig_type = method;
      eig.spectrum = end;
      add_case("EigensolveTest", fmt::format("verify/{}_spectrum_{}", name, static_cast<int>(end)),
               [&, eig] { EXPECT_TRUE(eigenpairs_hold(session, problem, options.parameters, eig)); });
    }
  return run_cases();
}

} // namespace quiver::programs
