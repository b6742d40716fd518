// MILC's clover solves. They use the resident links and clover term of quda.h.
#include "interface/milc/params.hpp"

namespace quiver::api::milc {
namespace {

void load_links(ResidentFields& fields, Session& session, int host_precision, int precision,
                const QudaInvertArgs_t& args, const void* links) {
  LinkLoad how{.layout = link_layout(host_precision), .storage = {format_of(precision, "the device precision")}};
  const auto& [x, y, z, t] = args.boundary_phase;
  if (x == 0 && y == 0 && z == 0 && (t == 0 || t == 1)) {
    how.factors.time_boundary = t == 0 ? 1 : -1;
    how.storage.sloppy_recon = Recon::r12;
    // Links that were rounded to single precision are not unitary enough to be compressed in double.
    if (how.layout.format >= how.storage.outer) how.storage.outer_recon = Recon::r12;
  }
  fields.load(lattice_of(session), links, how);
}

CloverLayout clover_layout(int host_precision) {
  return {format_of(host_precision, "the host precision"), Location::host};
}

OperatorSpec clover_spec(double kappa) {
  return {.kind = QuarkKind::clover, .from_plain_links = false, .kappa = kappa};
}

} // namespace
} // namespace quiver::api::milc

using namespace quiver;
using namespace quiver::api;
using namespace quiver::api::milc;

void qudaCloverInvert(int host_precision, int precision, double kappa, double /*clover_coefficient*/,
                      QudaInvertArgs_t args, double tol, double tol_hq, const void* links, void* clover,
                      void* /*clover_inverse*/, void* source, void* solution, double* residual, double* residual_hq,
                      int* iterations) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(source, "the source");
    require_pointer(solution, "the solution");
    require_pointer(residual, "the residual");
    require_pointer(residual_hq, "the heavy-quark residual");
    require_pointer(iterations, "the iteration count");
    require(links != nullptr || session.resident.has(QUDA_WILSON_LINKS),
            "the pointer to the links is null, and none are resident; pass them, or call qudaLoadGaugeField first");
    require(clover != nullptr || session.resident.clover != nullptr,
            "the pointer to the clover term is null, and none is resident; pass it, or call qudaLoadCloverField first");
    SolverSpec spec = solver_spec(precision, args, tol, tol_hq);
    spec.even_odd = EvenOdd{Parity::odd};
    spec.method = choose<Method>(args.solver_type, "solver_type",
                                 {{QUDA_BICGSTAB_INVERTER, Method::bicgstab}, {QUDA_CG_INVERTER, Method::cg}});
    if (spec.method == Method::cg) spec.route = Route::normal;

    ResidentFields own = session.resident;
    if (links != nullptr) load_links(own, session, host_precision, precision, args, links);
    if (clover != nullptr) own.clover = own.clover_from(clover, clover_layout(host_precision), 0);
    ResidentFields& fields = links != nullptr || clover != nullptr ? own : session.resident;
    Solver solver(fields.quarks(clover_spec(kappa), milc_name), spec, milc_name);
    const SpinorLayout layout = vector_layout(host_precision);
    const Ending ending = solve_and_record(solver, {{{&solution, 1}, layout}, {{&source, 1}, layout}}).endings[0];
    *residual = ending.true_residual;
    *residual_hq = ending.heavy_quark;
    *iterations = ending.iterations;
  });
}

void qudaCloverMultishiftInvert(int host_precision, int precision, int count, double* offsets, double kappa,
                                double /*clover_coefficient*/, QudaInvertArgs_t args, const double* tols, void* source,
                                void** solutions, double* residuals, int* iterations) {
  with_layout(__func__, [&](Session& session) {
    require_pointer(source, "the source");
    require_pointer(residuals, "the residuals");
    require_pointer(iterations, "the iteration count");
    require(session.resident.has(QUDA_WILSON_LINKS), "no links are resident; call qudaLoadGaugeField first");
    require(session.resident.clover != nullptr, "no clover term is resident; call qudaLoadCloverField first");
    SolverSpec spec = shifted_spec(precision, args, count, offsets, tols, nullptr);
    spec.even_odd = EvenOdd{Parity::even, false};
    spec.route = Route::normal;
    spec.squared = true;
    Solver solver(session.resident.quarks(clover_spec(kappa), milc_name), spec, milc_name);
    const SpinorLayout layout = vector_layout(host_precision);
    const SolveReport report =
        solve_and_record(solver, {{pointers_of(solutions, count, "solution"), layout}, {{&source, 1}, layout}});
    for (int k = 0; k < count; k++) residuals[k] = report.endings[k].true_residual;
    *iterations = report.iterations();
  });
}

void qudaLoadGaugeField(int host_precision, int precision, QudaInvertArgs_t args, const void* links) {
  with_layout(__func__,
              [&](Session& session) { load_links(session.resident, session, host_precision, precision, args, links); });
}

void qudaFreeGaugeField() {
  guarded(__func__, [] {
    if (current_session()) current_session()->resident.drop(QUDA_WILSON_LINKS);
  });
}

void qudaLoadCloverField(int host_precision, int precision, QudaInvertArgs_t /*args*/, void* clover,
                         void* /*clover_inverse*/, QudaSolutionType /*solution_type*/, QudaSolveType /*solve_type*/,
                         double clover_coefficient, int compute_trace_log, double* trace_log) {
  with_layout(__func__, [&](Session& session) {
    if (compute_trace_log != 0) require_pointer(trace_log, "the trace-log");
    require(session.resident.has(QUDA_WILSON_LINKS), "no links are resident; call qudaLoadGaugeField first");
    format_of(precision, "the device precision");
    require(clover != nullptr || (std::isfinite(clover_coefficient) && clover_coefficient != 0),
            "the pointer to the clover term is null, and the coefficient to compute it with is {}", clover_coefficient);
    const auto term = session.resident.clover_from(clover, clover_layout(host_precision), clover_coefficient);
    session.context.comm.barrier(); // all ranks take the new term, or none
    session.resident.clover = term;
    if (compute_trace_log != 0)
      for (const Parity parity : {Parity::even, Parity::odd}) trace_log[index_of(parity)] = term->trace_log(parity);
  });
}

void qudaFreeCloverField() {
  guarded(__func__, [] {
    if (current_session()) current_session()->resident.clover.reset();
  });
}
