#include "dirac/dirac_operator.hpp"

namespace quiver {

HermitianProduct DiracOperator::begin_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  return ReducedOperator(*this, form).LinearOperator::begin_normal(out, in, how);
}

HermitianProduct DiracOperator::begin_hermitian(Field& out, const Field& in, EvenOdd form, const Live& live) const {
  return ReducedOperator(*this, form).LinearOperator::begin_hermitian(out, in, live);
}

} // namespace quiver
