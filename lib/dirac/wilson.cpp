#include "dirac/wilson.hpp"

#include "blas/blas.hpp"
#include "blas/driver.hpp"
#include "core/error.hpp"
#include "dirac/cells.hpp"
#include "dirac/wilson_hop.hpp"
#include "fields/clover_codec.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"

namespace quiver {

void require_same_lattice(const CloverField* clover, const FermionLinks& links) {
  if (clover != nullptr)
    require(clover->lattice() == links.lattice(),
            "the clover term is for a {} lattice and the links for {}; load the clover term again",
            to_string(clover->lattice().global()), to_string(links.lattice().global()));
}

Wilson::Wilson(const FermionLinks& links, const WilsonSettings& settings) : links_(links), settings_(settings) {
  require_same_lattice(settings.clover, links);
}

Wilson Wilson::adjoint() const {
  WilsonSettings settings = settings_;
  settings.dagger = opposite(settings.dagger);
  return {links_, settings};
}

std::unique_ptr<Coarsenable> Wilson::with(const Variant& variant) const {
  WilsonSettings settings = settings_;
  settings.dagger = variant.dagger;
  settings.twist = variant.twist;
  settings.twist_shift = variant.twist_shift;
  return std::make_unique<Wilson>(links_, settings);
}

Stencil Wilson::stencil(Format format) const {
  const PackedLinks& links = links_.in(format);
  require(!has_phase(links.recon()), "Wilson links have 18, 12 or 8 numbers, not {}", reals_in(links.recon()));
  return with_format(format, [&]<class F>(F) { return wilson_stencil<F::value>(links); });
}

// The inverse of a twisted clover term is not stored: it has twice the numbers of C, and depends on the twist.
SiteTerm Wilson::site_term(CloverPart part, Format format, Parity parity, Dagger dagger) const {
  const double twist = dagger == settings_.dagger ? settings_.twist : -settings_.twist;
  const CloverField* clover = settings_.clover;
  if (clover == nullptr) {
    const double norm2 = 1 + twist * twist;
    return part == CloverPart::term ? SiteTerm{{}, 1, twist} : SiteTerm{{}, 1 / norm2, -twist / norm2};
  }
  if (part == CloverPart::term) return {{clover->data(part, format, parity)}, settings_.clover_shift, twist};
  return {{clover->data(twist != 0 ? CloverPart::term : part, format, parity)}, 0, twist, twist != 0};
}

// A step on the hop, and a second output, use the inverse; a step on x uses the term.
Products Wilson::start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how) const {
  require(in.shape() == shape(1) && in.lattice() == lattice(), "the field does not belong to this Wilson operator");
  if (!has_site_term()) epilogue.clover_step = CloverStep::none;
  Stencil hopping = stencil(in.format());
  if (epilogue.clover_step != CloverStep::none || epilogue.second != nullptr) {
    const bool term = epilogue.clover_step == CloverStep::on_x;
    epilogue.term = site_term(term ? CloverPart::term : CloverPart::inverse, in.format(), to, how.dagger);
    if (settings_.twist != 0) {
      require(!epilogue.part, "a part of a hop cannot carry a twisted site term");
      hopping.name = settings_.clover == nullptr ? "twisted_mass_hop"
                     : term                      ? "twisted_clover_hop"
                                                 : "twisted_clover_inverse_hop";
      hopping.kernel = [&](HopVersion version, bool /*has_term*/, int /*count*/) {
        return twisted_hop_kernel(in.format(), hopping.links[0]->recon(), version);
      };
    }
  }
  if (settings_.dagger == Dagger::yes) how.dagger = opposite(how.dagger);
  return start_hop(hopping, out, in, to, epilogue, how);
}

Products Wilson::start_asymmetric(Field& out, const Field& in, Parity to, const Epilogue& epilogue,
                                  const Apply& how) const {
  WilsonSettings shifted = settings_;
  shifted.twist += settings_.twist_shift;
  return Wilson(links_, shifted).start(out, in, to, epilogue, how);
}

Products Wilson::start_on_cells(Field& out, const Field& in, Parity to, const Epilogue& epilogue,
                                const Apply& how) const {
  Unfolded cells(out, in, epilogue, how);
  return start(cells.out, cells.in, to, cells.epilogue, cells.how).folded(in.shape().cells);
}

void Wilson::apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live,
                             Dagger dagger) const {
  if (!has_site_term()) return blas::copy(out, in, live);
  blas::require_alike(out, in, "clover term");
  require(in.shape() == shape(1) && in.lattice() == lattice() && out.format() == in.format(),
          "the clover term takes two fields of one parity and one format");
  const Format format = in.format();
  const Mask rows = members(live, in.size());
  const double sites = static_cast<double>(lattice().half_volume()) * rows.size();
  SiteTermArgs args{site_term(part, format, parity, dagger), {}};
  const bool has_clover = settings_.clover != nullptr;
  const char* name = args.term.solves ? "twisted_clover_inverse" : has_clover ? "clover" : "twisted_mass";
  const int flops = args.term.solves ? 1900 : has_clover ? 504 : 72;
  Launch what{.key = lattice().key(name, name_of(format) + rows_key(rows.size())),
              .range = {lattice().half_volume(), rows.size()},
              .work = {Activity::dirac, flops * sites,
                       ((has_clover ? clover_bytes(format) : 0) + 2 * cell_bytes(format, 12)) * sites},
              .rows_share_data = true};
  std::vector<std::pair<std::byte*, const std::byte*>> table;
  for (const int k : rows) {
    table.emplace_back(out.data(k), in.data(k));
    if (out.data(k) == in.data(k)) what.overwritten.push_back(out.bytes(k));
  }
  const Buffer long_table = args.rows.fill(in.context().device, table);
  launch(in.context(), what, site_term_kernel(format, args.term.solves), args);
}

} // namespace quiver
