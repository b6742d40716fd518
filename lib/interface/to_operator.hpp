// From an invert struct to the Dirac operator that it describes.
#pragma once

#include "interface/session.hpp"

namespace quiver::api {

// Of the operator's M; param.dagger is not applied.
OperatorSpec operator_spec(const Session& session, const QudaInvertParam& param);
// That operator, on the resident fields. Collective.
Quarks quarks_of(Session& session, const QudaInvertParam& param);

Dagger dagger_of(const QudaInvertParam& param);
EvenOdd even_odd_form(const QudaInvertParam& param);
double kappa_5(const QudaInvertParam& param);

// What solution_type says.
struct Equation {
  bool one_parity; // its operator is M_pc
  bool squared;
};
Equation equation_of(const QudaInvertParam& param);
// Throws for the square of a staggered M_pc, which is a square already.
void require_square_exists(const QudaInvertParam& param);

} // namespace quiver::api
