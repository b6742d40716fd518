// A Krylov space that starts from b vectors holds no more than b copies of an eigenvalue. So Lanczos runs in rounds:
// each starts from noise, orthogonal to the pairs that have been found, and ends when those of its Ritz pairs that
// belong among the wanted have converged.
#include "core/error.hpp"
#include "eigen/chebyshev.hpp"
#include "eigen/krylov_space.hpp"
#include "eigen/plan.hpp"
#include "eigen/subspace.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {
namespace {

void require_hermitian(const LinearOperator& matrix, const Field& like, const EigenSettings& settings) {
  require(settings.spectrum != Spectrum::smallest_imag && settings.spectrum != Spectrum::largest_imag,
          "Lanczos finds real eigenvalues, and cannot choose them by their imaginary part; use Arnoldi");
  Field v = like.like(like.format(), 4);
  Field image = v.like();
  settings.noise(v, 0);
  matrix.apply(image, v);
  Matrix h = blas::dot_block(blas::as_set(v), blas::as_set(image))[0];
  require(h.allFinite(), "eigensolver: the operator gave a NaN or an infinity");
  const double rounding = 100 * epsilon(v.format()) * h.norm();
  h.diagonal().real().setZero();
  const double skew = (h - h.adjoint()).norm();
  require(skew <= 1e-3 * h.norm() + rounding,
          "Lanczos needs a Hermitian operator, and this one differs from its adjoint by {:.1e} of its size; choose its "
          "normal form, or Arnoldi",
          skew / h.norm());
}

class Lanczos {
public:
  Lanczos(const LinearOperator& matrix, const Field& like, const EigenSettings& settings)
      : matrix_(matrix), settings_(settings), log_(like.context().log),
        key_(key_of(settings.spectrum)), found_{like.part(0, 0)} {
    require_hermitian(matrix_, like, settings);
    if (settings.acceleration) use(Filter::fitted(matrix_, like, settings));
  }

  Eigenpairs run() {
    std::optional<Outcome> outcome;
    for (int number = 1; !outcome; number++) outcome = round(number);
    for (std::complex<double>& value : found_.values) value.imag(0);
    found_.applications = matrix_.count();
    found_.restarts = cycles_ - 1;
    conclude(found_, settings_.block > 1 ? "Block Lanczos" : "Lanczos", settings_, *outcome);
    return found_;
  }

private:
  void use(const std::optional<Filter>& filter) {
    filter_ = filter;
    log_.print(Verbosity::verbose, "Lanczos: iterating with " + (filter ? filter->description() : "no polynomial"));
  }

  void multiply(Field& out, const Field& in) const {
    if (filter_) return filter_->apply(matrix_, out, in);
    matrix_.apply(out, in);
  }

  [[nodiscard]] int missing() const { return settings_.count - found_.vectors.size(); }

  // The key of the best eigenvalue of A that a Ritz value with this uncertainty can stand for. A filter's argument is
  // that key already, and unlike a modulus it goes on falling below zero.
  [[nodiscard]] double rank(std::complex<double> ritz, double uncertainty = 0) const {
    return filter_ ? filter_->argument(ritz.real() + uncertainty) : key_(ritz) - uncertainty;
  }

  // About the true residual of a Ritz pair.
  [[nodiscard]] double residual(std::complex<double> ritz, double error) const {
    return filter_ ? error * filter_->width() / std::max(ritz.real(), 1.0) : error;
  }

  // Of the best Ritz pair, if that is not wanted.
  [[nodiscard]] bool shows_nothing_hidden(std::complex<double> ritz, double error) const {
    return rank(ritz, certainty * error) >= bar(0) || residual(ritz, error) <= settings_.tolerance / 10;
  }

  // What the key of Ritz pair j must be below for it to be wanted.
  [[nodiscard]] double bar(int j) const {
    if (j >= missing()) return key_(found_.values[settings_.count - 1 - j]) - settings_.tolerance;
    return filter_ ? filter_->reach() : HUGE_VAL;
  }

  [[nodiscard]] int basis_size() const {
    const int left = settings_.basis - found_.vectors.size();
    if (missing() > 0) return left;
    // A look for more copies. With a polynomial it takes few steps, and they are dear.
    const int fewest = std::max(24, 6 * settings_.block);
    const std::int64_t room = settings_.dimension - settings_.count - settings_.block;
    return static_cast<int>(std::min<std::int64_t>(filter_ ? fewest : std::max(left, fewest), room));
  }

