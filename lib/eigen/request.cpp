#include "eigen/request.hpp"

#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "eigen/files.hpp"
#include "eigen/plan.hpp"
#include "eigen/subspace.hpp"
#include "io/scidac_vectors.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

// Single precision leaves residuals of a few epsilon times the operator's size.
Format first_format(const LinearOperator& matrix, const Field& like, const EigenRequest& request) {
  if (like.format() == Format::f64) return like.format();
  Field noise = like.like(like.format(), 1);
  fill_with_noise(noise, 0);
  const Eigenpairs seen = eig::measure(matrix, noise);
  const double size = std::abs(seen.values[0]) + 2 * seen.residuals[0];
  return request.settings.tolerance < 3 * epsilon(like.format()) * size ? Format::f64 : like.format();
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
  // QUDA writes spinors in the basis that it works in, and other programs in that of DeGrand and Rossi.
  GammaBasis basis = GammaBasis::degrand_rossi;
  if (like.shape().cell == 12 && is_lime_file(request.load, like.context().comm) &&
      read(1, GammaBasis::ukqcd).residuals[0] < read(1, basis).residuals[0])
    basis = GammaBasis::ukqcd;
  Eigenpairs pairs = read(settings.count, basis);
  const eig::Key key = eig::key_of(settings.spectrum);
  if (request.to_deflate && std::ranges::max(pairs.residuals) > settings.tolerance)
    pairs = eig::rayleigh_ritz(matrix, pairs.vectors, key);
  if (!request.arnoldi)
    for (std::complex<double>& value : pairs.values) value.imag(0);
  pairs = eig::most_wanted(pairs, settings.count, key);
  const double worst = std::ranges::max(pairs.residuals);
  pairs.converged = worst <= settings.tolerance;
  pairs.ending =
      fmt::format("Read {} vectors from '{}'{}; largest true residual = {:e} (requested = {:e})", settings.count,
                  request.load, pairs.converged ? "" : ", which are not converged", worst, settings.tolerance);
  return pairs;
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
  if (!request.save.empty()) const OutputFile can_be_written(request.save, context.comm);
  Eigenpairs pairs = request.load.empty() ? computed(matrix, like, request) : loaded(matrix, like, request);
  const bool may_miss = !request.require_convergence || (request.to_deflate && !request.load.empty());
  require(pairs.converged || may_miss, "{}", pairs.ending);
  pairs.converged ? context.log.print(Verbosity::summarize, pairs.ending) : context.log.warn(pairs.ending);
  if (!request.save.empty()) write_vectors(request.save, pairs.vectors, request.parity, request.save_bits);
  if (request.to_deflate && pairs.vectors.format() != like.format())
    return rounded(matrix, std::move(pairs), like.format());
  return pairs;
}

} // namespace quiver
