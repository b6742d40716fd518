#include "dirac/wilson.hpp"

#include "blas/blas.hpp"
#include "blas/driver.hpp"
#include "core/error.hpp"
#include "dirac/wilson_hop.hpp"
#include "fields/clover_codec.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"

namespace quiver {

Wilson::Wilson(const Links& links, const WilsonSettings& settings) : links_(links), settings_(settings) {
  if (settings.clover != nullptr)
    require(settings.clover->lattice() == links.lattice(),
            "the clover term is for a {} lattice and the links for {}; load the clover term again",
            to_string(settings.clover->lattice().global()), to_string(links.lattice().global()));
}

Wilson Wilson::adjoint() const {
  WilsonSettings settings = settings_;
  settings.dagger = opposite(settings.dagger);
  return {links_, settings};
}

// A step on the hop, and a second output, use the inverse; a step on x uses the term.
void Wilson::start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how) const {
  const LinkField& links = links_.in(in.format());
  require(in.shape() == shape(1) && in.lattice() == lattice(), "the field does not belong to this Wilson operator");
  require(!has_phase(links.recon()), "Wilson links have 18, 12 or 8 numbers, not {}", reals_in(links.recon()));
  if (settings_.clover == nullptr) epilogue.clover_step = CloverStep::none;
  if (epilogue.clover_step != CloverStep::none || epilogue.second != nullptr) {
    const bool term = epilogue.clover_step == CloverStep::on_x;
    epilogue.clover = settings_.clover->data(term ? CloverPart::term : CloverPart::inverse, in.format(), to);
    epilogue.clover_shift = term ? settings_.clover_shift : 0;
  }
  if (settings_.dagger == Dagger::yes) how.dagger = opposite(how.dagger);
  start_hop(with_format(in.format(), [&]<class F>(F) { return wilson_stencil<F::value>(links); }), out, in, to,
            epilogue, how);
}

void Wilson::apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live) const {
  if (settings_.clover == nullptr) return blas::copy(out, in, live);
  blas::require_alike(out, in, "clover term");
  require(in.shape() == shape(1) && in.lattice() == lattice() && out.format() == in.format(),
          "the clover term takes two fields of one parity and one format");
  const Format format = in.format();
  const Mask rows = members(live, in.size());
  const double sites = static_cast<double>(lattice().half_volume()) * rows.size();
  Launch what{.key = lattice().key("clover", name_of(format) + rows_key(rows.size())),
              .range = {lattice().half_volume(), rows.size()},
              .work = {Activity::dirac, 504 * sites, (clover_bytes(format) + 2 * cell_bytes(format, 12)) * sites},
              .rows_share_data = true};
  std::vector<std::pair<std::byte*, const std::byte*>> table;
  for (const int k : rows) {
    table.emplace_back(out.data(k), in.data(k));
    if (out.data(k) == in.data(k)) what.overwritten.push_back(out.bytes(k));
  }
  CloverArgs args{
      {settings_.clover->data(part, format, parity)}, part == CloverPart::term ? settings_.clover_shift : 0, {}};
  const Buffer long_table = args.rows.fill(in.context().device, table);
  launch(in.context(), what, with_format(format, []<class F>(F) { return clover_kernel<F::value>(); }), args);
}

void Wilson::hop(Field& out, const Field& in, Parity to, Dagger dagger) const {
  start(out, in, to, {.clover_step = CloverStep::on_hop}, {.dagger = dagger});
}

Products Wilson::full(Field& out, const Field& in, const Apply& how) const {
  return on_both_parities(
      out, in, how, [&](Field& part, const Field& other, const Field& own, Parity to, const Apply& on_part) {
        start(part, other, to, {.a = -settings_.kappa, .x = &own, .clover_step = CloverStep::on_x}, on_part);
      });
}

// The adjoint of the symmetric form has A^-1 on the right. A caller that has A^-1 in already saves a pass over the
// clover field; otherwise that goes through `spare`.
Epilogue Wilson::begin_reduced(Field& between, Field& spare, const Field& in, EvenOdd form, const Apply& how,
                               bool spare_is_ready) const {
  const bool on_the_right = form.symmetric && how.dagger == Dagger::yes && settings_.clover != nullptr;
  if (on_the_right && !spare_is_ready) apply_site_term(spare, in, CloverPart::inverse, form.parity, how.live);
  start(between, on_the_right ? spare : in, opposite(form.parity), {.clover_step = CloverStep::on_hop},
        {how.live, how.dagger});
  const CloverStep step = on_the_right ? CloverStep::none : form.symmetric ? CloverStep::on_hop : CloverStep::on_x;
  return {.a = -settings_.kappa * settings_.kappa, .x = &in, .clover_step = step};
}

Products Wilson::reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  Field between = in.like();
  start(out, between, form.parity, begin_reduced(between, out, in, form, how, false), how);
  return hop_products(out, how);
}

Scalars Wilson::reduced_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  const Apply first{how.live, how.dagger, how.norm};
  Apply second{how.live, opposite(how.dagger)};
  Field between = in.like();
  Field image = in.like();
  Epilogue epilogue = begin_reduced(between, out, in, form, first, false);
  if (form.symmetric && how.dagger == Dagger::no && settings_.clover != nullptr) epilogue.second = &out;
  start(image, between, form.parity, epilogue, first);
  epilogue = begin_reduced(between, out, image, form, second, true);
  if (how.step == nullptr) {
    start(out, between, form.parity, epilogue, second);
    return hop_products(image, first).norm2;
  }
  // The third hop runs while the host waits for the second one's sum.
  Scalars norm2 = hop_products(image, first).norm2;
  const Scalars length = how.step->length(norm2);
  epilogue.step = &length;
  second.dot_with = &how.step->r;
  start(how.step->r, between, form.parity, epilogue, second);
  how.step->taken = hop_products(image, second);
  return norm2;
}

void Wilson::reduce_source(Field& reduced, const Field& b, EvenOdd form) const {
  const Field own = b.parity(form.parity);
  Field other = reduced.like();
  apply_site_term(other, b.parity(opposite(form.parity)), CloverPart::inverse, opposite(form.parity));
  start(reduced, other, form.parity, {.a = settings_.kappa, .x = &own}, {});
  if (form.symmetric) apply_site_term(reduced, reduced, CloverPart::inverse, form.parity);
}

void Wilson::complete_solution(Field& x, const Field& b, EvenOdd form) const {
  const Parity q = opposite(form.parity);
  const Field source = b.parity(q);
  Field other = x.parity(q);
  start(other, x.parity(form.parity), q, {.a = settings_.kappa, .x = &source}, {});
  apply_site_term(other, other, CloverPart::inverse, q);
}

} // namespace quiver
