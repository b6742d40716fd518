// Solves for random sources, and recomputes every residual on the host.
#include "programs/problem.hpp"
#include "programs/solver_matrix.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace quiver::programs {
namespace {

using reference::Spinor;

// The bound on a residual that the solver does not control itself, as a multiple of the one that it does.
constexpr double indirect = 100;

// What one solution was asked to reach, and what the library says that it reached.
struct Claim {
  double tol, residual;
  double tol_hq, residual_hq;
};

// The library's fields and sums are rounded to the outer precision, and the host's are not, so their residuals differ
// by about this much, relative to the terms that cancel in them.
double rounding(const Parameters& parameters) {
  const QudaReconstructType reconstruct = parameters.gauge.reconstruct;
  const double factor = reconstruct == QUDA_RECONSTRUCT_8 || reconstruct == QUDA_RECONSTRUCT_9 ? 40 : 4;
  switch (parameters.invert.cuda_prec) {
  case QUDA_DOUBLE_PRECISION: return factor * std::numeric_limits<double>::epsilon();
  case QUDA_SINGLE_PRECISION: return factor * std::numeric_limits<float>::epsilon();
  default: return factor * std::ldexp(1.0, 1 - 8 * parameters.invert.cuda_prec);
  }
}

// QUDA's defaults, which scripts rely on, ask a staggered solve for more than 100 iterations or single precision give.
bool has_default_staggered_target(const Options& options) {
  return options.program.staggered && !options.enable_testing && !options.given("--tol") &&
         !options.given("--multishift-tols");
}

// The user's value for each shift, or fallback(shift).
template <class Fallback>
void fill_shifts(double* target, int count, const std::vector<double>& values, const char* option,
                 const Fallback& fallback) {
  if (!values.empty() && std::ssize(values) != count)
    throw std::invalid_argument(fmt::format("{} has {} values, but --multishift is {}", option, values.size(), count));
  for (int i = 0; i < count; i++) target[i] = values.empty() ? fallback(i) : values[i];
}

void set_shifts(QudaInvertParam& p, const Options& options) {
  const int n = p.num_offset;
  if (reference::is_staggered(p)) {
    p.solution_type = QUDA_MATPC_SOLUTION;
    fill_shifts(p.offset, n, options.multishift_masses, "--multishift-masses",
                [&](int i) { return p.mass + 0.01 * i * i; });
    for (int i = 0; i < n; i++) p.offset[i] *= 4 * p.offset[i];
  } else {
    p.solution_type = p.solve_type == QUDA_NORMOP_SOLVE ? QUDA_MATDAG_MAT_SOLUTION : QUDA_MATPCDAG_MATPC_SOLUTION;
    fill_shifts(p.offset, n, options.multishift_shifts, "--multishift-shifts", [](int i) { return 0.01 * i * i; });
  }
  fill_shifts(p.tol_offset, n, options.multishift_tols, "--multishift-tols", [&](int) { return p.tol; });
  fill_shifts(p.tol_hq_offset, n, options.multishift_tols_hq, "--multishift-tols-hq", [&](int) { return p.tol_hq; });
}

// Solves for all the sources with one set of parameters.
class Solves {
public:
  Solves(const Session& session, Problem& problem, const Parameters& parameters)
      : session_(session), problem_(problem), parameters_(parameters) {
    QudaInvertParam& p = parameters_.invert;
    if (reference::is_staggered(p)) p.mass_normalization = QUDA_MASS_NORMALIZATION;
    if (p.num_offset > 0) set_shifts(p, session.options);
    const bool l2 = p.tol > 0 || p.tol_offset[0] > 0;
    const bool heavy_quark = p.tol_hq > 0 || p.tol_hq_offset[0] > 0;
    if (!l2 && !heavy_quark) throw std::invalid_argument("--tol and --tolhq are both 0; a solve needs a target");
    p.residual_type = static_cast<QudaResidualType>((l2 ? QUDA_L2_RELATIVE_RESIDUAL : 0) |
                                                    (heavy_quark ? QUDA_HEAVY_QUARK_RESIDUAL : 0));
    problem.load(parameters_);
    if (p.inv_type_precondition == QUDA_MG_INVERTER) hierarchy_.emplace(session, p);
  }

  // Whether every residual met its target.
  [[nodiscard]] bool run() {
    const Options& options = session_.options;
    const bool shifted = parameters_.invert.num_offset > 0;
    const int tile = shifted ? 1 : options.nsrc_tile;
    for (int first = 0; first < options.nsrc; first += tile) {
      if (shifted)
        solve_shifted(first);
      else
        solve(first, std::min(tile, options.nsrc - first));
    }
    if (calls_.size() > 1) print_statistics();
    return passed_;
  }

private:
  struct Call {
    double iterations, seconds, rate;
  };

  [[nodiscard]] Spinor source(int k) const {
    return problem_.source(parameters_.invert, reference::vector_sites(parameters_.invert), k);
  }

  // A solver that reads its output vector without being asked to will not converge from these.
  static std::vector<Spinor> spoilt(int count, const Spinor& shape) {
    return {static_cast<std::size_t>(count), NAN * shape};
  }

  void solve(int first, int count) {
    QudaInvertParam p = parameters_.invert;
    p.num_src = p.num_src_per_sub_partition = count;
    std::vector<Spinor> b;
    b.reserve(count);
    for (int k = 0; k < count; k++) b.push_back(session_.ranks.local(source(first + k)));
    std::vector<Spinor> x = spoilt(count, b[0]);
    if (count == 1)
      invertQuda(x[0].data(), b[0].data(), &p);
    else
      invertMultiSrcQuda(addresses(x).data(), addresses(b).data(), &p);
    record(p);
    for (int k = 0; k < count && session_.options.verify; k++)
      judge("Residuals", {p.tol, p.true_res[k], p.tol_hq, p.true_res_hq[k]},
            problem_.host_operator(p).residuals(session_.ranks.gather(std::move(x[k])), source(first + k)));
  }

