#include "multigrid/verify.hpp"

#include "core/error.hpp"
#include "fields/field_transfer.hpp"
#include "multigrid/coarse_kernels.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {
namespace {

// The largest in the batch, or NaN.
double relative_distance(const Field& found, const Field& expected) {
  Field difference = found.like();
  double largest = 0;
  for (const double d : blas::axpbyz_norm(difference, 1, found, -1, expected) / blas::norm2(expected))
    if (std::isnan(d) || d > largest) largest = d;
  return std::sqrt(largest);
}

} // namespace

std::vector<StageErrors> measure_errors(const Hierarchy& hierarchy, const Coarsenable& action) {
  const FineLevel top = hierarchy.fine(action);
  Field noise = top.new_whole(2);
  fill_with_noise(noise, 1);
  const double twist = action.variant().twist;
  std::vector<StageErrors> errors;
  for (const Stage& stage : hierarchy.stages()) {
    const std::size_t l = errors.size();
    const Level& above = l == 0 ? static_cast<const Level&>(top) : hierarchy.stages()[l - 1].below.with_twist(twist);
    const auto prolonged = [&](const Field& coarse) {
      Field finer = above.new_whole(coarse.size());
      stage.transfer.prolong(finer, coarse);
      return finer;
    };
    noise = stage.transfer.restricted(noise);
    const Field lifted = prolonged(noise);
    const Field image = stage.below.with_twist(twist).apply(noise);
    // For noise u and v, <u, Q v> is smaller than |u| |Q v| by the root of their length; so is the error.
    const auto product = [&](int k, const Field& image_of_other) {
      return blas::dot(noise[k], times_gamma5(stage.below.grid(), image_of_other))[0];
    };
    const std::complex<double> asymmetry =
        product(0, image[1]) - std::conj(product(1, stage.below.with_twist(-twist).apply(noise[0])));
    const CoarseGrid& grid = stage.below.grid();
    const auto length = static_cast<double>(volume_of(grid.sites().part.global) * grid.chiralities() * grid.colours());
    const double typical = std::sqrt(blas::norm2(noise)[0] * blas::norm2(image)[1] / length);
    errors.push_back({relative_distance(prolonged(stage.transfer.restricted(*stage.vectors)), *stage.vectors),
                      relative_distance(stage.transfer.restricted(lifted), noise),
                      relative_distance(image, stage.transfer.restricted(above.apply(lifted))),
                      std::abs(asymmetry) / typical});
  }
  return errors;
}

void verify(const Hierarchy& hierarchy, const Coarsenable& action) {
  constexpr double limit = 0.02;
  int level = 0;
  for (const StageErrors& e : measure_errors(hierarchy, action)) {
    const std::string line = fmt::format("level {}: errors in P P^dag v = v {:.1e}, P^dag P = 1 {:.1e}, the Galerkin "
                                         "identity {:.1e}, gamma_5 hermiticity {:.1e}",
                                         level++, e.vectors, e.orthonormal, e.galerkin, e.gamma5);
    hierarchy.lattice().context().log.print(Verbosity::summarize, "Multigrid " + line);
    require(e.vectors <= limit && e.orthonormal <= limit && e.galerkin <= limit && e.gamma5 <= limit,
            "multigrid {}; none may exceed {}", line, limit);
  }
}

} // namespace quiver::mg
