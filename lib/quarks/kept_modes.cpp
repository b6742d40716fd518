#include "quarks/kept_modes.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"

namespace quiver {

Deflation new_space(const LinearOperator& matrix, const Field& like, Parity parity, EigenRequest request) {
  request.settings.spectrum = Spectrum::smallest_real;
  request.arnoldi = false;
  request.to_deflate = true;
  if (like.shape().parities == 1) request.parity = parity;
  return Deflation(eigenpairs(matrix, like, request));
}

void make_room(KeptModes& kept, EigenRequest& successor, const Log& log) {
  if (!kept) return;
  log.print(Verbosity::summarize, "The kept deflation space does not suit this solve, and is replaced");
  kept.reset();
  successor.save.clear();
}

Deflation modes_for(KeptModes& kept, const LinearOperator& matrix, const Field& like, Parity parity,
                    const DeflationSpec& spec) {
  const bool alike = kept && kept->vectors().lattice() == like.lattice() && kept->vectors().shape() == like.shape();
  const int held = alike ? kept->vectors().size() : 0;
  const bool fits = alike && held >= spec.modes;
  if (fits && kept->adapt(matrix)) return kept->lowest(spec.modes);
  require(spec.fault.empty(), "the kept deflation space does not suit this solve, and cannot be replaced: {}",
          spec.fault);
  if (fits && !spec.eigenproblem) {
    kept->refresh(matrix);
    return kept->lowest(spec.modes);
  }
  if (!spec.eigenproblem)
    fail("the solve needs {} modes on the {} lattice, and the deflation space has {} that fit its vectors; give the "
         "eigensolver's tolerance and sizes, so that it can compute them",
         spec.modes, to_string(like.lattice().global()), held);
  EigenRequest request = *spec.eigenproblem;
  make_room(kept, request, like.context().log);
  kept = new_space(matrix, like.like(spec.format, 0), parity, request);
  return kept->lowest(spec.modes);
}

} // namespace quiver
