#include "dirac/coarsenable.hpp"

namespace quiver {

void CoarsenableSchur::divided_hop(Field& out, const Field& in, Parity to, const Combination& combination) const {
  start(out, in, to,
        {.a = combination.a * kappa(), .x = combination.x, .b = combination.b, .clover_step = CloverStep::on_hop});
}

void CoarsenableSchur::times_site_term(Field& out, const Field& in, Parity parity, CloverPart which) const {
  apply_site_term(out, in, which, parity);
}

void CoarsenableSchur::apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const {
  const Field own = whole.parity(to);
  Epilogue epilogue{.a = -kappa(), .part = part};
  if (part.leaving == HopPart::inside) epilogue.x = &own, epilogue.clover_step = CloverStep::on_x;
  start(out, whole.parity(opposite(to)), to, epilogue);
}

} // namespace quiver
