#include "interface/milc/params.hpp"

namespace quiver::api::milc {

void with_layout(const char* function, const std::function<void(Session&)>& work) {
  collective(function, [&] {
    require(current_session() && current_session()->state<Layout>().local,
            "the lattice is not known; call qudaInit first");
    in_session(function, work);
  });
}

Lattice lattice_of(Session& session) { return session.lattice_for(gauge_param(session, 2)); }

QudaPrecision precision_of(int code, std::string_view what) {
  require(code == 1 || code == 2, "{} is {}; it must be 1 for single or 2 for double", what, code);
  return code == 1 ? QUDA_SINGLE_PRECISION : QUDA_DOUBLE_PRECISION;
}

QudaGaugeParam gauge_param(Session& session, int host_precision) {
  QudaGaugeParam param = newQudaGaugeParam();
  std::ranges::copy(session.state<Layout>().local.value_or(Extents{}), param.X);
  param.type = QUDA_WILSON_LINKS;
  param.gauge_order = QUDA_MILC_GAUGE_ORDER;
  param.cpu_prec = precision_of(host_precision, "the host precision");
  param.cuda_prec = QUDA_DOUBLE_PRECISION;
  param.reconstruct = QUDA_RECONSTRUCT_NO;
  param.anisotropy = 1;
  param.t_boundary = QUDA_PERIODIC_T;
  return param;
}

QudaInvertParam invert_param(int host_precision, int precision) {
  QudaInvertParam param = newQudaInvertParam();
  param.cpu_prec = precision_of(host_precision, "the host precision");
  param.cuda_prec = param.cuda_prec_sloppy = precision_of(precision, "the device precision");
  param.dirac_order = QUDA_DIRAC_ORDER;
  param.gamma_basis = QUDA_DEGRAND_ROSSI_GAMMA_BASIS;
  param.dagger = QUDA_DAG_NO;
  return param;
}

void set_solver(QudaInvertParam& param, const QudaInvertArgs_t& args, double tol, double tol_hq) {
  require(args.mixed_precision >= 0 && args.mixed_precision <= 2,
          "mixed_precision is {}; it must be 0 for none, 1 for single or 2 for half", args.mixed_precision);
  require(tol != 0 || tol_hq != 0, "the tolerance and the heavy-quark tolerance are both 0; set one of them");
  param.maxiter = args.max_iter;
  param.reliable_delta = 0.1;
  param.tol = tol;
  param.tol_hq = tol_hq;
  param.residual_type = static_cast<QudaResidualType>((tol != 0 ? QUDA_L2_RELATIVE_RESIDUAL : 0) |
                                                      (tol_hq != 0 ? QUDA_HEAVY_QUARK_RESIDUAL : 0));
  // The heavy-quark residual weighs sites where the solution is tiny, which a sloppy format does not resolve.
  if (args.mixed_precision != 0 && tol_hq == 0)
    param.cuda_prec_sloppy = args.mixed_precision == 1 ? QUDA_SINGLE_PRECISION : QUDA_HALF_PRECISION;
}

void set_shifts(QudaInvertParam& param, const QudaInvertArgs_t& args, int count, const double* offsets,
                const double* tols, const double* tols_hq) {
  require(count >= 1 && count <= QUDA_MAX_MULTI_SHIFT, "there are {} shifts; there must be from 1 to {}", count,
          QUDA_MAX_MULTI_SHIFT);
  require_pointer(offsets, "the shifts");
  require_pointer(tols, "the tolerances");
  param.inv_type = QUDA_CG_INVERTER;
  param.num_offset = count;
  for (int k = 0; k < count; k++) {
    param.offset[k] = offsets[k];
    param.tol_offset[k] = tols[k];
    param.tol_hq_offset[k] = tols_hq != nullptr ? tols_hq[k] : 0;
  }
  set_solver(param, args, param.tol_offset[0], param.tol_hq_offset[0]);
  // The shifts share one recursion, which half precision spoils; it serves to refine each by itself.
  if (args.mixed_precision != 0 && param.tol_hq == 0) {
    param.cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
    param.cuda_prec_refinement_sloppy = QUDA_HALF_PRECISION;
  }
}

} // namespace quiver::api::milc
