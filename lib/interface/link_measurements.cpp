// Observables, smearing, flow and gauge fixing of links.
#include "gauge/link_smearing.hpp"
#include "gauge/observables.hpp"
#include "interface/caller_vectors.hpp"
#include "interface/gauge_call.hpp"
#include "interface/guard.hpp"
#include "interface/measured_links.hpp"
#include "interface/to_eigenproblem.hpp"
#include "interface/translate.hpp"
#include "measure/quark_flow.hpp"

#include <quiver.h>

namespace quiver::api {
namespace {

int checked_steps(const Communicator& comm, const QudaGaugeSmearParam* param) {
  constexpr unsigned most_steps = 1 << 20;
  require_pointer(param, "the smearing struct");
  require_struct_size(*param);
  require(param->n_steps <= most_steps, "n_steps is {}; the limit is {}", param->n_steps, most_steps);
  comm.require_agreement("the smearing",
                         QUIVER_MEMBER_WORD(*param, smear_type) + QUIVER_MEMBER_WORD(*param, restart) +
                             fmt::format("n_steps={} meas_interval={} dir_ignore={} rk_order={}", param->n_steps,
                                         param->meas_interval, param->dir_ignore, param->rk_order));
  return static_cast<int>(param->n_steps);
}

LinkSmearing smearing_of(const Communicator& comm, const QudaGaugeSmearParam& p) {
  using enum SmearingKind;
  const SmearingKind kind = choose<SmearingKind>(p.smear_type, "smear_type",
                                                 {{QUDA_GAUGE_SMEAR_APE, ape},
                                                  {QUDA_GAUGE_SMEAR_STOUT, stout},
                                                  {QUDA_GAUGE_SMEAR_OVRIMP_STOUT, over_improved},
                                                  {QUDA_GAUGE_SMEAR_HYP, hyp}});
  require(p.dir_ignore <= 4, "dir_ignore is {}; it must be a direction from 0 to 3, or 4 for none", p.dir_ignore);
  const auto used = [&](bool is_used, double value, const char* name) {
    return is_used ? agreed_number(comm, value, name) : 0;
  };
  return {kind,
          p.dir_ignore >= 0              ? p.dir_ignore
          : kind == ape || kind == stout ? 3
                                         : 4,
          used(kind == ape, p.alpha, "alpha"),
          used(kind == stout || kind == over_improved, p.rho, "rho"),
          used(kind == over_improved, p.epsilon, "epsilon"),
          {used(kind == hyp, p.alpha1, "alpha1"), used(kind == hyp, p.alpha2, "alpha2"),
           used(kind == hyp, p.alpha3, "alpha3")}};
}

QuarkFlow flow_of(const Communicator& comm, const QudaGaugeSmearParam& p) {
  const FlowKind kind = choose<FlowKind>(p.smear_type, "smear_type",
                                         {{QUDA_GAUGE_SMEAR_WILSON_FLOW, FlowKind::wilson},
                                          {QUDA_GAUGE_SMEAR_SYMANZIK_FLOW, FlowKind::symanzik},
                                          {QUIVER_GAUGE_SMEAR_ZEUTHEN_FLOW, FlowKind::zeuthen}});
  require(p.rk_order == 3 || p.rk_order == 4, "rk_order is {}; it must be 3 or 4", p.rk_order);
  require(p.dir_ignore < 0 || p.dir_ignore == 4, "dir_ignore is {}, but a flow takes all four directions",
          p.dir_ignore);
  require(agreed_number(comm, p.smear_anisotropy, "smear_anisotropy") > 0,
          "smear_anisotropy is {}; it must be positive", p.smear_anisotropy);
  return {{kind, static_cast<int>(p.rk_order), p.smear_anisotropy}, agreed_number(comm, p.epsilon, "epsilon"), 1};
}

QudaLinkType starting_slot(Session& session, const QudaGaugeSmearParam& param) {
  if (!is_on(param.restart, "restart")) return QUDA_WILSON_LINKS;
  require(session.resident.has(QUDA_SMEARED_LINKS),
          "restart is set, but there are no smeared links, or the resident ones have changed since they were made");
  return QUDA_SMEARED_LINKS;
}

Format density_format(Session& session, QudaLinkType slot) {
  return std::max(session.resident.how_loaded(slot).storage.outer, Format::f32);
}

// Takes the steps, measures on the way, and leaves the result in the smeared slot.
void evolve(Session& session, const QudaGaugeSmearParam& param, QudaGaugeObservableParam* observables, int border,
            const std::function<std::string(int step)>& label, const std::function<void(UnsignedLinks&)>& take_step) {
  const Communicator& comm = session.context.comm;
  const unsigned entries =
      observables == nullptr ? 0 : 1 + (param.meas_interval > 0 ? param.n_steps / param.meas_interval : 0);
  comm.require_agreement("the observables", fmt::format("entries={}", entries));
  for (unsigned k = 0; k < entries; k++) check_observables(comm, observables[k]);
  const QudaLinkType slot = starting_slot(session, param);
  UnsignedLinks links = unsigned_links(session, slot, border);
  for (unsigned step = 0, entry = 0; step <= param.n_steps; step++) {
    if (step > 0) take_step(links);
    if (entry == entries || step != entry * param.meas_interval) continue;
    const std::string results = observe(observables[entry++], links, density_format(session, slot));
    if (!results.empty()) session.context.log.print(Verbosity::summarize, label(static_cast<int>(step)) + results);
  }
  session.resident.keep_smeared(links.signed_again(), slot);
}

// With or without a quark field.
void flow(Session& session, const QudaGaugeSmearParam* param, QudaGaugeObservableParam* observables, Field* psi) {
  checked_steps(session.context.comm, param);
  QuarkFlow how = flow_of(session.context.comm, *param);
  require(psi == nullptr || how.links.anisotropy == 1, "smear_anisotropy is {}, but quarks flow only with 1",
          how.links.anisotropy);
  evolve(
      session, *param, observables, how.links.border(),
      [&](int step) { return fmt::format("Flow: t = {:.9g}", param->t0 + step * how.step); },
      [&](UnsignedLinks& links) {
        how.time_boundary = links.signs.time_boundary;
        psi != nullptr ? flow_step(*psi, links.field, how) : flow_step(links.field, how.links, how.step);
      });
}

int fix_links(const char* function, void* links, FixingMethod method, unsigned direction, unsigned steps,
              unsigned print_interval, double parameter, double tol, unsigned stop_on_theta, QudaGaugeParam* param) {
  in_session(function, param, [&](Session& session, QudaGaugeParam& p) {
    GaugeFixing how = fixing_of(session.context.comm, method, direction, steps, parameter, tol, stop_on_theta);
    how.first = Parity::even;
    p.use_resident_gauge = links == nullptr ? p.use_resident_gauge : 0;
    p.return_result_gauge = links != nullptr ? 1 : 0;
    require(value_or(p.anisotropy, 1.0) == 1, "anisotropy is {}; a gauge is fixed on links without one", p.anisotropy);
    GaugeCall(session, p).change_links(links, [&](HeldLinks& held) { fix_held_links(held, how, print_interval); });
  });
  return 0;
}

} // namespace
} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void gaugeObservablesQuda(QudaGaugeObservableParam* param) {
  in_session(__func__, [&](Session& session) {
    require_pointer(param, "the parameter struct");
    check_observables(session.context.comm, *param);
    const QudaLinkType slot = measured_slot(session);
    UnsignedLinks links = unsigned_links(session, slot, 1);
    observe(*param, links, density_format(session, slot));
    if (param->su_project != QUDA_BOOLEAN_TRUE) return;
    GaugeField measured = session.resident.links(slot).field();
    copy_with_signs(measured, links.field, links.signs);
  });
}

