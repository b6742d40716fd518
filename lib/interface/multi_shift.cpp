// invertMultiShiftQuda: (offset - D D) x = b for staggered quarks, and (K^dagger K / f + offset) x = b for all others.
#include "blas/blas.hpp"
#include "interface/action.hpp"
#include "interface/guard.hpp"
#include "interface/meter.hpp"
#include "interface/outcome.hpp"
#include "interface/solver_settings.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

Scalars offsets_of(const QudaInvertParam& param) {
  require(param.num_offset >= 1 && param.num_offset <= QUDA_MAX_MULTI_SHIFT,
          "num_offset is {}; it must be from 1 to {}", param.num_offset, QUDA_MAX_MULTI_SHIFT);
  Scalars offsets(param.num_offset, 0);
  for (int i = 0; i < param.num_offset; i++) offsets[i] = required(param.offset[i], fmt::format("offset[{}]", i));
  return offsets;
}

void require_shift_agreement(const Communicator& comm, const QudaInvertParam& p) {
  require_solver_agreement(comm, p, 1);
  if (comm.size() == 1) return;
  std::string words = QUIVER_MEMBER_WORD(p, num_offset) + QUIVER_MEMBER_WORD(p, cuda_prec_refinement_sloppy) +
                      QUIVER_MEMBER_WORD(p, reliable_delta_refinement);
  for (int i = 0; i < std::min(p.num_offset, QUDA_MAX_MULTI_SHIFT); i++)
    words += fmt::format("offset[{0}]={1} tol_offset[{0}]={2} tol_hq_offset[{0}]={3} ", i, p.offset[i], p.tol_offset[i],
                         p.tol_hq_offset[i]);
  comm.require_agreement("the shifts", words);
}

void require_shiftable(const QudaInvertParam& param) {
  const auto is = [&](QudaSolutionType solution, QudaSolveType solve) {
    return param.solution_type == solution && param.solve_type == solve;
  };
  const bool staggered = is_staggered(param);
  const bool fits = staggered ? is(QUDA_MATPC_SOLUTION, QUDA_DIRECT_PC_SOLVE)
                              : is(QUDA_MATPCDAG_MATPC_SOLUTION, QUDA_NORMOP_PC_SOLVE) ||
                                    is(QUDA_MATDAG_MAT_SOLUTION, QUDA_NORMOP_SOLVE);
  if (!fits)
    fail("solution_type {} with solve_type {} cannot be shifted; choose {}", text_of(param.solution_type),
         text_of(param.solve_type),
         staggered ? "QUDA_MATPC_SOLUTION with QUDA_DIRECT_PC_SOLVE"
                   : "QUDA_MATPCDAG_MATPC_SOLUTION with QUDA_NORMOP_PC_SOLVE, or QUDA_MATDAG_MAT_SOLUTION with "
                     "QUDA_NORMOP_SOLVE");
}

double mass_of(double offset) { return std::sqrt(std::max(offset, 0.0) / 4); }

SolveReport solve_with(const DiracOperator& action, const QudaInvertParam& param, Field& x, const Field& b,
                       const Scalars& shifts, const ShiftSettings& settings) {
  if (is_staggered(param)) return solve_shifted(ReducedOperator(action, even_odd_form(param)), x, b, shifts, settings);
  const auto squared = [&](const LinearOperator& k) {
    return solve_shifted(Normal(k, dagger_of(param)), x, b, shifts, settings);
  };
  return b.shape().parities == 1 ? squared(ReducedOperator(action, even_odd_form(param)))
                                 : squared(FullOperator(action));
}

void invert_shifted(Session& session, void* const* solution_array, const void* source, QudaInvertParam& param) {
  const Meter meter(session.context);
  require_shift_agreement(session.context.comm, param);
  Scalars shifts = offsets_of(param);
  require_shiftable(param);
  ShiftSettings settings = shift_settings(param);
  const auto solutions = pointers_of(solution_array, param.num_offset, "solution");
  require_pointer(source, "the source");
  const SpinorLayout from = input_layout(param);
  const SpinorLayout to = output_layout(param);

  const Equation equation = equation_of(param);
  if (is_staggered(param)) param.mass = mass_of(shifts[0]);
  const double normalisation = source_normalisation(param, equation);
  QudaInvertParam of_action = param;
  if (is_staggered(param)) { // the least shift becomes the mass, which costs the operator nothing
    const double least = std::max(std::ranges::min(shifts), 0.0);
    of_action.mass = mass_of(least);
    settings.spectrum = staggered_spectrum(of_action.mass);
    shifts = shifts - least;
  } else {
    shifts = shifts * normalisation;
  }
  const std::unique_ptr<DiracOperator> action = make_dirac_operator(session, of_action);

  Field b = new_vectors(*action, param, equation.one_parity ? 1 : 2, 1);
  Field x = b.like(b.format(), param.num_offset);
  upload(b, 0, source, from, normalisation);
  if (param.solver_normalization == QUDA_SOURCE_NORMALIZATION)
    settings.stop.absolute = settings.stop.absolute * std::sqrt(blas::norm2(b)[0]);

  const SolveReport report = solve_with(*action, param, x, b, shifts, settings);

  session.confirm_links();
  param.iter = report.iterations();
  std::complex<double> bilinear = 0;
  for (int i = 0; i < param.num_offset; i++) {
    download(solutions[i], x, i, to);
    param.true_res_offset[i] = report.endings[i].true_residual;
    param.iter_res_offset[i] = report.endings[i].iterated_residual;
    param.true_res_hq_offset[i] = report.endings[i].heavy_quark;
    if (param.compute_action != 0) bilinear += param.residue[i] * blas::dot(b, x[i])[0];
  }
  if (param.compute_action != 0) param.action[0] = bilinear.real(), param.action[1] = bilinear.imag();
  last_outcome().endings = report.endings;
  meter.report(param);
}

} // namespace
} // namespace quiver::api

using namespace quiver::api;

void invertMultiShiftQuda(void** solutions, void* source, QudaInvertParam* param) {
  in_session(__func__, param,
             [&](Session& session, QudaInvertParam& p) { invert_shifted(session, solutions, source, p); });
}
