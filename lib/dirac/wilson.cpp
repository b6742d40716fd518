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

void Wilson::apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live,
                             Dagger /*dagger*/) const {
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

} // namespace quiver
