// MILC's clover solves. They use the resident links and clover term of quda.h.
#include "core/temporarily.hpp"
#include "interface/milc/params.hpp"

namespace quiver::api::milc {
namespace {

void load_links(Session& session, int host_precision, int precision, const QudaInvertArgs_t& args, const void* links) {
  QudaGaugeParam param = gauge_param(session, host_precision);
  param.cuda_prec = precision_of(precision, "the device precision");
  const auto& [x, y, z, t] = args.boundary_phase;
  if (x == 0 && y == 0 && z == 0 && (t == 0 || t == 1)) {
    param.t_boundary = t == 0 ? QUDA_PERIODIC_T : QUDA_ANTI_PERIODIC_T;
    param.reconstruct_sloppy = QUDA_RECONSTRUCT_12;
    // Links that were rounded to single precision are not unitary enough to be compressed in double.
    if (param.cpu_prec >= param.cuda_prec) param.reconstruct = QUDA_RECONSTRUCT_12;
  }
  loadGaugeQuda(const_cast<void*>(links), &param);
}

QudaInvertParam clover_param(int host_precision, int precision) {
  QudaInvertParam param = invert_param(host_precision, precision);
  param.dslash_type = QUDA_CLOVER_WILSON_DSLASH;
  param.mass_normalization = QUDA_KAPPA_NORMALIZATION;
  param.clover_order = QUDA_PACKED_CLOVER_ORDER;
  param.clover_cpu_prec = param.cpu_prec;
  param.clover_cuda_prec = param.cuda_prec;
  return param;
}

} // namespace
} // namespace quiver::api::milc

using namespace quiver;
using namespace quiver::api;
using namespace quiver::api::milc;

void qudaCloverInvert(int host_precision, int precision, double kappa, double /*clover_coefficient*/,
                      QudaInvertArgs_t args, double tol, double tol_hq, const void* links, void* clover,
                      void* clover_inverse, void* source, void* solution, double* residual, double* residual_hq,
                      int* iterations) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(source, "the source");
    require_pointer(solution, "the solution");
    require_pointer(residual, "the residual");
    require_pointer(residual_hq, "the heavy-quark residual");
    require_pointer(iterations, "the iteration count");
    require(links != nullptr || session.slots.contains(QUDA_WILSON_LINKS),
            "the pointer to the links is null, and none are resident; pass them, or call qudaLoadGaugeField first");
    require(clover != nullptr || session.clover != nullptr,
            "the pointer to the clover term is null, and none is resident; pass it, or call qudaLoadCloverField first");
    QudaInvertParam param = clover_param(host_precision, precision);
    set_solver(param, args, tol, tol_hq);
    param.kappa = kappa;
    param.solution_type = QUDA_MAT_SOLUTION;
    param.matpc_type = QUDA_MATPC_ODD_ODD;
    param.solve_type = choose<QudaSolveType>(
        args.solver_type, "solver_type",
        {{QUDA_BICGSTAB_INVERTER, QUDA_DIRECT_PC_SOLVE}, {QUDA_CG_INVERTER, QUDA_NORMOP_PC_SOLVE}});
    param.inv_type = args.solver_type;

    // The resident fields step aside for those of this call.
    std::optional<Temporarily<decltype(session.slots)>> own_links;
    std::optional<Temporarily<decltype(session.clover)>> own_term;
    if (links != nullptr || clover != nullptr) own_term.emplace(session.clover, session.clover);
    if (links != nullptr) {
      own_links.emplace(session.slots, decltype(session.slots){});
      load_links(session, host_precision, precision, args, links);
    }
    if (clover != nullptr) loadCloverQuda(clover, clover_inverse, &param);
    invertQuda(solution, source, &param);
    *residual = param.true_res[0];
    *residual_hq = param.true_res_hq[0];
    *iterations = param.iter;
  });
}

void qudaCloverMultishiftInvert(int host_precision, int precision, int count, double* offsets, double kappa,
                                double /*clover_coefficient*/, QudaInvertArgs_t args, const double* tols, void* source,
                                void** solutions, double* residuals, int* iterations) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(residuals, "the residuals");
    require_pointer(iterations, "the iteration count");
    require(session.slots.contains(QUDA_WILSON_LINKS), "no links are resident; call qudaLoadGaugeField first");
    require(session.clover != nullptr, "no clover term is resident; call qudaLoadCloverField first");
    QudaInvertParam param = clover_param(host_precision, precision);
    set_shifts(param, args, count, offsets, tols, nullptr);
    param.kappa = kappa;
    param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION;
    param.solve_type = QUDA_NORMOP_PC_SOLVE;
    param.matpc_type = QUDA_MATPC_EVEN_EVEN_ASYMMETRIC;
    invertMultiShiftQuda(solutions, source, &param);
    std::copy_n(param.true_res_offset, count, residuals);
    *iterations = param.iter;
  });
}

void qudaLoadGaugeField(int host_precision, int precision, QudaInvertArgs_t args, const void* links) {
  with_layout(__func__, [&](Session& session) { load_links(session, host_precision, precision, args, links); });
}

void qudaFreeGaugeField() { freeUniqueGaugeQuda(QUDA_WILSON_LINKS); }

void qudaLoadCloverField(int host_precision, int precision, QudaInvertArgs_t /*args*/, void* clover,
                         void* clover_inverse, QudaSolutionType /*solution_type*/, QudaSolveType /*solve_type*/,
                         double clover_coefficient, int compute_trace_log, double* trace_log) {
  with_layout(__func__, [&](Session& session) {
    if (compute_trace_log != 0) require_pointer(trace_log, "the trace-log");
    require(session.slots.contains(QUDA_WILSON_LINKS), "no links are resident; call qudaLoadGaugeField first");
    QudaInvertParam param = clover_param(host_precision, precision);
    param.clover_coeff = clover_coefficient;
    param.compute_clover_trlog = compute_trace_log;
    loadCloverQuda(clover, clover_inverse, &param);
    if (compute_trace_log != 0) std::copy_n(param.trlogA, 2, trace_log);
  });
}

void qudaFreeCloverField() { freeCloverQuda(); }
