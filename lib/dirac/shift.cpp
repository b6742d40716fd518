#include "dirac/shift.hpp"

#include "core/error.hpp"
#include "dirac/stencil_kernel.hpp"

namespace quiver {
namespace {

// Of a hop on blocks of one site, the part that leaves a block along a leg is that leg alone.
template <int numbers> struct ShiftFormula {
  static constexpr Format format = Format::f64;
  static constexpr int cell = numbers;
  static constexpr int halo_cell = numbers;
  static constexpr int width = 1;
  static constexpr bool reads_halos_alike = false;

  template <class Index>
  static QUIVER_INLINE auto shared(const Source& in, Index site, Leg, int /*sign*/, ReadMode path) {
    return Cell<format, cell, Index>::read_scaled(in, site, path);
  }

  template <class T> static QUIVER_INLINE void add_hops(Vector<T, cell> (&sum)[width], const auto& at) {
    QUIVER_UNROLL
    for (int n = 0; n < 8; n++) {
      const Leg leg{n / 2, n % 2 == 0 ? 1 : -1};
      if (!at.takes(leg)) continue;
      const auto far = at.end(leg, 1);
      sum[0] = at.template link<Recon::r18>(0, far, 1).value * at.spinor(far).value;
    }
  }
};

template <int numbers> Stencil shift_stencil(const PackedLinks& links) {
  using Formula = ShiftFormula<numbers>;
  return {.name = numbers == 3 ? "shift3" : "shift12",
          .depth = 1,
          .halo_cell = numbers,
          .links = {&links, nullptr},
          .kernel =
              [](HopVersion, bool, int) {
                return HopKernel{compile<HopKernelOf<Formula, HopVersion::part, NoTerm>>(), 1};
              },
          .pack = compile<PackKernelOf<Formula>>(),
          .flops = 22 * numbers,
          .spinor_reads = 1};
}

} // namespace

void covariant_shift(Field& out, const Field& in, const FermionLinks& links, Leg leg) {
  require_same_shape(out, in, "a covariant shift");
  require(in.format() == Format::f64 && in.shape().parities == 2 && in.lattice() == links.lattice(),
          "a covariant shift takes whole vectors in double precision, on the lattice of its links");
  const PackedLinks& copy = links.in(Format::f64);
  require(copy.recon() == Recon::r18, "a covariant shift takes links of 18 numbers, not {}", reals_in(copy.recon()));
  const Stencil stencil = in.shape().cell == 3 ? shift_stencil<3>(copy) : shift_stencil<12>(copy);
  for (const Parity to : {Parity::even, Parity::odd}) {
    Field part = out.parity(to).unfolded();
    start_hop(stencil, part, in.parity(opposite(to)).unfolded(), to, {.part = HopPart{{1, 1, 1, 1}, leg.number()}}, {});
  }
}

} // namespace quiver
