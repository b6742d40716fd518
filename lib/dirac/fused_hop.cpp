#include "dirac/fused_hop.hpp"

#include "dirac/few_versions.hpp"
#include "dirac/fifth_team.hpp"
#include "dirac/wilson_formula.hpp"

namespace quiver {
namespace {

template <class Formula, HopVersion version> struct FusedHop : FifthTeam<Real<Formula::format>> {
  using Args = HopArgs;
  using T = Real<Formula::format>;
  using Ring = FifthTeam<T>;
  using Storage = Cell<Formula::format, 12>;
  static constexpr int width = Formula::width;
  static constexpr int sums = hop_sums;
  // As for any batch, these warps get all the registers. They are two blocks, so one can load while the other waits.
  static constexpr int most_warps = Formula::format == Format::f64 ? 8 : 12;

  static constexpr int parts(int slices) { return (slices + width - 1) / width; }
  static QUIVER_INLINE int size(const Args& args) { return args.fifth.on_hop.slices; }

  static QUIVER_INLINE void prepare(const Args& args, std::byte* shared, int thread, int threads) {
    Ring::copy_steps(args.fifth.on_hop, shared, thread, threads);
  }

  template <class Index>
  static QUIVER_INLINE void produce(const Args& args, std::byte* shared, Index item, int row, int part) {
    const Index site = at_each(item, [&](int one) { return args.sites[one]; });
    const int first = row * size(args) + part * width;
    Spinor<Like<T, Index>> hop[width] = {};
    Formula::add_hops(hop, Neighbours<Formula, version, Index>(args, args.geometry.site(site, args.parity), first));
    QUIVER_UNROLL
    for (int k = 0; k < width; k++) {
      if (k > 0 && part * width + k >= size(args)) continue;
      // The last phase has too little work to hide a trip to memory. In double precision L2 has no room to spare.
      if constexpr (Formula::format != Format::f64) {
        const HopOutput output = args.outputs[first + k];
        if (output.x.data != nullptr) Storage::prefetch(output.x.data, of_site(site, 0));
        if (output.dot_with != nullptr) Storage::prefetch(output.dot_with, of_site(site, 0));
      }
      for (int i = 0; i < sites_in<Index>; i++)
        Ring::put(args.fifth.on_hop, shared, of_site(item, i), part * width + k, of_site(hop[k], i));
    }
  }

  static QUIVER_INLINE void mix(const Args& args, std::byte* shared, int item, int strand) {
    Ring::multiply(args.fifth.on_hop, shared, item, strand);
  }

  static QUIVER_INLINE void consume(double (&sum)[sums], const Args& args, std::byte* shared, int item, int row,
                                    int slice) {
    const int site = args.sites[item];
    const int slices = size(args);
    Spinor<T> chiral = Ring::get(args.fifth.on_hop, shared, item, slice);
    // The epilogue adds the diagonal of G x. The rest joins the hop, ahead of its factor.
    if (const FifthView& g = args.fifth.on_x; g.steps != nullptr) {
      QUIVER_UNROLL
      for (int chirality = 0; chirality < 2; chirality++) {
        const int turn = g.turn(chirality, slice);
        const int before = g.turn(chirality, (turn == 0 ? slices : turn) - 1);
        const Complex<T> element = static_cast<T>(args.fifth.b_over_a) *
                                   reinterpret_cast<const FifthStep<T>*>(g.steps)[chirality * slices + turn].previous;
        const Spinor<T> x = mix_halves(Storage::read(args.outputs[row * slices + before].x, site, ReadPath::readonly));
        QUIVER_UNROLL
        for (int i = 6 * chirality; i < 6 * chirality + 6; i++) chiral[i] = mad(element, x[i], chiral[i]);
      }
    }
    HopKernelOf<Formula, version, NoTerm>::finish(sum, mix_halves(chiral), args, args.outputs[row * slices + slice],
                                                  site);
  }
};

} // namespace

HopKernel fused_hop_kernel(Format format, Recon recon, HopVersion version, int slices) {
  return with_format(format, [&]<class F>(F) {
    return with_constant<Recon::r8, Recon::r12, Recon::r18>(recon, [&]<class R>(R) {
      return with_few_versions<false>(version, [&]<class V>(V) {
        // Where the registers allow it, a thread unpacks each link for two slices.
        using Formula = WilsonFormula<F::value, R::value, F::value == Format::f64 ? 1 : 2>;
        return HopKernel{compile_team<FusedHop<Formula, V::value>>(slices), slices};
      });
    });
  });
}

} // namespace quiver
