// A coarse level as the matrix of the library's solvers.
#include "fields/field_transfer.hpp"
#include "multigrid/fixture.hpp"
#include "multigrid/hierarchy.hpp"
#include "solvers/solve.hpp"
#include "support/ranks.hpp"

namespace quiver::test {
namespace {

class CoarseSystem : public WithMultigrid {
protected:
  CoarseSystem() {
    load_light(QUDA_CLOVER_WILSON_DSLASH);
    param.kappa = 0.12;
    set_shape({{twos, 5}});
    set_up();
  }

  [[nodiscard]] const mg::Stage& stage() const { return multigrid().hierarchy().stages().front(); }
  [[nodiscard]] const mg::CoarseLevel& level() const { return stage().below.with_twist(0); }

  [[nodiscard]] Field sources() const {
    Field noise = stage().vectors->like(Format::f32, 3);
    fill_with_noise(noise, 1);
    return stage().transfer.restricted(noise).parity(Parity::odd);
  }

  // Of the whole system M x = X b, which the reduced one stands for.
  [[nodiscard]] Scalars residuals(const Field& x, const Field& b) const {
    Field whole = level().new_whole(x.size());
    Field half = whole.parity(Parity::odd);
    blas::copy(half, x);
    level().complete(whole, Parity::odd);
    Field r = level().divided(level().apply(whole));
    half = r.parity(Parity::odd);
    blas::axpy(half, -1, b);
    return (blas::norm2(r) / blas::norm2(b)).map([](double rr) { return std::sqrt(rr); });
  }
};

// The tolerances differ, so the sources drop out one by one.
TEST_F(CoarseSystem, IsSolvedByTheOrdinaryMethods) {
  mg::CoarseLevel adjoint(level().grid());
  adjoint.compute_adjoint_hops(level());
  const mg::ReducedLevel matrix(level(), Parity::odd, &adjoint);
  const Field b = sources();
  Field x = b.like();
  Scalars tolerance(3, 1e-5);
  tolerance[0] = 0.1, tolerance[2] = 1e-3;
  for (const Method method : {Method::gcr, Method::ca_gcr, Method::mr, Method::bicgstab, Method::cgnr}) {
    SCOPED_TRACE(name_of(method));
    EXPECT_TRUE(solve(matrix, x, b, {.method = method, .stop = {.relative = tolerance}}).converged());
    const Scalars found = residuals(x, b);
    for (int k = 0; k < b.size(); k++) EXPECT_LE(found[k], tolerance[k] + storage_error) << k;
  }
  EXPECT_THAT([&] { (void)solve(mg::ReducedLevel(level(), Parity::odd), x, b, {.method = Method::cgnr}); },
              Refuses("no adjoint"));
  EXPECT_THAT([&] { (void)solve(matrix, x, b, {.method = Method::gcr, .sloppy = Format::i16}); },
              Refuses("single precision", "half"));
}

// Both forms of a method minimise over the same space.
TEST_F(CoarseSystem, InnerMethodsTakeTheStepsOfTheOrdinaryOnes) {
  constexpr int steps = 4;
  constexpr double omega = 0.85;
  const mg::ReducedLevel matrix(level(), Parity::odd);
  const Field b = sources();
  const Effort effort{0, steps};
  for (const auto& [method, inner] : {std::pair{Method::mr, inner_mr(matrix, b, steps, omega)},
                                      {Method::gcr, inner_gcr(matrix, b, effort, [](const Field& r) { return r; })},
                                      {Method::ca_gcr, inner_ca_gcr(matrix, b, effort, steps)}}) {
    Field x = b.like();
    solve_roughly(matrix, x, b,
                  {.method = method, .stop = {.max_iterations = steps}, .krylov_size = steps, .relaxation = omega});
    for (const double error : blas::axpbyz_norm(x, 1, inner, -1, x) / blas::norm2(inner))
      EXPECT_LE(std::sqrt(error), 1e-4) << name_of(method);
  }
}

} // namespace
} // namespace quiver::test
