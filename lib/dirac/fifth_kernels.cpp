#include "dirac/fifth_kernels.hpp"

#include "dirac/cell_kernel.hpp"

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

} // namespace

Kernel<DenseFifthArgs> dense_fifth_kernel(Format format) {
  return with_format(format, []<class F>(F) { return compile<DenseFifth<F::value>>(); });
}

} // namespace quiver
