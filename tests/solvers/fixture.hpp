// The API's fixture, with the calls that take several vectors.
#pragma once

#include "api/fixture.hpp"

#include <cmath>

namespace quiver::test {

using Spinors = std::vector<Spinor>;

// The last tile of each parity is not full.
inline constexpr LocalExtents tiny{2, 2, 2, 6};

inline bool is_finite(const Spinor& x) { return std::isfinite(norm2(x)); }

class Solvers : public Api {
protected:
  Solvers() {
    param.kappa = 0.17;
    param.solution_type = QUDA_MATPC_SOLUTION;
    param.gcrNkrylov = 4;
  }

  void use_cg() {
    param.inv_type = QUDA_CG_INVERTER;
    param.solve_type = reference::is_staggered(param) ? QUDA_DIRECT_PC_SOLVE : QUDA_NORMOP_PC_SOLVE;
  }

  void use_inner_solver(QudaInverterType type, QudaSchwarzType schwarz = QUDA_INVALID_SCHWARZ) {
    param.inv_type_precondition = type;
    param.schwarz_type = schwarz;
    param.tol_precondition = 0.1;
    param.maxiter_precondition = 4;
    param.cuda_prec_precondition = QUDA_HALF_PRECISION;
  }

  [[nodiscard]] Spinor noise(int seed) const { return source(reference::vector_sites(param), seed); }

  [[nodiscard]] Spinors noises(int count) const {
    Spinors all;
    all.reserve(count);
    for (int k = 0; k < count; k++) all.push_back(noise(k));
    return all;
  }

  // Without guesses the solutions start as NaNs. A vector after the last must stay untouched.
  Spinors invert_all(const Spinors& b, const Spinors& guesses = {}) {
    Spinors in = local(b);
    param.num_src = static_cast<int>(b.size());
    return outputs(guesses.empty() ? Spinors(b.size(), NAN * b[0]) : guesses, [&](void** x) {
      b.size() == 1 ? invertQuda(x[0], in[0].data(), &param) : invertMultiSrcQuda(x, pointers(in).data(), &param);
    });
  }

  void set_shifts(const std::vector<double>& offsets) {
    param.num_offset = static_cast<int>(offsets.size());
    std::ranges::copy(offsets, param.offset);
    std::ranges::fill(param.tol_offset, param.tol);
    use_cg();
    param.solution_type = reference::is_staggered(param) ? QUDA_MATPC_SOLUTION : QUDA_MATPCDAG_MATPC_SOLUTION;
  }

  Spinors invert_shifted(const Spinor& b) {
    return outputs(Spinors(param.num_offset, NAN * b),
                   [&](void** x) { invertMultiShiftQuda(x, ranks().local(b).data(), &param); });
  }

  void expect_solved(const Spinors& x, const Spinors& b) const {
    for (std::size_t k = 0; k < b.size(); k++) {
      if (norm2(b[k]) > 0) {
        EXPECT_TRUE(solved(x[k], b[k], static_cast<int>(k))) << "source " << k;
      } else {
        EXPECT_EQ(norm2(x[k]), 0) << "source " << k;
        EXPECT_EQ(param.true_res[k], 0) << "source " << k;
      }
    }
  }

  // With a zero source, two equal ones and a tiny one, as far as there is room.
  [[nodiscard]] Spinors ragged(int count) const {
    Spinors b = noises(count);
    if (count > 1) b[1] = 0.0 * b[1];
    if (count > 2) b[2] = 1e-12 * b[2];
    if (count > 3) b[count - 1] = b[0];
    return b;
  }

private:
  static Spinors local(Spinors fields) {
    for (Spinor& field : fields) field = ranks().local(field);
    return fields;
  }

  static std::vector<void*> pointers(Spinors& fields) {
    std::vector<void*> result(fields.size());
    std::ranges::transform(fields, result.begin(), &Spinor::data);
    return result;
  }

  static Spinors outputs(const Spinors& start, const std::function<void(void**)>& call) {
    Spinors x = local(start);
    const Spinor beyond = random_spinor(x[0].lattice, 7, x[0].sites, x[0].spins);
    x.push_back(beyond);
    call(pointers(x).data());
    EXPECT_TRUE(same_bits(x.back().values, beyond.values)) << "the call wrote past its last vector";
    x.pop_back();
    for (Spinor& field : x) field = ranks().gather(std::move(field));
    return x;
  }
};

} // namespace quiver::test
