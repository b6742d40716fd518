#include "dirac/doublet.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "dirac/cell_kernel.hpp"

namespace quiver {
namespace {

struct DoubletArgs {
  CellOperands operands;
  Source clover; // may be null
  bool inverse;
  double shift; // added to C
  double twist;
  double splitting;
  Complex<double> root; // of X^2 = splitting^2 - twist^2
};

// With A = C + X, the inverse is (C - X) / ((C + root) (C - root)). A thread makes one flavour.
template <Format format> struct DoubletTerm {
  using Args = DoubletArgs;
  using T = Real<format>;

  static QUIVER_INLINE void run(const Args& args, int site, int row) {
    const int flavour = row % 2;
    const CellsOfSite<format> cells(args.operands, site, row / 2);
    const T sign = args.inverse ? -1 : 1;
    const Spinor<T> own = cells.read(flavour);
    Spinor<T> v = own;
    if (args.clover.data != nullptr)
      v = CloverCodec<format>::apply(args.clover, site, ReadPath::readonly, own, static_cast<T>(args.shift));
    v = add_twist(v, (flavour == 0 ? sign : -sign) * static_cast<T>(args.twist), own);
    v = mad(-sign * static_cast<T>(args.splitting), cells.read(1 - flavour), v);
    if (args.inverse && args.clover.data != nullptr) {
      const Complex<T> root = args.root.as<T>();
      QUIVER_NO_UNROLL
      for (int i = 0; i < 2; i++)
        v = solve_clover<format>(args.clover, site, ReadPath::direct, v, i == 0 ? root : -root, T{0});
    }
    cells.finish(flavour, v);
  }
};

} // namespace

Doublet::Doublet(const FermionLinks& links, const DoubletSettings& settings)
    : hopping_(links, {.kappa = settings.kappa, .dagger = settings.dagger}), settings_(settings) {
  require_same_lattice(settings.clover, links);
}

void Doublet::combine(Field& out, const Field& in, CloverPart part, Parity parity, Blend with, const Apply& how) const {
  require(in.shape() == shape(1) && in.lattice() == lattice(), "the field does not belong to this twisted doublet");
  const bool inverse = part == CloverPart::inverse;
  const CloverField* clover = settings_.clover;
  const double square = settings_.splitting * settings_.splitting - settings_.twist * settings_.twist;
  if (inverse && clover == nullptr) {
    require(square != 1, "the doublet's site term is singular, with 2 kappa mu = {} and 2 kappa epsilon = {}",
            settings_.twist, settings_.splitting);
    with.a /= 1 - square;
  }
  const std::complex<double> root = std::sqrt(std::complex<double>(square));
  const char* name = clover == nullptr ? "doublet" : inverse ? "doublet_clover_inverse" : "doublet_clover";
  const CellLaunch kernel(name, clover == nullptr ? 120 : inverse ? 4300 : 624, out, in, with, how.live);
  launch(in.context(), kernel.what,
         with_format(in.format(), []<class F>(F) { return compile<DoubletTerm<F::value>>(); }),
         {.operands = kernel.operands,
          .clover = {clover != nullptr ? clover->data(CloverPart::term, in.format(), parity) : nullptr},
          .inverse = inverse,
          .shift = inverse ? 0 : settings_.clover_shift,
          .twist = how.dagger == settings_.dagger ? settings_.twist : -settings_.twist,
          .splitting = settings_.splitting,
          .root = {root.real(), root.imag()}});
}

void Doublet::apply_site_term(Field& out, const Field& in, CloverPart part, Parity parity, const Live& live,
                              Dagger dagger) const {
  if (in.size() == 0 || out.data(0) != in.data(0)) return combine(out, in, part, parity, {}, {live, dagger});
  Field result = in.like();
  combine(result, in, part, parity, {}, {live, dagger});
  blas::copy(out, result, live);
}

Products Doublet::start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how) const {
  require(in.shape() == shape(1), "the field does not belong to this twisted doublet");
  const CloverStep step = std::exchange(epilogue.clover_step, CloverStep::none);
  if (step == CloverStep::none) return hopping_.start_on_cells(out, in, to, epilogue, how);
  Field between = in.like();
  if (step == CloverStep::on_hop) {
    hopping_.start_on_cells(between, in, to, {}, how);
    combine(out, between, CloverPart::inverse, to, {epilogue.a, epilogue.x, epilogue.b}, how);
    return {};
  }
  combine(between, *epilogue.x, CloverPart::term, to, {}, how);
  epilogue.x = &between;
  return hopping_.start_on_cells(out, in, to, epilogue, how);
}

} // namespace quiver
