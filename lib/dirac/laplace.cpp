#include "dirac/laplace.hpp"

#include "core/error.hpp"
#include "dirac/few_versions.hpp"
#include "dirac/staggered_formula.hpp"

namespace quiver {
namespace {

// S is its own adjoint, so the sign that would ask for that leaves out time instead.
template <Format format, Recon recon, int sources> struct LaplaceFormula : StaggeredSite<format> {
  static constexpr int width = sources;

  template <class T> static QUIVER_INLINE void add_hops(Vector<T, 3> (&sum)[width], const auto& at) {
    QUIVER_UNROLL
    for (int n = 0; n < 8; n++) {
      const Leg leg{n / 2, n % 2 == 0 ? 1 : -1};
      if ((leg.mu == 3 && at.sign() < 0) || !at.takes(leg)) continue;
      const auto far = at.end(leg, 1);
      const auto u = at.template link<recon>(0, far, 1);
      QUIVER_UNROLL
      for (int k = 0; k < width; k++) {
        const auto psi = at.spinor(far, k);
        sum[k] = add_product(u.value, (u.factor * psi.factor) * psi.value, sum[k]);
      }
    }
  }
};

template <Format format> Stencil laplace_stencil(const PackedLinks& links, int directions) {
  const auto kernel = [recon = links.recon()](HopVersion version, bool /*has_term*/, [[maybe_unused]] int count) {
    return with_constant<Recon::r8, Recon::r12, Recon::r18>(recon, [&]<class R>(R) {
      if constexpr (has_read_paths && format != Format::f64)
        if (version == HopVersion::part)
          return HopKernel{compile<HopKernelOf<LaplaceFormula<format, R::value, 1>, HopVersion::part, NoTerm>>(), 1};
      if constexpr (has_read_paths)
        if (count > 1) return compile_few_versions<LaplaceFormula<format, R::value, 4>, NoTerm>(version);
      return compile_few_versions<LaplaceFormula<format, R::value, 1>, NoTerm>(version);
    });
  };
  return {.name = directions == 3 ? "laplace3_hop" : "laplace_hop",
          .depth = 1,
          .halo_cell = 3,
          .links = {&links, nullptr},
          .kernel = kernel,
          .pack = compile<PackKernelOf<StaggeredSite<format>>>(),
          .flops = 144 * directions - 6,
          .spinor_reads = 2 * directions};
}

} // namespace

Laplace::Laplace(const FermionLinks& links, const LaplaceSettings& settings) : links_(links), settings_(settings) {
  require(settings.directions == 3 || settings.directions == 4, "a Laplacian has 3 or 4 directions, not {}",
          settings.directions);
}

Products Laplace::start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how) const {
  const PackedLinks& links = links_.in(in.format());
  require(in.shape() == shape(1) && in.lattice() == lattice(), "the field does not belong to this Laplacian");
  require(!has_phase(links.recon()), "a Laplacian's links have 18, 12 or 8 numbers, not {}", reals_in(links.recon()));
  require(!epilogue.part || in.format() != Format::f64, "a part of a Laplacian's hop needs half or single precision");
  epilogue.clover_step = CloverStep::none;
  how.dagger = settings_.directions == 3 ? Dagger::yes : Dagger::no;
  return start_hop(
      with_format(in.format(), [&]<class F>(F) { return laplace_stencil<F::value>(links, settings_.directions); }), out,
      in, to, epilogue, how);
}

} // namespace quiver
