// The solvers' fixture, with an eigenproblem.
#pragma once

#include "eigen/dense.hpp"
#include "solvers/fixture.hpp"

#include <gmock/gmock.h>

namespace quiver::test {

using Values = std::vector<std::complex<double>>;

// These run thousands of small kernels of many kinds, and tuning those would take most of the time.
struct Untuned {
  Variable tuning{"QUDA_ENABLE_TUNING", "0"};
};

class Eigenproblem : private Untuned, public Solvers {
protected:
  struct Pairs {
    Values values;
    Spinors vectors;
  };

  Eigenproblem() {
    param.solution_type = QUDA_MAT_SOLUTION;
    eig.invert_param = &param;
    eig.spectrum = QUDA_SPECTRUM_SR_EIG;
    eig.use_norm_op = QUDA_BOOLEAN_TRUE;
    eig.n_conv = 8;
    eig.block_size = 4;
    eig.tol = 1e-9;
    eig.max_restarts = 500;
  }

  void use_even_odd() {
    eig.use_pc = QUDA_BOOLEAN_TRUE;
    param.solution_type = QUDA_MATPC_SOLUTION;
    if (reference::is_staggered(param)) eig.use_norm_op = QUDA_BOOLEAN_FALSE;
  }

  // The call writes over NaNs, and must leave the vector after its last alone.
  Pairs eigensolve(int room = 0) {
    const int count = room > 0 ? room : eig.n_conv * (eig.compute_svd == QUDA_BOOLEAN_TRUE ? 2 : 1);
    Pairs pairs{Values(eig.n_conv, NAN), Spinors(count + 1, NAN * ranks().local(source()))};
    std::vector<void*> pointers;
    for (Spinor& v : pairs.vectors) pointers.push_back(v.data());
    eigensolveQuda(pointers.data(), reinterpret_cast<QuiverComplex*>(pairs.values.data()), &eig);
    EXPECT_TRUE(std::isnan(pairs.vectors.back().values[0].real()));
    pairs.vectors.pop_back();
    for (Spinor& v : pairs.vectors) v = ranks().gather(std::move(v));
    return pairs;
  }

  // The plain reference's K, or its adjoint.
  [[nodiscard]] Spinor factor(const Spinor& v, bool adjoint = false) const {
    QudaInvertParam p = param;
    p.dagger = (eig.use_dagger == QUDA_BOOLEAN_TRUE) != adjoint ? QUDA_DAG_YES : QUDA_DAG_NO;
    p.mass_normalization = QUDA_KAPPA_NORMALIZATION;
    return reference::Operator(*background, p).mat(v);
  }

  [[nodiscard]] Spinor matrix(const Spinor& v) const {
    return eig.use_norm_op == QUDA_BOOLEAN_TRUE ? factor(factor(v), true) : factor(v);
  }

  [[nodiscard]] Values spectrum(bool hermitian = true) const {
    return dense_spectrum([&](const Spinor& v) { return matrix(v); }, source(), hermitian);
  }

  [[nodiscard]] double largest_residual(const Pairs& pairs) const {
    double largest = 0;
    for (std::size_t i = 0; i < pairs.values.size(); i++) {
      const double residual = std::sqrt(norm2(matrix(pairs.vectors[i]) - pairs.values[i] * pairs.vectors[i]));
      if (!(residual <= largest)) largest = residual;
      if (std::isnan(residual)) break;
    }
    return largest;
  }

  QudaEigParam eig = newQudaEigParam();
};

} // namespace quiver::test
