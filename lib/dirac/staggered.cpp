#include "dirac/staggered.hpp"

#include "core/error.hpp"
#include "dirac/staggered_hop.hpp"

namespace quiver {

Staggered::Staggered(const FermionLinks& links, const StaggeredSettings& settings)
    : links_(links), settings_(settings) {
  if (settings.long_links != nullptr)
    require(settings.long_links->lattice() == links.lattice(),
            "the long links are for a {} lattice and the fat links for {}",
            to_string(settings.long_links->lattice().global()), to_string(links.lattice().global()));
}

Products Staggered::start(Field& out, const Field& in, Parity to, const Epilogue& epilogue, Apply how) const {
  const bool improved = settings_.long_links != nullptr;
  const PackedLinks* fat = improved ? &links_.in(in.format()) : nullptr;
  const PackedLinks& compressed = (improved ? *settings_.long_links : links_).in(in.format());
  require(in.shape() == shape(1) && in.lattice() == lattice(), "the field does not belong to this staggered operator");
  require(!improved || fat->recon() == Recon::r18, "fat links have 18 numbers");
  require(has_phase(compressed.recon()) || compressed.recon() == Recon::r18,
          "staggered links have 18, 13 or 9 numbers, not {}", reals_in(compressed.recon()));
  if (settings_.dagger == Dagger::yes) how.dagger = opposite(how.dagger);
  Stencil stencil = with_format(in.format(), [&]<class F>(F) { return staggered_stencil<F::value>(fat, compressed); });
  if (how.sums()) // with sums, six sources in a thread take a third longer than four
    stencil.kernel = [any = stencil.kernel](HopVersion version, bool term, int count) {
      return any(version, term, std::min(count, 4));
    };
  return start_hop(stencil, out, in, to, epilogue, how);
}

void Staggered::hop(Field& out, const Field& in, Parity to, Dagger dagger) const {
  start(out, in, to, {}, {.dagger = dagger});
}

Products Staggered::full(Field& out, const Field& in, const Apply& how) const {
  return on_both_parities(out, in, how,
                          [&](Field& part, const Field& other, const Field& own, Parity to, const Apply& on_part) {
                            return start(part, other, to, {.a = -1, .x = &own, .b = 2 * settings_.mass}, on_part);
                          });
}

Products Staggered::reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  Field between = in.like();
  start(between, in, opposite(form.parity), {}, {how.live, how.dagger});
  return start(out, between, form.parity, {.a = -1, .x = &in, .b = 4 * settings_.mass * settings_.mass}, how);
}

// <v, M_pc v> = |D v|^2 + 4 m^2 |v|^2 is known after the first hop.
HermitianProduct Staggered::begin_hermitian(Field& out, const Field& in, EvenOdd form, const Live& live) const {
  const double diagonal = 4 * settings_.mass * settings_.mass;
  Field between = in.like();
  Products norm = start(between, in, opposite(form.parity), {.weight = diagonal}, {.live = live, .dot_with = &in});
  return {out, live, std::move(norm), [=, this](Field& y, OnDevice a) {
            return start(y, between, form.parity, {.a = -1, .x = &in, .b = diagonal, .accumulate = a},
                         {.live = live, .dot_with = a ? &y : nullptr});
          }};
}

void Staggered::reduce_source(Field& reduced, const Field& b, EvenOdd form) const {
  const Field own = b.parity(form.parity);
  start(reduced, b.parity(opposite(form.parity)), form.parity, {.x = &own, .b = 2 * settings_.mass}, {});
}

void Staggered::complete_solution(Field& x, const Field& b, EvenOdd form) const {
  require(settings_.mass != 0, "the other parity of a staggered solution divides by the mass, which is 0");
  const double factor = 0.5 / settings_.mass;
  const Field source = b.parity(opposite(form.parity));
  Field other = x.parity(opposite(form.parity));
  start(other, x.parity(form.parity), opposite(form.parity), {.a = factor, .x = &source, .b = factor}, {});
}

} // namespace quiver