  // Empty if another round must follow.
  std::optional<Outcome> round(int number) {
    const int limit = number == 1 ? settings_.max_restarts : std::max(settings_.max_restarts, 100);
    const int size = basis_size();
    KrylovSpace space([&](Field& out, const Field& in) { multiply(out, in); }, true, found_.vectors, settings_, number);
    for (int restarts = 0;; restarts++) {
      space.extend(size);
      cycles_++;
      const Schur form = hermitian_schur_form(space.projection(), filter_ ? key_of(Spectrum::largest_real) : key_);
      const Eigen::VectorXd errors = space.residuals(form.y);
      const int most = space.size() - settings_.block;
      const int ceiling = std::min(settings_.count, std::max(missing(), most / 2));
      int wanted = 0;
      while (wanted < ceiling && rank(form.t(wanted, wanted)) < bar(wanted)) wanted++;
      if (wanted == 0 && missing() == 0 && shows_nothing_hidden(form.t(0, 0), errors(0))) return Outcome::finished;
      if (wanted == 0 && missing() > 0 && filter_) {
        use(filter_->widened());
        return {};
      }
      space.truncate(form, std::min(most, std::max(missing(), (wanted + space.size()) / 2)));

      const double scale = filter_ ? filter_->width() : form.t.diagonal().cwiseAbs().maxCoeff();
      double estimate = 0; // of the largest true residual
      for (int j = 0; j < wanted; j++) estimate = std::max(estimate, residual(form.t(j, j), errors(j)));
      log_.print(Verbosity::verbose,
                 fmt::format("Lanczos: restart {}, {} pairs found, {} more in sight with residuals up to about {:.1e}",
                             cycles_ - 1, found_.vectors.size(), wanted, estimate));
      const bool exhausted = estimate <= std::max(settings_.tolerance / 30, epsilon(found_.vectors.format()) * scale);
      if (wanted > 0 && (exhausted || estimate <= (filter_ ? 100 : 1) * settings_.tolerance)) {
        const Eigenpairs pairs = measure(matrix_, space.basis().part(0, wanted));
        if (exhausted || are_good(pairs)) return accept(pairs, space, wanted == ceiling && wanted > missing());
      }
      if (restarts >= limit) return give_up(space, 0, Outcome::restart_limit);
    }
  }

  [[nodiscard]] bool are_good(const Eigenpairs& pairs) const {
    return std::ranges::max(pairs.residuals) <= settings_.tolerance;
  }

  std::optional<Outcome> accept(const Eigenpairs& pairs, const KrylovSpace& space, bool more_in_sight) {
    const bool gains = missing() > 0 || key_(pairs.values[0]) < bar(0) + settings_.tolerance / 2;
    join(found_, pairs);
    for (int tries = 0; tries < 2 && !are_good(found_); tries++) polish();
    found_ = most_wanted(found_, settings_.count, key_);
    if (!are_good(found_)) return give_up(space, pairs.vectors.size(), Outcome::stalled);
    if (missing() > 0) return {};
    if (gains && settings_.complete && (more_in_sight || fills_a_block(pairs))) return {};
    return Outcome::finished;
  }

  // Takes out the rounding errors that the recursion does not know of.
  void polish() {
    for (int first = 0; filter_ && first < found_.vectors.size(); first += vectors_at_once) {
      Field v = found_.vectors.part(first, std::min(vectors_at_once, found_.vectors.size() - first));
      Field filtered = v.like();
      multiply(filtered, v);
      blas::copy(v, filtered);
    }
    found_ = rayleigh_ritz(matrix_, found_.vectors, key_);
  }

  // Whether an eigenvalue has as many copies as a round can find.
  [[nodiscard]] bool fills_a_block(const Eigenpairs& pairs) const {
    const int others = settings_.block - 1;
    for (int j = others; j < pairs.vectors.size(); j++)
      if (key_(pairs.values[j]) - key_(pairs.values[j - others]) <= 10 * settings_.tolerance) return true;
    return false;
  }

  // Makes up the number from the Ritz vectors that have not been taken.
  Outcome give_up(const KrylovSpace& space, int taken, Outcome outcome) {
    join(found_, measure(matrix_, space.basis().part(taken, std::min(std::max(missing(), 1), space.size() - taken))));
    found_ = most_wanted(found_, settings_.count, key_);
    return outcome;
  }

  const Counted matrix_;
  const EigenSettings& settings_;
  const Log& log_;
  const Key key_;
  std::optional<Filter> filter_;
  Eigenpairs found_; // in order
  int cycles_ = 0;
};

} // namespace
} // namespace quiver::eig

namespace quiver {

Eigenpairs lanczos(const LinearOperator& matrix, const Field& like, const EigenSettings& settings) {
  const NamedRange range("lanczos");
  const EigenSettings plan = eig::planned(like, settings);
  return eig::Lanczos(matrix, like, plan).run();
}

} // namespace quiver
