#include "multigrid/filter.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "multigrid/knob.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {
namespace {

// From above, by the power method.
double largest_eigenvalue(const LinearOperator& k, const Field& noise) {
  constexpr int steps = 24;
  constexpr double margin = 1.15;
  Field v = noise.like();
  Field image = noise.like();
  blas::copy(image, noise);
  double estimate = 0;
  for (int step = 0; step < steps; step++) {
    normalise(v, image);
    estimate = k.apply_normal(image, v, {.norm = true})[0];
  }
  return margin * estimate;
}

double mean_rayleigh_quotient(const LinearOperator& k, const Field& unit_vectors) {
  Field image = unit_vectors.like();
  const Scalars values = k.apply(image, unit_vectors, {.norm = true}).norm2;
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

// v = T_degree(y) v, normalised, where y maps [low, high] onto [1, -1].
void damp(const LinearOperator& k, Field& v, double low, double high, int degree) {
  const double slope = 2 / (high - low);
  const double offset = (high + low) / (high - low);
  Field previous = v;
  Field current = v.like();
  Field image = v.like();
  k.apply_normal(image, v);
  blas::axpbyz(current, -slope, image, offset, v);
  for (int n = 1; n < degree; n++) {
    k.apply_normal(image, current);
    blas::axpbypczw(previous, -2 * slope, image, 2 * offset, current, -1, previous);
    std::swap(previous, current);
  }
  blas::copy(image, current);
  normalise(v, image);
}

} // namespace

void normalise(Field& out, const Field& in) {
  blas::scaled_copy(out, blas::norm2(in).map([](double n) { return n > 0 ? 1 / std::sqrt(n) : 0.0; }), in);
}

// Each round damps what lies above a multiple of the vectors' present mean eigenvalue, by a fixed factor.
void filter_low_modes(const FineLevel& level, Field& vectors, int budget) {
  const double cut = knob("XCUT", 2);
  const double log_of_gain = knob("XGAIN", 4);
  const double least_progress = knob("XPROG", 0.9);
  const ReducedOperator k(level.action(), {Parity::even, true});
  const double high = largest_eigenvalue(k, vectors[0]);
  double mean = high / 16;
  for (double last = HUGE_VAL; budget > 0 && mean < least_progress * last;) {
    const double low = std::min(cut * mean, high / 2);
    const int wanted = static_cast<int>(std::ceil(log_of_gain / 2 * std::sqrt(high / low)));
    const int degree = 3 * wanted > 2 * budget ? budget : wanted; // a stub of a last round would be wasted
    damp(k, vectors, low, high, degree);
    budget -= degree;
    last = last == HUGE_VAL ? high : mean;
    mean = mean_rayleigh_quotient(k, vectors);
    vectors.context().log.print(
        Verbosity::verbose,
        fmt::format("Multigrid: a filter of degree {} leaves |K v|^2 = {:.3e} of at most {:.3f}", degree, mean, high));
  }
}

} // namespace quiver::mg
