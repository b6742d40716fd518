// Times an operator on the device, and compares its result with the host's.
#include "interface/benchmark.hpp"
#include "programs/problem.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

namespace quiver::programs {
namespace {

using reference::Sites;
using reference::Spinor;

struct Case {
  Parameters parameters;
  Operation operation;
};

bool is_even_odd(Operation operation) {
  return operation == Operation::mat_pc || operation == Operation::mat_pc_dag_mat_pc;
}

Benchmark kind_of(Operation operation) {
  if (operation == Operation::dslash) return Benchmark::dslash;
  return operation == Operation::mat || operation == Operation::mat_pc ? Benchmark::mat : Benchmark::mat_dag_mat;
}

Operation chosen_operation(const Options& options) {
  if (options.test.empty()) return Operation::dslash;
  for (const auto& [word, operation] : operations)
    if (strcasecmp(word.c_str(), options.test.c_str()) == 0) return operation;
  throw std::invalid_argument("--test is '" + options.test +
                              "'; choose Dslash, MatPC, Mat, MatPCDagMatPC or MatDagMat");
}

// Makes the case's fields resident, and gives the parameters of its calls.
QudaInvertParam prepare(Problem& problem, Case c, int sources) {
  QudaInvertParam& p = c.parameters.invert;
  p.solution_type = is_even_odd(c.operation) ? QUDA_MATPC_SOLUTION : QUDA_MAT_SOLUTION;
  p.solve_type = is_even_odd(c.operation) ? QUDA_DIRECT_PC_SOLVE : QUDA_DIRECT_SOLVE;
  p.num_src = p.num_src_per_sub_partition = sources;
  // These are the normalisations in which each call gives the plain staggered D or M.
  if (reference::is_staggered(p))
    p.mass_normalization = c.operation == Operation::dslash ? QUDA_MASS_NORMALIZATION : QUDA_KAPPA_NORMALIZATION;
  problem.load(c.parameters);
  return p;
}

Sites output_sites(Operation operation, const QudaInvertParam& param) {
  return operation == Operation::dslash ? Sites::even : reference::vector_sites(param);
}

double tolerance(const Parameters& parameters) {
  const QudaReconstructType reconstruct = parameters.gauge.reconstruct;
  const double factor = reconstruct == QUDA_RECONSTRUCT_8 ? 10 : 1;
  switch (parameters.invert.cuda_prec) {
  case QUDA_DOUBLE_PRECISION: return factor * 1e-11;
  case QUDA_SINGLE_PRECISION: return factor * 1e-4;
  case QUDA_HALF_PRECISION: return factor * 1e-3;
  default: return 1e-1;
  }
}

void benchmark(const Session& session, Problem& problem, const Case& c) {
  const Options& options = session.options;
  QudaInvertParam param = prepare(problem, c, options.nsrc);
  const Timing t = time_operator(kind_of(c.operation), param, QUDA_EVEN_PARITY, options.nsrc, options.niter);
  const reference::Lattice local(options.dim);
  const double sites =
      options.nsrc * reference::slices_of(param) *
      static_cast<double>(output_sites(c.operation, param) == Sites::all ? local.volume() : local.half_volume());
  const double giga = 1e-9 / t.seconds_per_call;
  session.print("{:f}us per kernel call", 1e6 * t.seconds_per_call);
  session.print("{:.0f} flops per kernel call, {:.0f} flops per site {:.0f} bytes per site", t.flops_per_call,
                t.flops_per_call / sites, t.bytes_per_call / sites);
  session.print("GFLOPS = {:f}", giga * t.flops_per_call);
  session.print("GBYTES = {:f}", giga * t.bytes_per_call);
  std::string timeline;
  if (t.timeline)
    timeline = fmt::format(
        "; us from the start of a hop: packed {:.1f}, arrived {:.1f}, interior done {:.1f}, surface done {:.1f}",
        1e6 * t.timeline->packed, 1e6 * t.timeline->arrived, 1e6 * t.timeline->interior_done,
        1e6 * t.timeline->surface_done);
  session.print("Effective halo bi-directional bandwidth (GB/s) = {:f} for aggregate message size {:.0f} bytes{}",
                2 * giga * t.halo_bytes_per_call, 2 * t.halo_bytes_per_call, timeline);
  testing::Test::RecordProperty("Gflops", std::to_string(giga * t.flops_per_call));
  testing::Test::RecordProperty("Gbytes", std::to_string(giga * t.bytes_per_call));
  EXPECT_GT(t.seconds_per_call, 0);
}

void apply_in_library(std::vector<Spinor>& out, std::vector<Spinor>& in, Benchmark kind, QudaInvertParam& param) {
  if (kind == Benchmark::dslash && in.size() > 1)
    return dslashMultiSrcQuda(addresses(out).data(), addresses(in).data(), &param, QUDA_EVEN_PARITY);
  for (std::size_t k = 0; k < in.size(); k++) {
    if (kind == Benchmark::dslash)
      dslashQuda(out[k].data(), in[k].data(), &param, QUDA_EVEN_PARITY);
    else
      (kind == Benchmark::mat ? MatQuda : MatDagMatQuda)(out[k].data(), in[k].data(), &param);
  }
}

Spinor apply_on_host(const reference::Operator& m, Benchmark kind, const Spinor& in) {
  if (kind == Benchmark::dslash) return m.dslash(in);
  return kind == Benchmark::mat ? m.mat(in) : m.mat_dag_mat(in);
}

void verify(const Session& session, Problem& problem, const Case& c) {
  const int sources = session.options.nsrc;
  QudaInvertParam param = prepare(problem, c, sources);
  const Benchmark kind = kind_of(c.operation);
  const Sites out_sites = output_sites(c.operation, param);
  const Sites in_sites = kind == Benchmark::dslash ? Sites::odd : out_sites;

  std::vector<Spinor> in;
  std::vector<Spinor> out;
  for (int k = 0; k < sources; k++) {
    in.push_back(session.ranks.local(problem.source(param, in_sites, k)));
    out.emplace_back(in[k].lattice, out_sites, in[k].spins, in[k].slices);
  }
  apply_in_library(out, in, kind, param);

  for (int k = 0; k < sources; k++) {
    const Spinor result = session.ranks.gather(std::move(out[k]));
    const Spinor expected = apply_on_host(problem.host_operator(param), kind, problem.source(param, in_sites, k));
    const double l2 = relative_distance(result, expected);
    const double worst = max_deviation(result, expected);
    session.print("Results: reference = {:f}, QUDA = {:f}, L2 relative deviation = {:e}, max deviation = {:e}",
                  norm2(expected), norm2(result), l2, worst);
    session.print("Checksum = {:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(result.values.data()),
                                               result.values.size() * sizeof(reference::Complex)));
    EXPECT_LE(l2, tolerance(c.parameters)) << "source " << k;
    EXPECT_LE(worst, tolerance(c.parameters)) << "source " << k;
  }
}

std::string name_of(const Case& c) {
  const QudaInvertParam& p = c.parameters.invert;
  return fmt::format("{}_{}_r{}_{}{}{}", spell(actions, p.dslash_type), spell(precisions, p.cuda_prec),
                     spell(reconstructions, c.parameters.gauge.reconstruct), spell(operations, c.operation),
                     is_even_odd(c.operation) ? "_" + spell(matpc_types, p.matpc_type) : "",
                     p.dagger == QUDA_DAG_YES ? "_dagger" : "");
}

// Every operation, with and without dagger, for the action and the storage in `c`.
void add_operations(std::vector<Case>& cases, const Options& options, Case c) {
  const QudaInvertParam& chosen = options.parameters.invert;
  std::vector all{Operation::dslash, Operation::mat_pc, Operation::mat, Operation::mat_dag_mat};
  std::vector forms{QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD};
  if (!reference::is_staggered(c.parameters.invert)) {
    all.push_back(Operation::mat_pc_dag_mat_pc);
    forms.insert(forms.end(), {QUDA_MATPC_EVEN_EVEN_ASYMMETRIC, QUDA_MATPC_ODD_ODD_ASYMMETRIC});
  }
  for (const Operation operation : options.axis("--test", c.operation, all))
    for (const QudaMatPCType form :
         options.axis("--matpc", chosen.matpc_type, is_even_odd(operation) ? forms : std::vector{chosen.matpc_type}))
      for (const QudaDagType dagger : options.axis("--dagger", chosen.dagger, {QUDA_DAG_NO, QUDA_DAG_YES})) {
        c.operation = operation;
        c.parameters.invert.matpc_type = form;
        c.parameters.invert.dagger = dagger;
        cases.push_back(c);
      }
}

std::vector<Case> test_matrix(const Options& options, const Case& chosen) {
  const std::vector compressions = options.program.staggered
                                       ? std::vector{QUDA_RECONSTRUCT_NO, QUDA_RECONSTRUCT_13, QUDA_RECONSTRUCT_9}
                                       : std::vector{QUDA_RECONSTRUCT_NO, QUDA_RECONSTRUCT_12, QUDA_RECONSTRUCT_8};
  std::vector<Case> cases;
  for (const QudaDslashType action : options.action_axis())
    for (const QudaPrecision precision :
         options.axis("--prec", chosen.parameters.invert.cuda_prec,
                      {QUDA_DOUBLE_PRECISION, QUDA_SINGLE_PRECISION, QUDA_HALF_PRECISION}))
      for (const QudaReconstructType compression :
           options.axis("--recon", chosen.parameters.gauge.reconstruct, compressions)) {
        Case c = chosen;
        c.parameters.invert.dslash_type = action;
        c.parameters.invert.cuda_prec = precision;
        c.parameters.gauge.reconstruct = compression;
        add_operations(cases, options, c);
      }
  return cases;
}

} // namespace

int dslash_program(const Session& session) {
  const Options& options = session.options;
  const Case chosen{options.parameters, chosen_operation(options)};
  Problem problem(session);
  if (options.enable_testing) {
    for (const Case& c : test_matrix(options, chosen))
      add_case("DslashTest", "verify/" + name_of(c), [&, c] { verify(session, problem, c); });
  } else {
    add_case("DslashTest", "benchmark", [&] { benchmark(session, problem, chosen); });
    if (options.verify) add_case("DslashTest", "verify", [&] { verify(session, problem, chosen); });
  }
  return run_cases();
}

} // namespace quiver::programs