void polyakovLoopQuda(double loop[2], int direction) {
  in_session(__func__, [&](Session& session) {
    require_pointer(loop, "the result");
    const std::complex<double> mean =
        polyakov_loop(session.resident.links(QUDA_WILSON_LINKS).field(),
                      agreed_integer(session.context.comm, direction, 0, 3, "the direction"));
    loop[0] = mean.real(), loop[1] = mean.imag();
  });
}

void performGaugeSmearQuda(QudaGaugeSmearParam* param, QudaGaugeObservableParam* observables) {
  in_session(__func__, [&](Session& session) {
    checked_steps(session.context.comm, param);
    const LinkSmearing how = smearing_of(session.context.comm, *param);
    QudaGaugeSmearParam from_resident = *param;
    from_resident.restart = QUDA_BOOLEAN_FALSE; // PyQUDA leaves it set after a flow
    evolve(
        session, from_resident, observables, how.border(),
        [](int step) { return fmt::format("Smearing: step {}", step); },
        [&](UnsignedLinks& links) { links.field = smeared(links.field, how); });
  });
}

void performWFlowQuda(QudaGaugeSmearParam* param, QudaGaugeObservableParam* observables) {
  in_session(__func__, [&](Session& session) { flow(session, param, observables, nullptr); });
}

void performGFlowQuda(void* out, void* in, QudaInvertParam* param, QudaGaugeSmearParam* flow_param,
                      QudaGaugeObservableParam* observables) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) {
    CallerVectors(session.resident.links(measured_slot(session)).lattice(), p).transform(out, in, [&](Field psi) {
      flow(session, flow_param, observables, &psi);
      return psi;
    });
  });
}

void quiverAdjointFlow(void* out, void* in, QudaInvertParam* param, QudaGaugeSmearParam* flow_param) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) {
    const int steps = checked_steps(session.context.comm, flow_param);
    QuarkFlow how = flow_of(session.context.comm, *flow_param);
    require(how.links.anisotropy == 1, "smear_anisotropy is {}, but quarks flow only with 1", how.links.anisotropy);
    const UnsignedLinks links = unsigned_links(session, starting_slot(session, *flow_param), how.links.border());
    how.time_boundary = links.signs.time_boundary;
    CallerVectors(links.field.lattice(), p).transform(out, in, [&](Field psi) {
      adjoint_flow(psi, links.field, how, steps);
      return psi;
    });
  });
}

int computeGaugeFixingOVRQuda(void* links, unsigned int direction, unsigned int steps, unsigned int print_interval,
                              double relaxation, double tol, unsigned int /*reunitarize_interval*/,
                              unsigned int stop_on_theta, QudaGaugeParam* param) {
  return fix_links(__func__, links, FixingMethod::overrelaxation, direction, steps, print_interval, relaxation, tol,
                   stop_on_theta, param);
}

int computeGaugeFixingFFTQuda(void* links, unsigned int direction, unsigned int steps, unsigned int print_interval,
                              double alpha, unsigned int /*autotune*/, double tol, unsigned int stop_on_theta,
                              QudaGaugeParam* param) {
  return fix_links(__func__, links, FixingMethod::fourier, direction, steps, print_interval, alpha, tol, stop_on_theta,
                   param);
}
