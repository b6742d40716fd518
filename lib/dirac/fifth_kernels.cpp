#include "dirac/fifth_kernels.hpp"

#include "dirac/cell_kernel.hpp"
#include "dirac/fifth_team.hpp"

namespace quiver {
namespace {

template <Format format> struct DenseFifth {
  using Args = DenseFifthArgs;
  using T = Real<format>;

  static QUIVER_INLINE void run(const Args& args, int site, int row) {
    const int slices = args.operands.cells.value();
    const int s = args.operands.cells.remainder(row);
    const CellsOfSite<format> cells(args.operands, site, args.operands.cells.quotient(row));
    const auto* elements = reinterpret_cast<const Complex<T>*>(args.elements) + std::ptrdiff_t{2} * slices * s;
    Spinor<T> sum{};
    int column = (s == 0 ? slices : s) - 1;
    for (int j = 0; j < args.columns; j++, column = column + 1 == slices ? 0 : column + 1) {
      const Spinor<T> chiral = mix_halves(cells.read(column));
      QUIVER_UNROLL
      for (int i = 0; i < 12; i++) sum[i] = mad(elements[2 * column + i / 6], chiral[i], sum[i]);
    }
    cells.finish(s, mix_halves(T{0.5} * sum));
  }
};

template <Format format> struct FifthPass : FifthTeam<Real<format>> {
  using Args = FifthPassArgs;
  using T = Real<format>;
  using Ring = FifthTeam<T>;
  static constexpr int most_warps = format == Format::f64 ? 16 : 32;

  static constexpr int parts(int slices) { return slices; }
  static QUIVER_INLINE int size(const Args& args) { return args.matrix.slices; }

  static QUIVER_INLINE void prepare(const Args& args, std::byte* shared, int thread, int threads) {
    Ring::copy_steps(args.matrix, shared, thread, threads);
  }
  static QUIVER_INLINE void produce(const Args& args, std::byte* shared, int site, int row, int slice) {
    Ring::put(args.matrix, shared, site, slice, CellsOfSite<format>(args.operands, site, row).read(slice));
  }
  static QUIVER_INLINE void mix(const Args& args, std::byte* shared, int site, int strand) {
    Ring::multiply(args.matrix, shared, site, strand);
  }
  static QUIVER_INLINE void consume(const Args& args, std::byte* shared, int site, int row, int slice) {
    CellsOfSite<format>(args.operands, site, row)
        .finish(slice, mix_halves(Ring::get(args.matrix, shared, site, slice)));
  }
};

} // namespace

Kernel<FifthPassArgs> fifth_pass_kernel(Format format, int slices) {
  return with_format(format, [&]<class F>(F) { return compile_team<FifthPass<F::value>>(slices); });
}

Kernel<DenseFifthArgs> dense_fifth_kernel(Format format) {
  return with_format(format, []<class F>(F) { return compile<DenseFifth<F::value>>(); });
}

} // namespace quiver
