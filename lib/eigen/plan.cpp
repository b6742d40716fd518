#include "eigen/plan.hpp"

#include "core/error.hpp"
#include "eigen/subspace.hpp"
#include "fields/field_transfer.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {
namespace {

constexpr int spare_blocks = 4; // beside the wanted vectors, for a restart to gain anything

void require_sense(const Field& like, const EigenSettings& s) {
  require(like.format() >= Format::f32, "eigenvectors are computed in single or double precision, not in half");
  require(s.count >= 1, "{} eigenpairs were asked for; there must be at least 1", s.count);
  require(s.tolerance > 0 && std::isfinite(s.tolerance), "the eigensolver's tolerance is {}; it must be positive",
          s.tolerance);
  require(s.block >= 1 && s.block <= largest_eigen_block, "the eigensolver's block size is {}; it must be from 1 to {}",
          s.block, largest_eigen_block);
  require(s.max_restarts >= 0, "the eigensolver may restart {} times; that cannot be negative", s.max_restarts);
  require(s.count + std::int64_t{spare_blocks} <= s.dimension,
          "{} eigenpairs were asked for, but the space has {} dimensions; the most that can be computed is {}", s.count,
          s.dimension, s.dimension - spare_blocks);
  require(s.basis == 0 || s.basis > s.count, "a Krylov space of {} vectors is too small for {} eigenpairs; try {}",
          s.basis, s.count, std::min(2 * std::int64_t{s.count} + 8, s.dimension));
  require(s.basis <= s.dimension, "a Krylov space of {} vectors was asked for, but the space has {} dimensions",
          s.basis, s.dimension);
}

void require_room(const Field& like, const EigenSettings& s, std::int64_t basis) {
  constexpr int work_blocks = 8; // the next block, the polynomial's recursion and what lies between hops
  const Context& context = like.context();
  const std::int64_t vectors = basis + 2 * basis / rotation_parts + work_blocks * std::max(s.block, vectors_at_once);
  const double needed = static_cast<double>(vectors) * static_cast<double>(like.vector_bytes());
  const auto memory = static_cast<double>(context.device.info().memory);
  const auto in_use = static_cast<double>(context.device.memory_use().live);
  require(
      context.comm.all(needed + in_use <= memory),
      "{} eigenpairs with a Krylov space of {} need {} vectors of {:.3g} MB on each rank, {:.1f} GB in all, but the "
      "device has {:.1f} GB, of which {:.1f} are in use; ask for fewer, or use more ranks",
      s.count, basis, vectors, 1e-6 * static_cast<double>(like.vector_bytes()), 1e-9 * needed, 1e-9 * memory,
      1e-9 * in_use);
  require(basis <= largest_eigen_basis, "{} eigenpairs with a Krylov space of {} were asked for; the limit on it is {}",
          s.count, basis, largest_eigen_basis);
}

} // namespace

EigenSettings planned(const Field& like, EigenSettings s) {
  if (s.dimension == 0) s.dimension = numbers_in(like);
  if (!s.noise) s.noise = [](Field& field, std::uint64_t seed) { fill_with_noise(field, seed); };
  require_sense(like, s);
  s.block = static_cast<int>(std::min<std::int64_t>(s.block, (s.dimension - s.count) / spare_blocks));
  const std::int64_t count = s.count;
  const std::int64_t asked = s.basis > 0 ? s.basis : count + std::max({s.count, 32, 12 * s.block});
  const std::int64_t basis = std::min(std::max(asked, count + spare_blocks * s.block), s.dimension - s.block);
  require_room(like, s, basis);
  s.basis = static_cast<int>(basis);
  return s;
}

std::int64_t numbers_in(const Field& like) {
  return volume_of(like.lattice().global()) / 2 * like.shape().slices() * like.shape().cell;
}

Key key_of(Spectrum spectrum) {
  return [spectrum](std::complex<double> z) {
    switch (spectrum) {
    case Spectrum::smallest_real: return z.real();
    case Spectrum::largest_real: return -z.real();
    case Spectrum::smallest_modulus: return std::abs(z);
    case Spectrum::largest_modulus: return -std::abs(z);
    case Spectrum::smallest_imag: return z.imag();
    default: return -z.imag();
    }
  };
}

void conclude(Eigenpairs& pairs, std::string_view method, const EigenSettings& settings, Outcome outcome) {
  const auto good = std::ranges::count_if(pairs.residuals, [&](double r) { return r <= settings.tolerance; });
  pairs.converged = outcome == Outcome::finished && good == settings.count;
  pairs.stalled = !pairs.converged && outcome != Outcome::restart_limit;
  const std::string numbers =
      fmt::format("after {} restarts and {} applications of the operator; largest true residual = {:e} (requested = "
                  "{:e})",
                  pairs.restarts, pairs.applications, std::ranges::max(pairs.residuals), settings.tolerance);
  if (pairs.converged) {
    pairs.ending = fmt::format("{}: {} eigenpairs converged {}", method, good, numbers);
    return;
  }
  const std::string reason = pairs.stalled ? fmt::format("stalled in {} precision", name_of(pairs.vectors.format()))
                             : good < settings.count ? "reached the restart limit"
                                                     : "reached the restart limit in the search for any that it missed";
  pairs.ending =
      fmt::format("{}: not converged: {} with {} of {} eigenpairs {}", method, reason, good, settings.count, numbers);
}

} // namespace quiver::eig

void quiver::check_eigenproblem(const Field& like, const EigenSettings& settings) { eig::planned(like, settings); }
