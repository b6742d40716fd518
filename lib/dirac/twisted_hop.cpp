#include "dirac/chiral.hpp"
#include "dirac/few_versions.hpp"
#include "dirac/site_term.hpp"
#include "dirac/wilson_formula.hpp"

namespace quiver {
namespace {

// Only a term on x multiplies by C. The others are inverses: solved for with C, and given without.
struct TwistedTerm {
  template <Format format, class T, class Index>
  static QUIVER_INLINE Spinor<T> apply(const Spinor<T>& v, const SiteTerm& term, Index site, ReadMode path,
                                       TermUse use) {
    const auto shift = static_cast<T>(term.shift);
    const auto twist = static_cast<T>(use == TermUse::second ? -term.twist : term.twist);
    if (use == TermUse::on_x) return times_clover<format>(term.clover, site, path, v, shift, twist);
    if (term.solves) return solve_clover<format>(term.clover, site, path, v, {shift, 0}, twist);
    return add_twist(shift * v, twist, v);
  }
};

} // namespace

HopKernel twisted_hop_kernel(Format format, Recon recon, HopVersion version) {
  return with_format(format, [&]<class F>(F) {
    return with_constant<Recon::r8, Recon::r12, Recon::r18>(recon, [&]<class R>(R) {
      return compile_few_versions<WilsonFormula<F::value, R::value, 1>, TwistedTerm>(version);
    });
  });
}

} // namespace quiver
