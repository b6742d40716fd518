// gamma_5 on each cell of a spinor. On colour vectors of both parities it is the sign (-1)^(x + y + z + t).
#pragma once

#include "dirac/linear_operator.hpp"

namespace quiver {

Field times_gamma_5(const Field& in);

// gamma_5 K. It borrows K.
class Gamma5Times final : public LinearOperator {
public:
  explicit Gamma5Times(const LinearOperator& k) : k_(k) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;

private:
  const LinearOperator& k_;
};

} // namespace quiver
