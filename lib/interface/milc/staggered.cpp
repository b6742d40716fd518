// MILC's staggered operator, solves and link smearing.
#include "interface/milc/staggered.hpp"

namespace quiver::api::milc {

QudaInvertParam staggered_param(const LinkArrays& links, int precision, QudaParity parity) {
  QudaInvertParam param = invert_param(links.precision, precision);
  param.dslash_type = links.three_link != nullptr ? QUDA_ASQTAD_DSLASH : QUDA_STAGGERED_DSLASH;
  param.mass = 0;
  param.mass_normalization = QUDA_MASS_NORMALIZATION;
  param.solution_type = QUDA_MATPC_SOLUTION;
  param.solve_type = QUDA_DIRECT_PC_SOLVE;
  param.matpc_type = choose<QudaMatPCType>(
      parity, "evenodd", {{QUDA_EVEN_PARITY, QUDA_MATPC_EVEN_EVEN}, {QUDA_ODD_PARITY, QUDA_MATPC_ODD_ODD}});
  param.inv_type = QUDA_CG_INVERTER;
  return param;
}

std::vector<void*> halves_of(Session& session, void* const* vectors, int count, const char* what,
                             const QudaInvertParam& param, Parity parity) {
  const std::int64_t offset = std::int64_t{6} * param.cpu_prec * lattice_of(session).half_volume() * index_of(parity);
  std::vector<void*> halves;
  for (void* vector : pointers_of(vectors, count, what)) halves.push_back(static_cast<std::byte*>(vector) + offset);
  return halves;
}

namespace {

constexpr int links_have_changed = -1;

// A solve in single precision takes its true residuals in double, which costs little and reaches tighter tolerances.
QudaInvertParam solve_param(Session& session, const LinkArrays& links, int precision, QudaParity parity) {
  QudaInvertParam param = staggered_param(links, precision, parity);
  const std::string keep_single = agreed_variable(session.context.comm, "QUDA_MILC_OVERRIDE_DOUBLE_MULTISHIFT");
  if (keep_single.empty() || keep_single == "0") param.cuda_prec = QUDA_DOUBLE_PRECISION;
  return param;
}

struct Results {
  double* residual;
  double* heavy_quark;
  int* iterations;

  void require_pointers() const {
    require_pointer(residual, "the residual");
    require_pointer(heavy_quark, "the heavy-quark residual");
    require_pointer(iterations, "the iteration count");
  }
};

void invert(Session& session, const LinkArrays& links, int precision, double mass, const QudaInvertArgs_t& args,
            double tol, double tol_hq, void** source_array, void** solution_array, int count, const Results& results,
            const QudaEigensolverArgs_t* deflation = nullptr) {
  require(count >= 1, "there are {} sources; there must be at least 1", count);
  results.require_pointers();
  QudaInvertParam param = solve_param(session, links, precision, args.evenodd);
  set_solver(param, args, tol, tol_hq);
  param.mass = mass;
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  std::vector<void*> sources = halves_of(session, source_array, count, "source", param, parity_of(args.evenodd));
  std::vector<void*> solutions = halves_of(session, solution_array, count, "solution", param, parity_of(args.evenodd));

  int most = 0;
  const auto solve_all = [&] {
    for (int first = 0; first < count; first += QUDA_MAX_MULTI_SRC) {
      param.num_src = std::min(count - first, QUDA_MAX_MULTI_SRC);
      invertMultiSrcQuda(&solutions[first], &sources[first], &param);
      most = std::max(most, param.iter);
    }
  };
  session.state<LinkCache>().use(session, links, *results.iterations == links_have_changed, [&] {
    deflation != nullptr ? with_deflation(session, param, *deflation, solve_all) : solve_all();
  });
  *results.residual = param.true_res[param.num_src - 1];
  *results.heavy_quark = param.true_res_hq[param.num_src - 1];
  *results.iterations = most;
}

void smear(Session& session, int precision, const double* coefficients, void* links, void* fat, void* three_link,
           void* unitarised) {
  QudaGaugeParam param = gauge_param(session, precision);
  session.state<LinkCache>().drop();
  computeKSLinkQuda(fat, three_link, unitarised, links, const_cast<double*>(coefficients), &param);
}

} // namespace
} // namespace quiver::api::milc

using namespace quiver;
using namespace quiver::api;
using namespace quiver::api::milc;

