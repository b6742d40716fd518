#include "eigen/chebyshev.hpp"

#include "core/error.hpp"
#include "eigen/small_problems.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {
namespace {

// The logarithm of the polynomial at the end of the spectrum, if the degree is free.
constexpr double usual_rise = 7;
constexpr int highest_degree = 4000;

// The density of eigenvalues of sign * A, from the weights that a noise vector has on them (Lin, Saad and Yang, SIAM
// Review 58, 2016). The weight below a node is at least that of the nodes before it.
class Density {
public:
  Density(const LinearOperator& matrix, const Field& like, const EigenSettings& settings)
      : matrix_(matrix), dimension_(static_cast<double>(settings.dimension)), v_(like.like(like.format(), 1)),
        before_(v_.like()) {
    settings.noise(v_, 0);
    blas::ax(v_, 1 / std::sqrt(blas::norm2(v_)[0]));
    blas::zero(before_);
  }

  // False if the recursion has ended.
  bool refine(int steps, double sign) {
    Field w = v_.like();
    while (std::ssize(alpha_) < steps && !ended_) {
      v_.context().check_for_interruption();
      const double alpha = matrix_.apply_hermitian(w, v_).real()[0];
      blas::axpy(w, beta_.empty() ? 0 : -beta_.back(), before_);
      const double beta = std::sqrt(blas::axpbyz_norm(w, -alpha, v_, 1, w)[0]);
      require(std::isfinite(beta), "eigensolver: the operator gave a NaN or an infinity");
      alpha_.push_back(alpha);
      beta_.push_back(beta);
      ended_ = beta <= 1000 * epsilon(w.format()) * std::abs(alpha);
      std::swap(before_, v_);
      if (!ended_) blas::scaled_copy(v_, 1 / beta, w);
    }
    std::vector<double> diagonal = alpha_;
    for (double& entry : diagonal) entry *= sign;
    rule_ = gauss_rule(diagonal, beta_);
    return !ended_;
  }

  [[nodiscard]] double lowest() const { return rule_.nodes.front(); }
  [[nodiscard]] double highest() const { return rule_.nodes.back(); }
  [[nodiscard]] double node(int j) const { return j < std::ssize(rule_.nodes) ? rule_.nodes[j] : HUGE_VAL; }

  // The first node with this many eigenvalues before it. Rounding repeats nodes, and a repeat does not count.
  [[nodiscard]] int node_after(double count) const {
    int j = 0;
    for (double below = 0; j < std::ssize(rule_.nodes); below += dimension_ * rule_.weights[j++])
      if (below >= count && node(j) - node(j - 1) > 1e-6 * (highest() - lowest())) break;
    return j;
  }

private:
  const LinearOperator& matrix_;
  double dimension_;
  Field v_;
  Field before_;
  std::vector<double> alpha_;
  std::vector<double> beta_;
  bool ended_ = false;
  Quadrature rule_;
};

// 0 if the wanted eigenvalues need not lie at one end.
double sign_for(Spectrum spectrum, double lowest, double highest) {
  const bool positive = lowest >= -1e-6 * highest;
  if (spectrum == Spectrum::smallest_modulus) return positive ? 1 : 0;
  if (spectrum == Spectrum::largest_modulus) return positive ? -1 : 0;
  return spectrum == Spectrum::smallest_real ? 1 : -1;
}

} // namespace

double rise_per_degree(const Interval& bounded, double value) {
  return std::acosh(1 + 2 * (bounded.lower - value) / (bounded.upper - bounded.lower));
}

void apply_chebyshev(const LinearOperator& matrix, Field& out, const Field& in, const Interval& bounded, int degree,
                     double sign) {
  const double slope = -2 * sign / (bounded.upper - bounded.lower);
  const double offset = (bounded.upper + bounded.lower) / (bounded.upper - bounded.lower);
  Field image = in.like();
  // Terms alternate between two fields, so that the last lands in `out`.
  std::array terms{out, in.like()};
  const auto term = [&](int n) -> Field& { return terms[(degree - n) % 2]; };
  matrix.apply(image, in);
  blas::axpbyz(term(1), slope, image, offset, in);
  for (int n = 2; n <= degree; n++) {
    if (n % 16 == 0) in.context().check_for_interruption();
    matrix.apply(image, term(n - 1));
    blas::axpbypczw(term(n), 2 * slope, image, 2 * offset, term(n - 1), -1, n == 2 ? in : term(n));
  }
}

