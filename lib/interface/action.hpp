// The Dirac operator that an invert struct describes, on the resident fields. The library works with the native M of
// lib/dirac; mass normalisations are factors on the vectors as they cross the interface.
#pragma once

#include "dirac/dirac_operator.hpp"
#include "interface/session.hpp"

namespace quiver::api {

// Borrows the resident fields. With `adjoint` it is the action whose M is the adjoint; param.dagger is not applied.
// Collective: ranks must agree about the operator.
std::unique_ptr<DiracOperator> make_dirac_operator(Session& session, const QudaInvertParam& param,
                                                   Dagger adjoint = Dagger::no);
// The even-odd operators of tm_rho and of the symmetric Hasenbusch twist are not the reductions of their M. Where a
// solve reduces M x = b, this gives the parameters whose even-odd operator is.
QudaInvertParam as_solved(QudaInvertParam param);

Dagger dagger_of(const QudaInvertParam& param);
EvenOdd even_odd_form(const QudaInvertParam& param);

// What solution_type says.
struct Equation {
  bool one_parity; // its operator is M_pc
  bool squared;
};
Equation equation_of(const QudaInvertParam& param);
// Throws for the square of a staggered M_pc, which is a square already.
void require_square_exists(const QudaInvertParam& param);

// What dslashQuda divides by, what MatQuda and MatDagMatQuda divide by, and what a solve multiplies its source by.
double hop_normalisation(const QudaInvertParam& param);
double operator_normalisation(const QudaInvertParam& param, Equation equation);
double source_normalisation(const QudaInvertParam& param, Equation equation);

// A batch on the device, in param.cuda_prec. The contents are arbitrary.
Field new_vectors(const DiracOperator& action, const QudaInvertParam& param, int parities, int count);

} // namespace quiver::api
