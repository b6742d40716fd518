// The forces of MILC's quarks.
#include "interface/forces.hpp"

#include "dynamics/hisq_sea.hpp"
#include "interface/milc/site_fields.hpp"

namespace quiver::api::milc {
namespace {

struct ForceFilter {
  double value = usual_force_filter;
};

void kick_momenta(Session& session, void* array, int precision, const std::function<void(MomentumField&)>& kick) {
  if (std::optional<MomentumField> loaded = loaded_momenta(session)) return kick(*loaded);
  require_pointer(array, "the momenta");
  const LinkLayout layout = link_layout(precision);
  MomentumField p(lattice_of(session), 0);
  p.zero();
  kick(p);
  download(array, p, layout);
}

LinkLayout products_layout(int precision) { return {LinkOrder::by_direction, link_layout(precision).format}; }

GaugeField uploaded_products(const Lattice& lattice, const void* arrays, int precision, int border) {
  require_pointer(arrays, "the outer products");
  GaugeField field(lattice, border);
  field.upload(arrays, products_layout(precision));
  transpose_outer_products(field);
  return field;
}

} // namespace
} // namespace quiver::api::milc

using namespace quiver;
using namespace quiver::api;
using namespace quiver::api::milc;

void qudaHisqParamsInit(QudaHisqParams_t params) {
  with_layout(__func__, [&](Session& session) {
    const double filter = agreed_number(session.context.comm, params.force_filter, "force_filter");
    require(filter >= 0, "force_filter is {}; it must not be negative", filter);
    session.state<ForceFilter>().value = filter;
  });
}

void qudaHisqForce(int precision, int count, int naik_count, double step, double** weights, void** vectors,
                   const double second_coefficients[6], const double first_coefficients[6],
                   const void* unitarized_links, const void* fat7_links, const void* links, void* momenta) {
  with_layout(__func__, [&](Session& session) {
    const HisqArrays arrays{
        links, fat7_links, unitarized_links, first_coefficients, second_coefficients, link_layout(precision)};
    kick_momenta(session, momenta, precision, [&](MomentumField& p) {
      add_hisq_force(p, step, arrays, {vectors, count, naik_count, weights}, session.state<ForceFilter>().value);
    });
  });
}

void qudaComputeOprod(int precision, int count, int naik_count, double** weights, double scale, void** vectors,
                      void* results[3]) {
  with_layout(__func__, [&](Session& session) {
    for (void* result : pointers_of(results, 3, "result"))
      (void)pointers_of(static_cast<void**>(result), 4, "direction");
    const double factor = agreed_number(session.context.comm, scale, "the scale");
    HopGradients g = products_of(lattice_of(session), {vectors, count, naik_count, weights}, vector_layout(precision));
    add_links(g.thin, factor, g.fat, g.thin);
    for (int k = 0; GaugeField * field : {&g.fat, &g.thin, &g.three_links}) {
      transpose_outer_products(*field);
      field->download(results[k++], products_layout(precision));
    }
  });
}

void qudaAsqtadForce(int precision, const double coefficients[6], const void* const one_hop[4],
                     const void* const three_hops[4], const void* links, void* momenta) {
  with_layout(__func__, [&](Session& session) {
    const Lattice lattice = lattice_of(session);
    const PathWeights weights =
        weights_of(agreed_numbers(session.context.comm, coefficients, 6, "coefficients").data());
    require_pointer(links, "the links");
    GaugeField u(lattice, 2);
    u.upload(links, link_layout(precision));
    kick_momenta(session, momenta, precision, [&](MomentumField& p) {
      add_force(p, 1, u,
                asqtad_gradient(uploaded_products(lattice, one_hop, precision, 1),
                                uploaded_products(lattice, three_hops, precision, 2), u, weights));
    });
  });
}

void qudaCloverForce(void* momenta, double step, void** solutions, void** /*unused*/, double* residues, double kappa,
                     double ck, int count, double flavours, void* /*links*/, int precision, QudaInvertArgs_t /*args*/) {
  with_layout(__func__, [&](Session& session) {
    const Communicator& comm = session.context.comm;
    require(session.resident.has(QUDA_WILSON_LINKS) && session.resident.clover != nullptr,
            "no links or no clover term is resident; call qudaLoadGaugeField and qudaLoadCloverField first");
    std::vector<double> weights = agreed_numbers(comm, residues, count, "residues");
    const Arrays given{pointers_of(solutions, count, "solution"), vector_layout(precision)};
    const WilsonForce force{{.kind = QuarkKind::clover, .from_plain_links = false, .kappa = kappa},
                            Parity::even,
                            {kappa, -8 * agreed_number(comm, ck, "ck")},
                            given,
                            std::move(weights),
                            -agreed_number(comm, flavours, "the number of flavours") / 2};
    const double dt = agreed_number(comm, step, "the step");
    kick_momenta(session, momenta, precision,
                 [&](MomentumField& p) { add_wilson_force(p, dt, session.resident, force, milc_name); });
  });
}
