// Quiver's C++20 API, for new programs. It solves M x = b, and keeps no global state.
//
// Objects are handles: copies share their contents, and keep alive whatever they were made from. Use the objects of one
// context from one thread at a time. Every call is collective, except those that only return a size or a result. An
// error throws std::runtime_error on every rank, and bad arguments change nothing. One that strikes a single rank in
// the middle of a solve ends the job.
//
// Arrays hold this rank's sites, with x running fastest and t slowest. A site of links is U_x, U_y, U_z and U_t, each
// row by row. A site of a vector is 4 spins of 3 colours in the DeGrand-Rossi basis, or 3 colours for staggered quarks.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace quiver::detail {
struct Access;
struct ContextState;
struct LatticeState;
struct LinksState;
struct OperatorState;
struct VectorsState;
struct ReportState;
struct SolverState;
} // namespace quiver::detail

#pragma GCC visibility push(default)

namespace quiver::v1 {

using Extents = std::array<int, 4>; // x, y, z, t

// Ranks and their devices. Contexts that are alive together in one process use one device; another is refused.
class Context {
public:
  // All ranks of the job, along t. A serial program needs no MPI, and a parallel one need not start it.
  Context();
  // `mpi_communicator` is the address of an MPI_Comm, or null for all ranks. With device -1, the ranks on a host take
  // its devices in turn.
  explicit Context(const Extents& rank_grid, const void* mpi_communicator = nullptr, int device = -1);

  [[nodiscard]] int rank() const;
  [[nodiscard]] int ranks() const;

private:
  friend detail::Access;
  std::shared_ptr<detail::ContextState> state_;
};

// A lattice, and this rank's part of it. Extents are even, on every rank too.
class Lattice {
public:
  Lattice(const Context& context, const Extents& extents);

  [[nodiscard]] Extents extents() const;
  [[nodiscard]] Extents local_extents() const;
  [[nodiscard]] Extents local_origin() const;
  [[nodiscard]] std::size_t local_sites() const;

private:
  friend detail::Access;
  std::shared_ptr<detail::LatticeState> state_;
};

// SU(3) links, without boundary signs or staggered phases.
class Links {
public:
  // 36 numbers a site, taken as they are.
  Links(const Lattice& lattice, std::span<const std::complex<double>> values);
  // From an ILDG, SciDAC, NERSC, MILC or openQCD file, which is verified. Rounding errors are projected away.
  Links(const Context& context, const std::string& path);

  [[nodiscard]] Lattice lattice() const;
  // 1 on unit links.
  [[nodiscard]] double plaquette() const;
  // This rank's links, as the first constructor takes them.
  [[nodiscard]] std::vector<std::complex<double>> values() const;

private:
  friend detail::Access;
  std::shared_ptr<detail::LinksState> state_;
};

class Vectors;

enum class TimeBoundary { antiperiodic, periodic };

// A Dirac operator M, periodic in space. The hop D has no factor of 1/2.
class Operator {
public:
  // M = 1 - kappa D
  static Operator wilson(const Links& links, double kappa, TimeBoundary time = TimeBoundary::antiperiodic);
  // M = A - kappa D, where A is the clover term
  static Operator clover(const Links& links, double kappa, double csw, TimeBoundary time = TimeBoundary::antiperiodic);
  // M = A + 2 i kappa mu gamma_5 - kappa D, where A is the clover term, or 1 if csw is 0
  static Operator twisted_mass(const Links& links, double kappa, double mu, double csw = 0,
                               TimeBoundary time = TimeBoundary::antiperiodic);
  // M = 2 mass - D, with MILC's phases. hisq smears the links itself.
  static Operator staggered(const Links& links, double mass, TimeBoundary time = TimeBoundary::antiperiodic);
  static Operator hisq(const Links& links, double mass, TimeBoundary time = TimeBoundary::antiperiodic);

  // out = M in, and out = M^dagger in. The batches are distinct, and of one size.
  void apply(Vectors& out, const Vectors& in) const;
  void apply_adjoint(Vectors& out, const Vectors& in) const;

private:
  friend detail::Access;
  Operator() = default;
  std::shared_ptr<detail::OperatorState> state_;
};

// A batch of quark vectors in device memory. They suit any operator with the same lattice and spins.
class Vectors {
public:
  // From 1 to 128 vectors of zeros.
  Vectors(const Operator& like, int count);

  [[nodiscard]] int count() const;
  // The complex numbers in this rank's part of one vector.
  [[nodiscard]] std::size_t local_size() const;

  void set(int k, std::span<const std::complex<double>> values);
  [[nodiscard]] std::vector<std::complex<double>> get(int k) const;

private:
  friend detail::Access;
  std::shared_ptr<detail::VectorsState> state_;
};

// Why a solve ended.
enum class Reason {
  converged,
  iteration_limit,
  stalled,   // rounding errors allow no further gain
  breakdown, // the recursion met a zero divisor, overflowed or diverged
  indefinite // the method needs a positive operator, and this one is not
};

// How a solve ended, for each source k. Not converging is a result, not an error.
class [[nodiscard]] Report {
public:
  // Whether all sources have.
  [[nodiscard]] bool converged() const;
  [[nodiscard]] Reason reason(int k) const;
  [[nodiscard]] int iterations(int k) const;
  // |b - M x| / |b|, recomputed in double precision; 0 if b is zero.
  [[nodiscard]] double residual(int k) const;

private:
  friend detail::Access;
  Report() = default;
  std::shared_ptr<detail::ReportState> state_;
};

enum class Method {
  cg,
  bicgstab,
  multigrid // for Wilson, clover and twisted quarks
};

// Even-odd preconditioned, in mixed precision.
class Solver {
public:
  // Does any set-up, once for all solves.
  Solver(const Operator& matrix, Method method);

  // Solves M x = b until r = b - M x has |r| <= tolerance |b|, and on each time slice t
  // |r|_t / |b| <= tolerance^(3/4) |x|_t / |x|, so that x is accurate even where it has decayed far below the
  // tolerance. What x held is ignored. The batches are distinct, and of one size.
  Report solve(Vectors& x, const Vectors& b, double tolerance, int max_iterations = 50000) const;

private:
  friend detail::Access;
  std::shared_ptr<detail::SolverState> state_;
};

} // namespace quiver::v1

#pragma GCC visibility pop

namespace quiver {
using namespace v1;
}