  void solve_shifted(int k) {
    QudaInvertParam p = parameters_.invert;
    const Spinor b = source(k);
    Spinor local_b = session_.ranks.local(b);
    std::vector<Spinor> x = spoilt(p.num_offset, local_b);
    invertMultiShiftQuda(addresses(x).data(), local_b.data(), &p);
    record(p);
    for (int i = 0; i < p.num_offset && session_.options.verify; i++)
      judge(fmt::format("Shift {} residuals", i),
            {p.tol_offset[i], p.true_res_offset[i], p.tol_hq_offset[i], p.true_res_hq_offset[i]},
            problem_.host_operator(p).shifted_residuals(session_.ranks.gather(std::move(x[i])), b,
                                                        parameters_.invert.offset[i]));
  }

  void record(const QudaInvertParam& p) {
    calls_.push_back({static_cast<double>(p.iter), p.secs, p.gflops / p.secs});
    session_.print("Done: {} iter / {:g} secs = {:g} Gflops", p.iter, p.secs, calls_.back().rate);
  }

  void require_below(std::string_view what, double value, double bound) {
    if (value <= bound) return;
    session_.print("FAILED: {} is {:e}, above {:e}", what, value, bound);
    passed_ = false;
  }

  void judge(const std::string& label, const Claim& claim, const reference::Residuals& host) {
    const QudaInvertParam& p = parameters_.invert;
    const bool staggered = reference::is_staggered(p);
    session_.print(
        "{}: (L2 relative) tol {:9.6e}, QUDA = {:9.6e}, host = {:9.6e}; (heavy-quark) tol {:9.6e}, QUDA = {:9.6e}{}",
        label, claim.tol, claim.residual, host.iterated, claim.tol_hq, claim.residual_hq,
        staggered ? fmt::format(", host = {:9.6e}", host.heavy_quark) : "");

    // In these cases the solver judged an intermediate vector, which the host never sees.
    const bool squared = p.solution_type == QUDA_MATDAG_MAT_SOLUTION || p.solution_type == QUDA_MATPCDAG_MATPC_SOLUTION;
    const bool two_passes = squared && (p.solve_type == QUDA_DIRECT_SOLVE || p.solve_type == QUDA_DIRECT_PC_SOLVE);
    const bool other_x = two_passes || p.solve_type == QUDA_NORMERR_SOLVE || p.solve_type == QUDA_NORMERR_PC_SOLVE;

    const double noise = rounding(parameters_) * host.sensitivity;
    if (claim.residual > claim.tol && has_default_staggered_target(session_.options)) {
      session_.print("The default target is beyond the default solver, and is not enforced; try --prec double --niter "
                     "1000 --tol 1e-10");
    } else if (claim.tol > 0) {
      require_below("the library's residual", claim.residual, claim.tol);
      require_below("the host's residual", host.iterated, (two_passes ? indirect : 1) * (claim.tol + noise));
    }
    if (!two_passes)
      require_below("the gap between the two residuals", std::abs(claim.residual - host.iterated),
                    0.01 * host.iterated + noise);
    if (claim.tol_hq > 0) {
      require_below("the library's heavy-quark residual", claim.residual_hq, claim.tol_hq);
      require_below("the host's heavy-quark residual", host.heavy_quark,
                    (other_x ? indirect : 1) * (claim.tol_hq + rounding(parameters_) * host.operator_scale));
    }
    // Rebuilding the other parity of a staggered solution divides by 2m.
    const double gain =
        indirect * (staggered && p.solution_type == QUDA_MAT_SOLUTION ? std::max(1.0, 0.5 / std::abs(p.mass)) : 1);
    if (host.full != host.iterated) session_.print("Full system: host = {:9.6e}", host.full);
    require_below("the residual of the full system", host.full, gain * (std::max(claim.tol, host.iterated) + noise));
  }

  // The first call pays for tuning, so it is left out.
  void print_statistics() const {
    const auto n = static_cast<double>(calls_.size() - 1);
    const auto summary = [&](double Call::*value) {
      double mean = 0;
      double variance = 0;
      for (std::size_t k = 1; k < calls_.size(); k++) mean += calls_[k].*value / n;
      for (std::size_t k = 1; k < calls_.size(); k++) variance += std::pow(calls_[k].*value - mean, 2) / (n - 1);
      return fmt::format("{:g} (stddev = {:g})", mean, n > 1 ? std::sqrt(variance) : 0);
    };
    session_.print(
        "{} solves, mean iteration count {}, with mean solve time {}, mean GFLOPS {} [excluding first solve]",
        calls_.size(), summary(&Call::iterations), summary(&Call::seconds), summary(&Call::rate));
  }

  const Session& session_;
  Problem& problem_;
  Parameters parameters_;
  std::optional<Hierarchy> hierarchy_;
  std::vector<Call> calls_;
  bool passed_ = true;
};

} // namespace

int invert_program(const Session& session) {
  Problem problem(session);
  const Options& options = session.options;
  if (!options.enable_testing) {
    const QudaInvertParam& p = options.parameters.invert;
    session.print("Solver {}, solve type {}", p.num_offset > 0 ? "multi-shift cg" : spell(solvers, p.inv_type),
                  spell(solve_types, p.solve_type));
    return Solves(session, problem, options.parameters).run() ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  for (const SolverCase& c : solver_matrix(options))
    add_case("InvertTest", "verify/" + c.name, [&, c] { EXPECT_TRUE(Solves(session, problem, c.parameters).run()); });
  return run_cases();
}

} // namespace quiver::programs