// The iterates times T_n(0) / T_steps(0) follow the polynomials' own recurrence, with a source.
Field chebyshev_iteration(const LinearOperator& matrix, const Field& b, const Interval& spectrum, int steps) {
  const double slope = 2 / (spectrum.upper - spectrum.lower);
  const double offset = slope * (spectrum.upper + spectrum.lower) / 2;
  const auto weight = [&, rate = std::acosh(offset)](int n) {
    return slope * std::cosh(n * rate) / std::cosh(steps * rate);
  };
  Field x = b.like();
  Field before = b.like();
  Field image = b.like();
  blas::scaled_copy(x, weight(0), b);
  blas::zero(before);
  for (int n = 1; n < steps; n++) {
    matrix.apply(image, x);
    blas::axpbypczmw(before, -2 * slope, image, 2 * offset, x, 2 * weight(n), b);
    std::swap(x, before);
  }
  return x;
}

std::optional<Filter> Filter::fitted(const LinearOperator& matrix, const Field& like, const EigenSettings& settings) {
  constexpr int fewest_steps = 64;
  const std::int64_t most_steps = std::min<std::int64_t>(1024, settings.dimension / 8);
  constexpr int resolving_nodes = 6;
  const Acceleration asked = settings.acceleration.value_or(Acceleration{});
  Density density(matrix, like, settings);
  density.refine(fewest_steps, 1);
  Filter filter;
  filter.sign_ = sign_for(settings.spectrum, density.lowest(), density.highest());
  if (filter.sign_ == 0) return {};
  const double to_pass = 1.3 * settings.count + 3 * std::sqrt(settings.count) + 4;
  int steps = fewest_steps;
  while (density.refine(steps, filter.sign_) && density.node_after(to_pass) < resolving_nodes && steps < most_steps)
    steps *= 2;

  filter.bottom_ = density.lowest();
  filter.top_ = density.highest() + 0.01 * (density.highest() - density.lowest());
  filter.safe_cut_ = density.node(density.node_after(to_pass));
  filter.asked_degree_ = asked.degree;
  const double noise = epsilon(like.format()) * filter.width();
  filter.largest_rise_ = std::clamp(std::log(settings.tolerance / noise), usual_rise, 3 * usual_rise);
  if (const auto far = filter.sign_ > 0 ? asked.upper : asked.lower)
    filter.top_ = std::max(filter.top_, filter.sign_ * *far);
  if (const auto near = filter.sign_ > 0 ? asked.lower : asked.upper;
      near && filter.sign_ * *near > density.node(density.node_after(settings.count) - 1))
    if (const auto as_asked = filter.with_cut(filter.sign_ * *near)) return as_asked;
  return filter.with_cut(filter.safe_cut_);
}

std::optional<Filter> Filter::with_cut(double cut) const {
  if (!(cut > bottom_ && cut < bottom_ + width() / 2)) return {};
  Filter filter = *this;
  filter.cut_ = cut;
  const double rate = rise_per_degree({cut, top_}, bottom_);
  const double degree = asked_degree_ > 0 ? std::min<double>(asked_degree_, largest_rise_ / rate) : usual_rise / rate;
  filter.degree_ = static_cast<int>(std::clamp<double>(degree, 1, highest_degree));
  return filter;
}

std::optional<Filter> Filter::widened() const { return with_cut(std::max(safe_cut_, 2 * cut_ - bottom_)); }

void Filter::apply(const LinearOperator& matrix, Field& out, const Field& in) const {
  apply_chebyshev(matrix, out, in, {cut_, top_}, degree_, sign_);
}

double Filter::argument(double value) const {
  return cut_ - (top_ - cut_) * std::pow(std::sinh(std::acosh(std::max(value, 1.0)) / (2 * degree_)), 2);
}

std::string Filter::description() const {
  return fmt::format("a Chebyshev polynomial of degree {} that damps from {:.6g} to {:.6g}", degree_,
                     std::min(sign_ * cut_, sign_ * top_), std::max(sign_ * cut_, sign_ * top_));
}

} // namespace quiver::eig
