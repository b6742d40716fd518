#include "eigen/request.hpp"

#include "core/error.hpp"
#include "eigen/deflation.hpp"
#include "eigen/files.hpp"
#include "eigen/plan.hpp"
#include "eigen/subspace.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

// About the residual of an exact eigenvector that is rounded to single precision.
double single_rounding(const LinearOperator& matrix, const Field& like) {
  Field noise = like.like(like.format(), 1);
  fill_with_noise(noise, 0);
  const Eigenpairs seen = eig::measure(matrix, noise);
  return 3 * epsilon(Format::f32) * (std::abs(seen.values[0]) + 2 * seen.residuals[0]);
}

Format first_format(const LinearOperator& matrix, const Field& like, const EigenRequest& request) {
  const bool suffices = like.format() == Format::f64 || request.settings.tolerance >= single_rounding(matrix, like);
  return suffices ? like.format() : Format::f64;
}

Eigenpairs computed(const LinearOperator& matrix, const Field& like, const EigenRequest& request) {
  for (Format format = first_format(matrix, like, request);; format = Format::f64) {
    Eigenpairs pairs = (request.arnoldi ? arnoldi : lanczos)(matrix, like.like(format, 0), request.settings);
    if (!pairs.stalled || format == Format::f64) return pairs;
    like.context().log.warn(pairs.ending + "; starting again in double precision");
  }
}

Eigenpairs loaded(const LinearOperator& matrix, const Field& like, const EigenRequest& request) {
  const EigenSettings& settings = request.settings;
  const Field kind = like.like(request.to_deflate ? like.format() : first_format(matrix, like, request), 0);
  const auto read = [&](int count, GammaBasis basis) {
    Eigenpairs pairs = eig::measure(matrix, read_vectors(request.load, kind, request.parity, count, basis));
    for (int k = 0; k < count; k++)
      require(std::isfinite(pairs.residuals[k]),
              "'{}': vector {} is zero on the sites that are needed, or is not finite", request.load, k);
    return pairs;
  };
  const StoredVectors stored = describe_vectors(request.load, like.context().comm);
  // QUDA writes spinors in the basis that it works in, and other programs in that of DeGrand and Rossi.
  GammaBasis basis = GammaBasis::degrand_rossi;
  if (like.shape().cell == 12 && !stored.states_basis &&
      read(1, GammaBasis::ukqcd).residuals[0] < read(1, basis).residuals[0])
    basis = GammaBasis::ukqcd;
  Eigenpairs pairs = read(settings.count, basis);
  const double rounding = stored.set.bits == 32 || kind.format() != Format::f64 ? single_rounding(matrix, kind) : 0;
  const double bound = settings.tolerance + rounding;
  const eig::Key key = eig::key_of(settings.spectrum);
  if (request.to_deflate && std::ranges::max(pairs.residuals) > bound)
    pairs = eig::rayleigh_ritz(matrix, pairs.vectors, key);
  if (!request.arnoldi)
    for (std::complex<double>& value : pairs.values) value.imag(0);
  pairs = eig::most_wanted(pairs, settings.count, key);
  const double worst = std::ranges::max(pairs.residuals);
  pairs.converged = worst <= bound;
  pairs.ending =
      fmt::format("Read {} vectors from '{}'{}; largest true residual = {:e} (requested = {:e}{})", settings.count,
                  request.load, pairs.converged ? "" : ", which are not converged", worst, settings.tolerance,
                  rounding > 0 ? fmt::format(", and single precision adds up to {:.1e}", rounding) : "");
  return pairs;
}

// A file does not say which operator its vectors belong to. Only their residuals tell.
Eigenpairs loaded_or_replaced(const LinearOperator& matrix, const Field& like, const EigenRequest& request) {
  Log& log = like.context().log;
  {
    Eigenpairs pairs = loaded(matrix, like, request);
    if (pairs.converged || (request.to_deflate ? Deflation(pairs).is_accurate() : !request.require_convergence))
      return pairs;
    log.warn(pairs.ending + "; computing new ones");
  }
  const Format format = first_format(matrix, like, request);
  try {
    check_eigenproblem(like.like(format, 0), request.settings);
  } catch (const Error& error) {
    if (!request.to_deflate) throw;
    log.warn(fmt::format("the solve goes on with the file's vectors: {}", error.what()));
    return loaded(matrix, like, request);
  }
  return computed(matrix, like, request);
}

// One at a time, so that the finer vectors go as the others come.
Eigenpairs rounded(const LinearOperator& matrix, Eigenpairs pairs, Format format) {
  Field vectors = pairs.vectors.like(format, 0);
  while (pairs.vectors.size() > 0) {
    Field one = vectors.like(format, 1);
    blas::copy(one, pairs.vectors[0]);
    vectors.append(one);
    pairs.vectors = pairs.vectors.part(1, pairs.vectors.size() - 1);
  }
  return eig::measure(matrix, vectors);
}

} // namespace

Eigenpairs eigenpairs(const LinearOperator& matrix, const Field& like, const EigenRequest& request) {
  const Context& context = like.context();
  if (!request.save.empty()) check_can_write(request.save, like, request.settings.count, request.save_bits);
  Eigenpairs pairs = request.load.empty() ? computed(matrix, like, request) : loaded_or_replaced(matrix, like, request);
  const bool may_miss = !request.require_convergence || (request.to_deflate && !request.load.empty());
  require(pairs.converged || may_miss, "{}", pairs.ending);
  if (request.announced)
    pairs.converged ? context.log.print(Verbosity::summarize, pairs.ending) : context.log.warn(pairs.ending);
  if (!request.save.empty()) write_eigenpairs(request.save, pairs, request.parity, request.save_bits);
  if (request.to_deflate && pairs.vectors.format() != like.format())
    return rounded(matrix, std::move(pairs), like.format());
  return pairs;
}

} // namespace quiver
