#include "interface/forces.hpp"

#include "blas/blas.hpp"
#include "dirac/gamma_5.hpp"
#include "dirac/schur.hpp"
#include "dynamics/hmc.hpp"
#include "gauge/loop_force.hpp"
#include "gauge/path_products.hpp"
#include "interface/gauge_call.hpp"
#include "interface/translate.hpp"
#include "quarks/to_settings.hpp"

#include <fmt/ranges.h>

namespace quiver::api {
namespace {

constexpr int most_terms = 1 << 16; // paths or vectors in a call, and steps in a path

void require_count(int count, int least, int most, const char* what) {
  require(count >= least && count <= most, "there are {} {}; there must be from {} to {}", count, what, least, most);
}

GaugeField links_at(const Lattice& lattice, const void* array, const LinkLayout& layout, int border, const char* what) {
  require_pointer(array, what);
  GaugeField field(lattice, border);
  field.upload(array, layout);
  return field;
}

} // namespace

Paths paths_of(const Communicator& comm, int* const* paths, const int* lengths, const double* coefficients, int count,
               double factor) {
  require_count(count, 0, most_terms, "paths");
  const std::vector<double> weights = agreed_numbers(comm, coefficients, count, "coefficients");
  agreed_number(comm, factor, "the factor of the paths");
  require(count == 0 || (paths != nullptr && lengths != nullptr),
          "the pointer to the paths or to their lengths is null");
  Paths all;
  std::string words;
  for (int k = 0; k < count; k++) {
    require(lengths[k] >= 0 && lengths[k] <= most_terms, "path {} has {} steps; it must have from 0 to {}", k,
            lengths[k], most_terms);
    require(lengths[k] == 0 || paths[k] != nullptr, "the pointer to path {} is null", k);
    all.push_back({{paths[k], paths[k] + lengths[k]}, factor * weights[k]});
    for (const int step : all.back().steps)
      require(step >= 0 && step <= 7, "path {} has the step {}; steps are 0 to 3 forward, and 7 - mu backward", k,
              step);
    if (comm.size() > 1) words += fmt::format("path[{}]={} ", k, fmt::join(all.back().steps, ""));
  }
  comm.require_agreement("the paths", words);
  return all;
}

GaugeField plain_links(const HeldLinks& links, int border) {
  GaugeField plain(links.field.lattice(), border);
  copy_with_signs(plain, links.field, links.phases);
  return plain;
}

void report_traces(double* traces, const HeldLinks& links, const Paths& paths) {
  if (paths.empty()) return;
  require_pointer(traces, "the traces");
  for (const std::complex<double> trace : path_traces(plain_links(links, 2), paths))
    *traces++ = trace.real(), *traces++ = trace.imag();
}

// The usual loops do not wind round the lattice, so for them a time boundary may go too.
void add_gauge_force(MomentumField& p, const HeldLinks& links, const LinkPaths& staples) {
  HeldLinks held = links;
  if (weights_behind(staples)) held.phases.time_boundary = links.time_boundary;
  const GaugeField plain = plain_links(held, 2);
  const bool is_special = count_outside_su3(plain, links.precision == Format::f64 ? 1e-12 : 2e-6) == 0;
  add_path_force(p, 1, plain, is_special ? LinkGroup::special_unitary : LinkGroup::general, staples);
}

double kinetic_term(const MomentumField& p) {
  return kinetic_energy(p) / 2 - 16 * static_cast<double>(volume_of(p.lattice().global()));
}

HopGradients products_of(const Lattice& lattice, const StaggeredTerms& terms, const SpinorLayout& layout) {
  require_count(terms.count, 1, most_terms, "vectors");
  require_count(terms.naik_count, 0, terms.count, "Naik terms");
  require_pointer(terms.weights, "the weights");
  std::vector<double> pairs;
  for (int k = 0; k < terms.count + terms.naik_count; k++) {
    require_pointer(terms.weights[k], fmt::format("weights {}", k));
    pairs.insert(pairs.end(), terms.weights[k], terms.weights[k] + 2);
  }
  agreed_numbers(lattice.context().comm, pairs.data(), static_cast<int>(pairs.size()), "weights");
  agreed_number(lattice.context().comm, terms.count, "the number of vectors");
  std::vector<HopWeights> weights(terms.count);
  for (int k = 0; k < terms.count + terms.naik_count; k++) {
    HopWeights& w = weights[k < terms.count ? k : k - terms.naik_count];
    (k < terms.count ? w.fat : w.thin) = terms.weights[k][0];
    w.three_links += terms.weights[k][1];
  }
  const Field psi = uploaded({pointers_of(terms.vectors, terms.count, "vector"), layout},
                             Field(lattice, Shape::staggered(2), Format::f64, 0));
  return outer_products(psi.parity(Parity::even), psi.parity(Parity::odd), weights, {});
}

void add_hisq_force(MomentumField& p, double step, const HisqArrays& links, const StaggeredTerms& terms,
                    double filter) {
  const Lattice& lattice = p.lattice();
  const Communicator& comm = lattice.context().comm;
  agreed_number(comm, step, "the step");
  const PathWeights first = weights_of(agreed_numbers(comm, links.first_weights, 6, "first coefficients").data());
  const PathWeights second = weights_of(agreed_numbers(comm, links.second_weights, 6, "second coefficients").data());
  HopGradients of_hops =
      products_of(lattice, terms, {.format = links.layout.format, .location = links.layout.location});
  const HisqSmearing smearing{links_at(lattice, links.thin, links.layout, 1, "the links"),
                              links_at(lattice, links.first, links.layout, 0, "the fat7 links"),
                              links_at(lattice, links.unitary, links.layout, 2, "the unitarised links"),
                              first,
                              second,
                              filter};
  add_force(p, step, smearing.thin, hisq_gradient(std::move(of_hops), smearing));
}

void add_wilson_force(MomentumField& p, double step, ResidentFields& fields, const WilsonForce& force,
                      Spelling spelling) {
  const FermionLinks& links = fields.links(QUDA_WILSON_LINKS);
  require_on(p.lattice(), links.field(), "links");
  require(links.factors().anisotropy == 1, "the resident links have the anisotropy {}; the quarks' force needs 1",
          links.factors().anisotropy);
  const Quarks quarks = fields.quarks(force.quarks, spelling);
  const Field like = quarks.new_vectors(1, Format::f64, 0);
  const Field x = uploaded(force.solutions, like);
  Field y = x.like();
  if (x.size() > 0) quarks.dirac().reduced(y, x, {force.parity, false}, {});
  if (!force.fields.empty()) blas::axpy(y, 1, times_gamma_5(uploaded({force.fields, force.solutions.layout}, like)));

  const OperatorSpec& spec = force.quarks;
  WilsonGradient sum(links.field(), 1);
  sum.add_bilinears(dynamic_cast<const SchurOperator&>(quarks.dirac()), force.couplings, force.parity, y, x,
                    -2 * scalars_of(force.residues));
  if (spec.has_clover() && force.determinant != 0)
    sum.add_log_determinant(*fields.clover, force.couplings.clover, opposite(force.parity),
                            4 * square(spec.kappa) * (square(spec.mu) - square(spec.epsilon)), force.determinant);
  add_force(p, step, links.field(), sum.total());
}

} // namespace quiver::api
