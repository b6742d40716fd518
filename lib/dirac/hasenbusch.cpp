#include "dirac/hasenbusch.hpp"

#include "core/error.hpp"
#include "dirac/cell_kernel.hpp"

namespace quiver {
namespace {

// i gamma_5
template <Format format> struct TwistKernel {
  using Args = CellOperands;

  static QUIVER_INLINE void run(const Args& args, int site, int row) {
    const CellsOfSite<format> cells(args, site, row);
    cells.finish(0, add_twist<Real<format>>({}, 1, cells.read(0)));
  }
};

WilsonSettings with_twist_shift(const HasenbuschSettings& settings) {
  require(settings.clover.clover != nullptr && settings.clover.twist == 0,
          "the Hasenbusch twist is for clover quarks without a twisted mass");
  WilsonSettings shifted = settings.clover;
  shifted.twist_shift = settings.mu;
  return shifted;
}

} // namespace

Hasenbusch::Hasenbusch(const FermionLinks& links, const HasenbuschSettings& settings)
    : clover_(links, settings.clover), asymmetric_(links, with_twist_shift(settings)), settings_(settings) {}

void Hasenbusch::add_term(Field& out, Field in, Parity parity, double mu, int power, const Apply& how) const {
  for (int i = 0; i < power; i++) {
    Field product = in.like();
    clover_.apply_site_term(product, in, CloverPart::term, parity, how.live);
    in = product;
  }
  const CellLaunch kernel("twist", 48, out, in, {how.dagger == settings_.clover.dagger ? mu : -mu, &out}, how.live);
  launch(in.context(), kernel.what,
         with_format(in.format(), []<class F>(F) { return compile<TwistKernel<F::value>>(); }), kernel.operands);
}

void Hasenbusch::hop(Field& out, const Field& in, Parity to, Dagger dagger) const { clover_.hop(out, in, to, dagger); }

Products Hasenbusch::full(Field& out, const Field& in, const Apply& how) const {
  clover_.full(out, in, {how.live, how.dagger});
  const auto [parity, symmetric] = settings_.form;
  Field twisted = out.parity(parity);
  add_term(twisted, in.parity(parity), parity, symmetric ? settings_.mu / 4 : settings_.mu, symmetric ? 2 : 0, how);
  return products_of(out, how);
}

Products Hasenbusch::reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  if (!form.symmetric) return asymmetric_.reduced(out, in, form, how);
  clover_.reduced(out, in, form, {how.live, how.dagger});
  add_term(out, in, form.parity, settings_.mu / 2, 1, how);
  return products_of(out, how);
}

HermitianProduct Hasenbusch::begin_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  return form.symmetric ? DiracOperator::begin_normal(out, in, form, how)
                        : asymmetric_.begin_normal(out, in, form, how);
}

void Hasenbusch::reduce_source(Field& reduced, const Field& b, EvenOdd form) const {
  clover_.reduce_source(reduced, b, form);
}

void Hasenbusch::complete_solution(Field& x, const Field& b, EvenOdd form) const {
  clover_.complete_solution(x, b, form);
}

} // namespace quiver
