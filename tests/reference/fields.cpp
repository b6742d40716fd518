#include "reference/fields.hpp"

#include <algorithm>
#include <cmath>

namespace quiver::reference {
namespace {

void require_same_shape(const Spinor& a, const Spinor& b) {
  if (a.lattice != b.lattice || a.sites != b.sites || a.spins != b.spins || a.slices != b.slices)
    throw std::invalid_argument("two spinors differ in their lattice, parity, spins or slices");
}

// Calls copy(site in the part, site in the whole) for the part's sites from `first` to `end`.
template <class Copy>
void match_sites(const Lattice& part, const Lattice& whole, const Coords& origin, Index first, Index end,
                 const Copy& copy) {
  for (int mu = 0; mu < 4; mu++)
    if (origin[mu] < 0 || origin[mu] % 2 != 0 || origin[mu] + part.extents()[mu] > whole.extents()[mu])
      throw std::invalid_argument("a local part must start at even coordinates and lie inside the lattice");
#pragma omp parallel for
  for (Index site = first; site < end; site++) {
    Coords x = part.coords(site);
    for (int mu = 0; mu < 4; mu++) x[mu] += origin[mu];
    copy(site, whole.site(x));
  }
}

template <class Field> Field cut_out(const Field& global, const Extents& local, const Coords& origin) {
  Field part{Lattice(local)};
  const Index per_site = std::ssize(global.values) / global.lattice.volume();
  match_sites(part.lattice, global.lattice, origin, 0, part.lattice.volume(), [&](Index here, Index there) {
    std::copy_n(&global.values[per_site * there], per_site, &part.values[per_site * here]);
  });
  return part;
}

Spinor add_multiple(Spinor a, double factor, const Spinor& b) {
  require_same_shape(a, b);
#pragma omp parallel for
  for (std::size_t k = 0; k < a.values.size(); k++) a.values[k] += factor * b.values[k];
  return a;
}

double site_norm2(const Spinor& a, Index site) {
  double sum = 0;
  for (int s = 0; s < a.slices; s++)
    for (int k = 0; k < a.per_site(); k++) sum += std::norm(a.at(site, 0, s)[k]);
  return sum;
}

} // namespace

Spinor::Spinor(const Lattice& on, Sites subset, int spin_count, int slice_count)
    : lattice(on), sites(subset), spins(spin_count), slices(slice_count),
      values((end_site() - first_site()) * per_site() * slices) {}

QdpLinks::QdpLinks(const Links& links) : lattice_(links.lattice), values_(links.values.size()) {
  for (Index site = 0; site < lattice_.volume(); site++)
    for (int mu = 0; mu < 4; mu++) values_[mu * lattice_.volume() + site] = links.values[4 * site + mu];
}

void* QdpLinks::data() {
  for (int mu = 0; mu < 4; mu++) directions_[mu] = &values_[mu * lattice_.volume()];
  return directions_.data();
}

Links QdpLinks::in_milc_order() const {
  Links links(lattice_);
  for (Index site = 0; site < lattice_.volume(); site++)
    for (int mu = 0; mu < 4; mu++) links.values[4 * site + mu] = values_[mu * lattice_.volume() + site];
  return links;
}

Spinor local_part(const Spinor& global, const Extents& local, const Coords& origin) {
  Spinor part(Lattice(local), global.sites, global.spins, global.slices);
  match_sites(part.lattice, global.lattice, origin, part.first_site(), part.end_site(), [&](Index here, Index there) {
    for (int s = 0; s < part.slices; s++) std::copy_n(global.at(there, 0, s), part.per_site(), part.at(here, 0, s));
  });
  return part;
}

Links local_part(const Links& global, const Extents& local, const Coords& origin) {
  return cut_out(global, local, origin);
}

Clover local_part(const Clover& global, const Extents& local, const Coords& origin) {
  return cut_out(global, local, origin);
}

void place_part(Spinor& global, const Spinor& part, const Coords& origin) {
  if (global.sites != part.sites || global.spins != part.spins || global.slices != part.slices)
    throw std::invalid_argument("a local part differs from the whole in its parity, spins or slices");
  match_sites(part.lattice, global.lattice, origin, part.first_site(), part.end_site(), [&](Index here, Index there) {
    for (int s = 0; s < part.slices; s++) std::copy_n(part.at(here, 0, s), part.per_site(), global.at(there, 0, s));
  });
}

Spinor parity_part(const Spinor& full, Sites parity) {
  if (full.sites != Sites::all) throw std::invalid_argument("parity_part needs a spinor with both parities");
  Spinor part(full.lattice, parity, full.spins, full.slices);
  std::copy_n(full.at(part.first_site()), part.values.size(), part.values.begin());
  return part;
}

Spinor join(const Spinor& a, const Spinor& b) {
  if (a.sites == Sites::all || b.sites != neighbours_of(a.sites) || a.values.size() != b.values.size())
    throw std::invalid_argument("join needs an even and an odd spinor of the same size");
  Spinor full(a.lattice, Sites::all, a.spins, a.slices);
  for (const Spinor* part : {&a, &b}) std::copy(part->values.begin(), part->values.end(), full.at(part->first_site()));
  return full;
}

Spinor exchange_odd_slices(Spinor full) {
  if (full.sites != Sites::all) throw std::invalid_argument("exchange_odd_slices needs a spinor with both parities");
  const Index half = full.lattice.half_volume();
  for (int s = 1; s < full.slices; s += 2)
    std::swap_ranges(full.at(0, 0, s), full.at(0, 0, s) + half * full.per_site(), full.at(half, 0, s));
  return full;
}

Spinor operator+(Spinor a, const Spinor& b) { return add_multiple(std::move(a), 1, b); }
Spinor operator-(Spinor a, const Spinor& b) { return add_multiple(std::move(a), -1, b); }

Spinor operator*(Complex factor, Spinor a) {
#pragma omp parallel for
  for (std::size_t k = 0; k < a.values.size(); k++) a.values[k] = times(factor, a.values[k]);
  return a;
}

Complex dot(const Spinor& a, const Spinor& b) {
  require_same_shape(a, b);
  double real = 0;
  double imag = 0;
#pragma omp parallel for reduction(+ : real, imag)
  for (std::size_t k = 0; k < a.values.size(); k++) {
    const Complex term = times(std::conj(a.values[k]), b.values[k]);
    real += term.real();
    imag += term.imag();
  }
  return {real, imag};
}

double norm2(const Spinor& a) { return dot(a, a).real(); }

double relative_distance(const Spinor& a, const Spinor& expected) {
  const double error = norm2(a - expected);
  return error == 0 ? 0 : std::sqrt(error / norm2(expected));
}

double max_deviation(const Spinor& a, const Spinor& expected) {
  require_same_shape(a, expected);
  double worst = 0;
  double largest = 0;
#pragma omp parallel for reduction(max : worst, largest)
  for (std::size_t k = 0; k < a.values.size(); k++) {
    const double error = std::norm(a.values[k] - expected.values[k]);
    worst = std::max(worst, std::isnan(error) ? HUGE_VAL : error);
    largest = std::max(largest, std::norm(expected.values[k]));
  }
  return worst == 0 ? 0 : std::sqrt(worst / largest);
}

double heavy_quark_residual(const Spinor& r, const Spinor& x) {
  require_same_shape(r, x);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (Index site = x.first_site(); site < x.end_site(); site++) {
    const double size = site_norm2(x, site);
    sum += size == 0 ? 1 : site_norm2(r, site) / size;
  }
  return std::sqrt(sum / static_cast<double>(x.end_site() - x.first_site()));
}

} // namespace quiver::reference
