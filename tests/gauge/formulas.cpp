#include "gauge/formulas.hpp"

#include "fields/site_launch.hpp"

namespace quiver::test {
namespace {

struct FirstLink {
  MatrixField::Writer out;
  GaugeView u;
  QUIVER_INLINE void operator()(const Coords& x, int /*row*/) const { out.set(x, 0, u.get(x, 0)); }
};

struct TraceAhead {
  NumberField::Writer out;
  MatrixField::View m;
  int mu, nu;
  QUIVER_INLINE void operator()(const Coords& x, int /*row*/) const {
    out.set(x, 0, trace(m.get(m.shift(m.shift(x, mu, 1), nu, 1))));
  }
};

struct ProductBehind {
  NumberField::View z;
  int nu;
  QUIVER_INLINE double operator()(const Coords& x, int /*time*/) const {
    return (z.get(x) * conj(z.get(z.shift(x, nu, -2)))).re;
  }
};

} // namespace

std::vector<double> diagonal_correlator(const GaugeField& links, int mu, int nu) {
  const Lattice& lattice = links.lattice();
  MatrixField matrices(lattice);
  NumberField traces(lattice, 2);
  for_sites(lattice, {"first_link", 1, 2, 0}, FirstLink{matrices.write(), links.read_own_sites()});
  for_sites(lattice, {"trace_ahead", 1, 1, 0}, TraceAhead{traces.write(), matrices.read(), mu, nu});
  return sum_by_time_slice(lattice, {"product_behind", 1, 1, 0}, ProductBehind{traces.read(), nu});
}

} // namespace quiver::test
