// The Krylov-Schur method. Once the wanted Schur vectors span an invariant space, it goes on from new noise, to find
// further copies of their eigenvalues.
#include "core/error.hpp"
#include "eigen/krylov_space.hpp"
#include "eigen/plan.hpp"
#include "eigen/subspace.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {
namespace {

// Leaves the space with a sorted Schur form for its H.
Outcome find_schur_vectors(KrylovSpace& space, const EigenSettings& settings, int& cycles) {
  const Key key = key_of(settings.spectrum);
  const int count = settings.count;
  const Field& like = space.basis();
  std::vector<double> keys; // at the last reseeding
  for (int restarts = 0;; restarts++) {
    space.extend(settings.basis);
    cycles++;
    const Schur form = schur_form(space.projection(), key);
    const Eigen::VectorXd errors = space.residuals(form.y);
    // The errors at each reseeding add up, and cannot be mended later.
    const double aim = std::max(settings.tolerance / 30, epsilon(like.format()) * form.t.cwiseAbs().maxCoeff());
    const double error = errors.head(count).norm();
    like.context().log.print(Verbosity::verbose,
                             fmt::format("Arnoldi: restart {}, residuals up to about {:.1e}", cycles - 1, error));
    const auto key_at = [&](int j) { return key(form.t(j, j)); };
    bool gained = keys.empty();
    for (int j = 0; j < count && !gained; j++) gained = key_at(j) < keys[j] - settings.tolerance;
    if (error <= aim && gained && settings.complete) {
      keys.resize(count);
      for (int j = 0; j < count; j++) keys[j] = key_at(j);
      space.truncate(form, count);
      space.reseed();
      restarts = std::min(-1, settings.max_restarts - 100);
      continue;
    }
    space.truncate(form, std::min((count + space.size() + 1) / 2, space.size() - settings.block));
    if (error <= aim &&
        (!settings.complete || key_at(count) - certainty * errors(count) >= key_at(count - 1) - certainty * aim))
      return Outcome::finished;
    if (restarts >= settings.max_restarts) return Outcome::restart_limit;
  }
}

} // namespace
} // namespace quiver::eig

namespace quiver {

Eigenpairs arnoldi(const LinearOperator& matrix, const Field& like, const EigenSettings& settings) {
  const NamedRange range("arnoldi");
  const EigenSettings plan = eig::planned(like, settings);
  const eig::Counted counted(matrix);
  eig::KrylovSpace space([&](Field& out, const Field& in) { counted.apply(out, in); }, false, like.part(0, 0), plan, 1);
  int cycles = 0;
  const eig::Outcome outcome = eig::find_schur_vectors(space, plan, cycles);

  Field vectors = space.basis().part(0, plan.count);
  const eig::Matrix t = space.projection().topLeftCorner(plan.count, plan.count);
  eig::rotate(vectors, eig::triangular_eigenvectors(t, plan.tolerance / 4));
  Eigenpairs pairs = eig::measure(counted, vectors);
  pairs.restarts = cycles - 1;
  pairs.applications = counted.count();
  eig::conclude(pairs, plan.block > 1 ? "Block Arnoldi" : "Arnoldi", plan, outcome);
  return pairs;
}

} // namespace quiver
