// What the C API's operator and solver calls should give.
//
// M = A - K, as terms.hpp defines them. On the parity p that matpc_type names, with q the other one, the even-odd
// operator comes from the Schur complement S = A_p - K_pq A_q^-1 K_qp. It is S for the asymmetric types, A_p^-1 S for
// the symmetric ones, and 2m S for staggered quarks. `dagger` gives the true adjoint of each.
#pragma once

#include "reference/terms.hpp"

namespace quiver::reference {

// Of a solution x, recomputed. B x = c is the system that the solver iterates on: after the even-odd reduction, and
// after multiplying by the adjoint in a NORMOP solve.
struct Residuals {
  double iterated;    // |c - B x| / |c|
  double heavy_quark; // of c - B x and x
  double full;        // relative, of the equation that solution_type names
  // Relative errors e in B or x change `iterated` by about e * sensitivity, and `heavy_quark` by about e *
  // operator_scale.
  double operator_scale; // |B c| / |c|
  double sensitivity;    // operator_scale |x| / |c|
};

// The sites of the vectors in MatQuda and in solves.
Sites vector_sites(const QudaInvertParam& param);

// Vectors are in the basis that the parameters name. The background must outlive the operator.
class Operator {
public:
  Operator(const Background& background, const QudaInvertParam& param);
  Operator(Background&&, const QudaInvertParam&) = delete;

  // dslashQuda, cloverQuda, MatQuda and MatDagMatQuda. The parities follow from those of `in`: on both, mat is M, and
  // on one, which must be p, it is the even-odd operator.
  [[nodiscard]] Spinor dslash(const Spinor& in) const;
  [[nodiscard]] Spinor clover(const Spinor& in, bool inverted = false) const;
  [[nodiscard]] Spinor mat(const Spinor& in) const;
  [[nodiscard]] Spinor mat_dag_mat(const Spinor& in) const;

  // For invertQuda. A DIRECT solve of M^dagger M has two passes, which x alone cannot tell apart: `iterated` is then
  // the same as `full`. In a NORMERR solve `heavy_quark` uses x, where the solver sees the vector that x came from.
  [[nodiscard]] Residuals residuals(const Spinor& x, const Spinor& b) const;
  // For one solution of invertMultiShiftQuda.
  [[nodiscard]] Residuals shifted_residuals(const Spinor& x, const Spinor& b, double offset) const;

private:
  // These work in the DeGrand-Rossi basis, without mass normalisation.
  [[nodiscard]] Spinor apply(const Spinor& in, QudaDagType dagger) const;
  [[nodiscard]] Spinor schur(const Spinor& in, QudaDagType dagger, bool inverse_last, Equation equation) const;
  [[nodiscard]] Spinor normal(const Spinor& in) const;
  [[nodiscard]] Residuals reduced_residuals(Spinor x, Spinor b) const;

  [[nodiscard]] Spinor from_caller(const Spinor& psi) const;
  [[nodiscard]] Spinor to_caller(Spinor psi) const;
  [[nodiscard]] double normalisation(Sites sites, double kappa) const;
  [[nodiscard]] double operator_factor(Sites sites) const;
  [[nodiscard]] double source_factor(Sites sites, bool squared) const;

  Terms terms_;
  QudaInvertParam param_;
  bool staggered_;
  bool symmetric_;
};

} // namespace quiver::reference
