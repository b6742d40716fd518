#include "dirac/site_term.hpp"

#include "dirac/chiral.hpp"
#include "fields/cell.hpp"
#include "target/compile.hpp"

namespace quiver {
namespace {

template <Format format, bool solves, class Index = int> struct SiteTermKernel {
  template <class Sites> using For = SiteTermKernel<format, solves, Sites>;
  using Args = SiteTermArgs;
  using T = Like<Real<format>, Index>;

  static QUIVER_INLINE void run(const Args& args, Index site, int row) {
    const auto [out, in] = args.rows[row];
    const auto psi = Cell<format, 12, Index>::read({in}, site, ReadPath::direct);
    const auto shift = static_cast<T>(args.term.shift);
    const auto twist = static_cast<T>(args.term.twist);
    Cell<format, 12, Index>::write(
        out, site,
        solves ? solve_clover<format>(args.term.clover, site, ReadPath::readonly, psi, {shift, 0}, twist)
               : times_clover<format>(args.term.clover, site, ReadPath::readonly, psi, shift, twist));
  }
};

} // namespace

Kernel<SiteTermArgs> site_term_kernel(Format format, bool solves) {
  return with_format(format, [&]<class F>(F) {
    return solves ? compile<SiteTermKernel<F::value, true>>() : compile<SiteTermKernel<F::value, false>>();
  });
}

} // namespace quiver
