// The C++ API: contexts, lattices, links and vectors.
#include "blas/blas.hpp"
#include "fields/field_transfer.hpp"
#include "gauge/observables.hpp"
#include "quarks/arrays.hpp"
#include "quarks/link_files.hpp"

#include "interface/cxx/states.hpp"

#include <cmath>

namespace quiver::detail {
namespace {

constexpr SpinorLayout natural_order{.order = SiteOrder::natural};

} // namespace

std::vector<std::complex<double>> natural_array(const Field& vector) {
  const Field whole = with_odd_zeros(vector);
  std::vector<std::complex<double>> values(std::size_t{1} * whole.shape().cell * whole.shape().cells *
                                           whole.lattice().volume());
  download(values.data(), whole, 0, natural_order);
  return values;
}

} // namespace quiver::detail

namespace quiver::v1 {
namespace {

using detail::Access;
using detail::on_all_ranks;

using detail::natural_order;
constexpr int most_vectors = 128;

// Collective.
void require_size(const quiver::Lattice& lattice, std::size_t given, int per_site, const char* what) {
  const std::size_t wanted = std::size_t{1} * per_site * lattice.volume();
  lattice.context().comm.fail_together([&] {
    require(given == wanted, "the array has {} complex numbers; {} on the local {} lattice has {}, {} a site", given,
            what, to_string(lattice.local()), wanted, per_site);
  });
}

// Collective.
void require_vector(const Field& batch, int k) {
  batch.context().comm.require_agreement("the vector", fmt::format("k={}", k));
  require(k >= 0 && k < batch.size(), "there is no vector {} in a batch of {}", k, batch.size());
}

std::shared_ptr<detail::VectorsState> zeros(const Lattice& lattice, Shape shape, int count) {
  const quiver::Lattice& sites = Access::state(lattice)->lattice;
  std::shared_ptr<detail::VectorsState> state;
  on_all_ranks(sites.context(), "Vectors", [&] {
    sites.context().comm.require_agreement("the batch",
                                           fmt::format("count={} numbers={}", count, shape.cell * shape.cells));
    require(count >= 1 && count <= most_vectors, "a batch of {} vectors was asked for; it can hold from 1 to {}", count,
            most_vectors);
    Field field(sites, shape, Format::f64, count);
    blas::zero(field);
    state = std::make_shared<detail::VectorsState>(detail::VectorsState{lattice, field});
  });
  return state;
}

} // namespace

Context::Context() : Context({1, 1, 1, job_size()}) {}

Context::Context(const Extents& rank_grid, const void* mpi_communicator, int device) {
  Log log;
  log.verbosity = Verbosity::silent;
  log.stream = stderr;
  const Communicator ranks({rank_grid, {}, mpi_communicator});
  ranks.call("Context", [&] { state_ = std::make_shared<detail::ContextState>(ranks, device, log); });
}

int Context::rank() const { return Access::state(*this)->context.comm.rank(); }
int Context::ranks() const { return Access::state(*this)->context.comm.size(); }

Lattice::Lattice(const Context& context, const Extents& extents) {
  const auto& owner = Access::state(context);
  owner->context.comm.require_agreement("the lattice", "extents=" + to_string(extents));
  state_ = std::make_shared<detail::LatticeState>(detail::LatticeState{owner, {owner->context, extents}});
}

Extents Lattice::extents() const { return Access::state(*this)->lattice.global(); }
Extents Lattice::local_extents() const { return Access::state(*this)->lattice.local(); }
Extents Lattice::local_origin() const { return Access::state(*this)->lattice.geometry().origin; }
std::size_t Lattice::local_sites() const { return Access::state(*this)->lattice.volume(); }

Links::Links(const Lattice& lattice, std::span<const std::complex<double>> values) {
  const quiver::Lattice& sites = Access::state(lattice)->lattice;
  on_all_ranks(sites.context(), "Links", [&] {
    require_size(sites, values.size(), link_reals_per_site / 2, "a field of links");
    GaugeField field(sites);
    field.upload(values.data(), {});
    const double mean = quiver::plaquette(field).all;
    require(std::isfinite(mean), "the links hold a NaN or an infinity: their plaquette is {}", mean);
    state_ = std::make_shared<detail::LinksState>(detail::LinksState{lattice, field, mean});
  });
}

Links::Links(const Context& context, const std::string& path) {
  quiver::Context& inner = Access::state(context)->context;
  on_all_ranks(inner, "Links", [&] {
    const GaugeHeader header = header_on_all_ranks(inner.comm, path);
    const Lattice lattice(context, header.extents);
    const GaugeField field = links_of_file(Access::state(lattice)->lattice, header);
    state_ = std::make_shared<detail::LinksState>(detail::LinksState{lattice, field, quiver::plaquette(field).all});
  });
}

Lattice Links::lattice() const { return Access::state(*this)->owner; }
double Links::plaquette() const { return Access::state(*this)->plaquette; }

std::vector<std::complex<double>> Links::values() const {
  const GaugeField& field = Access::state(*this)->field;
  std::vector<std::complex<double>> values;
  on_all_ranks(field.lattice().context(), "Links::values", [&] {
    values.resize(lattice().local_sites() * link_reals_per_site / 2);
    field.download(values.data(), {});
  });
  return values;
}

Vectors::Vectors(const Operator& like, int count)
    : state_(zeros(Access::state(like)->owner, Access::state(like)->quarks.traits().shape, count)) {}

Vectors::Vectors(const Lattice& lattice, int count) : state_(zeros(lattice, Shape::wilson(2), count)) {}

int Vectors::count() const { return Access::state(*this)->field.size(); }

std::size_t Vectors::local_size() const {
  const detail::VectorsState& state = *Access::state(*this);
  return state.owner.local_sites() * state.field.shape().cell * state.field.shape().cells;
}

void Vectors::set(int k, std::span<const std::complex<double>> values) {
  Field& field = Access::state(*this)->field;
  on_all_ranks(field.context(), "Vectors::set", [&] {
    require_vector(field, k);
    const Shape shape = field.shape();
    require_size(field.lattice(), values.size(), shape.cell * shape.cells, "a vector");
    upload(field, k, values.data(), natural_order);
  });
}

std::vector<std::complex<double>> Vectors::get(int k) const {
  const Field& field = Access::state(*this)->field;
  std::vector<std::complex<double>> values;
  on_all_ranks(field.context(), "Vectors::get", [&] {
    require_vector(field, k);
    values = detail::natural_array(field[k]);
  });
  return values;
}

} // namespace quiver::v1