void qudaDslash(int host_precision, int precision, QudaInvertArgs_t args, const void* fat_links, const void* long_links,
                void* source, void* result, int* reload) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(reload, "the reload signal");
    const LinkArrays links{host_precision, fat_links, long_links};
    QudaInvertParam param = staggered_param(links, precision, args.evenodd);
    const Parity to = parity_of(args.evenodd);
    void* in = halves_of(session, &source, 1, "source", param, opposite(to))[0];
    void* out = halves_of(session, &result, 1, "result", param, to)[0];
    session.state<LinkCache>().use(session, links, *reload == links_have_changed,
                                   [&] { dslashQuda(out, in, &param, args.evenodd); });
  });
}

void qudaInvert(int host_precision, int precision, double mass, QudaInvertArgs_t args, double tol, double tol_hq,
                const void* fat_links, const void* long_links, void* source, void* solution, double* residual,
                double* residual_hq, int* iterations) {
  guarded(__func__, [&] {
    qudaInvertMsrc(host_precision, precision, mass, args, tol, tol_hq, fat_links, long_links, &source, &solution,
                   residual, residual_hq, iterations, 1);
  });
}

void qudaInvertMsrc(int host_precision, int precision, double mass, QudaInvertArgs_t args, double tol, double tol_hq,
                    const void* fat_links, const void* long_links, void** sources, void** solutions, double* residual,
                    double* residual_hq, int* iterations, int count) {
  with_layout(__func__, [&](Session& session) {
    invert(session, {host_precision, fat_links, long_links}, precision, mass, args, tol, tol_hq, sources, solutions,
           count, {residual, residual_hq, iterations});
  });
}

void qudaInvertDeflatable(int host_precision, int precision, double mass, QudaInvertArgs_t args,
                          QudaEigensolverArgs_t deflation, double tol, double tol_hq, const void* fat_links,
                          const void* long_links, void* source, void* solution, double* residual, double* residual_hq,
                          int* iterations) {
  guarded(__func__, [&] {
    qudaInvertMsrcDeflatable(host_precision, precision, mass, args, deflation, tol, tol_hq, fat_links, long_links,
                             &source, &solution, residual, residual_hq, iterations, 1);
  });
}

void qudaInvertMsrcDeflatable(int host_precision, int precision, double mass, QudaInvertArgs_t args,
                              QudaEigensolverArgs_t deflation, double tol, double tol_hq, const void* fat_links,
                              const void* long_links, void** sources, void** solutions, double* residual,
                              double* residual_hq, int* iterations, int count) {
  with_layout(__func__, [&](Session& session) {
    invert(session, {host_precision, fat_links, long_links}, precision, mass, args, tol, tol_hq, sources, solutions,
           count, {residual, residual_hq, iterations}, deflation.n_ev_deflate > 0 ? &deflation : nullptr);
  });
}

void qudaMultishiftInvert(int host_precision, int precision, int count, double* offsets, QudaInvertArgs_t args,
                          const double* tols, const double* tols_hq, const void* fat_links, const void* long_links,
                          void* source, void** solutions, double* residuals, double* residuals_hq, int* iterations) {
  with_layout(__func__, [&](Session& session) {
    Results{residuals, residuals_hq, iterations}.require_pointers();
    const LinkArrays links{host_precision, fat_links, long_links};
    QudaInvertParam param = solve_param(session, links, precision, args.evenodd);
    set_shifts(param, args, count, offsets, tols, tols_hq);
    void* b = halves_of(session, &source, 1, "source", param, parity_of(args.evenodd))[0];
    std::vector<void*> x = halves_of(session, solutions, count, "solution", param, parity_of(args.evenodd));
    session.state<LinkCache>().use(session, links, *iterations == links_have_changed,
                                   [&] { invertMultiShiftQuda(x.data(), b, &param); });
    std::copy_n(param.true_res_offset, count, residuals);
    std::copy_n(param.true_res_hq_offset, count, residuals_hq);
    *iterations = param.iter;
  });
}

void qudaLoadKSLink(int precision, QudaFatLinkArgs_t /*args*/, const double coefficients[6], void* links,
                    void* fat_links, void* long_links) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(fat_links, "the fat links");
    smear(session, precision, coefficients, links, fat_links, long_links, nullptr);
  });
}

void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t /*args*/, const double coefficients[6], void* links,
                            void* fat_links, void* unitarized_links) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(unitarized_links, "the unitarised links");
    smear(session, precision, coefficients, links, fat_links, nullptr, unitarized_links);
  });
}
