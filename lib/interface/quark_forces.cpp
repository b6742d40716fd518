// The quarks' forces.
#include "dynamics/hisq_sea.hpp"
#include "interface/forces.hpp"
#include "interface/gauge_call.hpp"
#include "interface/guard.hpp"
#include "interface/member_names.hpp"
#include "interface/to_operator.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

using ForceWork = std::function<void(Session&, MomentumField&, const QudaInvertParam&)>;

void force_call(const char* function, void* momenta, QudaGaugeParam* gauge_param, QudaInvertParam* param,
                const ForceWork& work) {
  in_session(function, gauge_param, [&](Session& session, QudaGaugeParam& gauge) {
    with_param(session, param, [&](QudaInvertParam& p) {
      GaugeCall(session, gauge).change_momenta(momenta, [&](MomentumField& field) { work(session, field, p); });
    });
  });
}

// With `dagger` the solutions are those of gamma_5 M^dagger gamma_5, which is M with the opposite twist.
WilsonForce wilson_force(Session& session, const QudaInvertParam& p, void* const* solutions, const double* weights,
                         int count) {
  const Family family = family_of(p);
  require(family == Family::wilson || family == Family::twisted,
          "dslash_type is {}; this force is for Wilson, clover and twisted quarks", name_of(p.dslash_type));
  const EvenOdd form = even_odd_form(p);
  require(!form.symmetric, "matpc_type is {}; this force needs an asymmetric form", name_of(p.matpc_type));
  choose<bool>(p.solution_type, "solution_type", {{QUDA_MATPCDAG_MATPC_SOLUTION, true}});
  session.context.comm.require_agreement("the force", QUIVER_MEMBER_WORD(p, matpc_type));
  OperatorSpec spec = operator_spec(session, p);
  require(spec.kappa != 0, "kappa is 0; this force divides by it");
  if (family == Family::wilson) spec.mu = 0;
  if (spec.kind != QuarkKind::twisted_doublet) spec.epsilon = 0;
  if (dagger_of(p) == Dagger::yes) spec.mu = -spec.mu, spec.tm_rho = -spec.tm_rho;
  std::vector<double> residues = agreed_numbers(session.context.comm, weights, count, "coefficients");
  return {spec, form.parity, {}, given_solutions(session, p, solutions, count, input_layout), std::move(residues), 0};
}

double clover_coefficient(const Session& session, const QudaInvertParam& p) {
  const std::shared_ptr<const CloverField>& term = session.resident.clover;
  if (term && term->origin()) return term->origin().value_or(CloverField::Origin{}).coefficients.temporal;
  return required(p.clover_coeff, "clover_coeff") != 0 ? p.clover_coeff
                                                       : p.kappa * required(p.clover_csw, "clover_csw");
}

} // namespace
} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void computeHISQForceQuda(void* momenta, double step, const double second_coefficients[6],
                          const double first_coefficients[6], const void* unitarized_links, const void* fat7_links,
                          const void* links, void** vectors, int count, int naik_count, double** weights,
                          QudaGaugeParam* param) {
  in_session(__func__, param, [&](Session& session, QudaGaugeParam& p) {
    const HisqArrays arrays{links,         fat7_links, unitarized_links, first_coefficients, second_coefficients,
                            link_layout(p)};
    const auto kick = [&](MomentumField& field) {
      add_hisq_force(field, step, arrays, {vectors, count, naik_count, weights}, usual_force_filter);
    };
    GaugeCall(session, p).change_momenta(momenta, kick, Output::replace);
  });
}

void computeStaggeredForceQuda(void* momenta, double step, double factor, void* /*links*/, void** solutions,
                               QudaGaugeParam* gauge_param, QudaInvertParam* param) {
  force_call(__func__, momenta, gauge_param, param,
             [&](Session& session, MomentumField& field, const QudaInvertParam& p) {
               const Communicator& comm = session.context.comm;
               choose<bool>(p.dslash_type, "dslash_type", {{QUDA_STAGGERED_DSLASH, true}});
               require(even_odd_form(p).parity == Parity::even, "matpc_type is {}; this force is for the even sites",
                       name_of(p.matpc_type));
               require(p.num_offset >= 1 && p.num_offset <= QUDA_MAX_MULTI_SHIFT,
                       "num_offset is {}; it must be from 1 to {}", text_of(p.num_offset), QUDA_MAX_MULTI_SHIFT);
               std::vector<HopWeights> weights;
               for (const double residue : agreed_numbers(comm, p.residue, p.num_offset, "residue"))
                 weights.push_back({.thin = 2 * residue});
               const double dt = agreed_number(comm, step * factor, "the step times its factor");
               const GaugeField links = resident_links(session, field.lattice()).field;
               const Quarks quarks =
                   session.resident.quarks({.kind = QuarkKind::staggered, .from_plain_links = false}, c_name);
               const Field x = uploaded(given_solutions(session, p, solutions, p.num_offset, input_layout),
                                        quarks.new_vectors(1, Format::f64, 0));
               Field y = x.like();
               quarks.dirac().hop(y, x, Parity::odd, Dagger::no);
               add_force(field, dt, links, one_link_products(x, y, weights));
             });
}

void computeCloverForceQuda(void* momenta, double step, void** solutions, void** /*unused*/, double* residues,
                            double kappa2, double ck, int count, double flavours, void* /*links*/,
                            QudaGaugeParam* gauge_param, QudaInvertParam* param) {
  force_call(__func__, momenta, gauge_param, param,
             [&](Session& session, MomentumField& field, const QudaInvertParam& p) {
               const Communicator& comm = session.context.comm;
               WilsonForce force = wilson_force(session, p, solutions, residues, count);
               force.couplings = {-agreed_number(comm, kappa2, "kappa2") / force.quarks.kappa,
                                  force.quarks.has_clover() ? -8 * agreed_number(comm, ck, "ck") : 0};
               force.determinant = -agreed_number(comm, flavours, "the number of flavours") / 2;
               add_wilson_force(field, agreed_number(comm, step, "the step"), session.resident, force, c_name);
             });
}

// tmLQCD's derivative is -2 times the force. Its coefficients are 4 kappa^2 times a residue, and its doublet's operator
// is divided by evmax, of which the coefficient holds one power.
void computeTMCloverForceQuda(void* momenta, void** solutions, void** fields, double* coefficients, int count,
                              QudaGaugeParam* gauge_param, QudaInvertParam* param, int is_ratio) {
  force_call(
      __func__, momenta, gauge_param, param, [&](Session& session, MomentumField& field, const QudaInvertParam& p) {
        const Communicator& comm = session.context.comm;
        WilsonForce force = wilson_force(session, p, solutions, coefficients, count);
        const bool doublet = force.quarks.kind == QuarkKind::twisted_doublet;
        const double scale = doublet ? agreed_number(comm, required(p.evmax, "evmax"), "evmax") : 1;
        require(scale > 0, "evmax is {}; it must be positive", scale);
        for (double& residue : force.residues) residue /= 4 * square(force.quarks.kappa) * scale;
        force.couplings = {force.quarks.kappa, force.quarks.has_clover()
                                                   ? agreed_number(comm, clover_coefficient(session, p), "clover_coeff")
                                                   : 0};
        force.determinant = agreed_number(comm, is_ratio, "the flag of a ratio") != 0 ? 0 : -1;
        if (is_ratio != 0 && !doublet) force.fields = pointers_of(fields, count, "pseudofermion");
        add_wilson_force(field, -2, session.resident, force, c_name);
      });
}
