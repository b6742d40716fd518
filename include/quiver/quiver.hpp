// Quiver's C++20 API, for new programs. It solves M x = b, and keeps no global state.
//
// Objects are handles: copies share their contents, and keep alive whatever they were made from. Use the objects of one
// context from one thread at a time. Every call is collective, except those that only return a size or a result. An
// error throws std::runtime_error on every rank, and bad arguments change nothing. One that strikes a single rank in
// the middle of a solve ends the job.
//
// Arrays hold this rank's sites, with x running fastest and t slowest. A site of links is U_x, U_y, U_z and U_t, each
// row by row. A site of a vector is 4 spins of 3 colours in the DeGrand-Rossi basis, or 3 colours for staggered quarks
// and the Laplacian. A vector with a fifth dimension holds its slices one after another.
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
struct EigenpairsState;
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
  // M = 2 kappa_b [(b5 D_W + 1) + (c5 D_W - 1) H] on `ls` slices, where D_W = 4 - m5 - D / 2, H hops in the fifth
  // dimension, and 2 kappa_b = 1 / (b5 (4 - m5) + 1). m5 is the height of the wall.
  static Operator mobius(const Links& links, double mass, double m5, int ls, double b5, double c5,
                         TimeBoundary time = TimeBoundary::antiperiodic);
  // zMoebius: the same with b5 and c5 for each slice, and kappa_b on the left.
  static Operator mobius(const Links& links, double mass, double m5, std::span<const std::complex<double>> b5,
                         std::span<const std::complex<double>> c5, TimeBoundary time = TimeBoundary::antiperiodic);
  // M is minus the covariant Laplacian in 3 or 4 directions, over twice their number. It is periodic in time too.
  static Operator laplace(const Links& links, int directions = 4);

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
  // The same with four spins and four dimensions, as for Wilson quarks or those on the walls of a Moebius operator.
  Vectors(const Lattice& lattice, int count);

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
  multigrid,
  low_modes // CG, preconditioned with low modes in 16 bits
};

// Even-odd preconditioned, in mixed precision.
class Solver {
public:
  // Chooses the method. It starts with CG or BiCGStab, and sets up once the solves show that this will pay for the
  // sources that are to come in all. With 0 it expects as many more as it has seen.
  explicit Solver(const Operator& matrix, int sources = 0);
  // That with the set-up of a file that was saved. Vectors of other links give way to new ones.
  static Solver loaded(const Operator& matrix, const std::string& vector_file);
  // Does any set-up, once for all solves.
  Solver(const Operator& matrix, Method method);
  // Multigrid with the vectors and the settings of files that were saved. Either name may be empty. Vectors of other
  // links give way to new ones, with a warning.
  static Solver multigrid(const Operator& matrix, const std::string& vector_file,
                          const std::string& settings_file = "");
  // CG, deflated with the lowest modes of the matrix that it iterates on. It finds them, or reads them from a file; the
  // same holds for vectors of other links.
  static Solver deflated(const Operator& matrix, int modes, const std::string& vector_file = "");

  // Goes on with another mass or other links, on the same lattice and with the same spins. A hierarchy or a deflation
  // space follows a small change at a fraction of the cost of a set-up. After a large one, a later solve renews it.
  void update(const Operator& matrix);

  // Solves M x = b until r = b - M x has |r| <= tolerance |b|, and on each time slice t
  // |r|_t / |b| <= tolerance^(3/4) |x|_t / |x|, so that x is accurate even where it has decayed far below the
  // tolerance. What x held is ignored. The batches are distinct, and of one size.
  //
  // For a Moebius operator x and b may have four dimensions. They are then the quarks on the walls, and the tolerance
  // is that of the five-dimensional system.
  Report solve(Vectors& x, const Vectors& b, double tolerance, int max_iterations = 50000) const;
  // The same, starting from what x holds, which has all the dimensions of the operator.
  Report improve(Vectors& x, const Vectors& b, double tolerance, int max_iterations = 50000) const;

  // Write multigrid's vectors or the deflation space, and multigrid's settings.
  void save_vectors(const std::string& path) const;
  void save_settings(const std::string& path) const;
  // The method in words, and why it was chosen.
  [[nodiscard]] std::string choice() const;
  // This rank's device memory in a hierarchy or a deflation space.
  [[nodiscard]] std::size_t bytes() const;

private:
  friend detail::Access;
  Solver() = default;
  std::shared_ptr<detail::SolverState> state_;
};

// Whether an eigenproblem is that of M, or of its even-odd form on the even sites.
enum class Sites { all, even };

// The lowest eigenpairs of K^dagger K, where K is M or its even-odd form. Where K is Hermitian and positive, as for the
// Laplacian and for staggered quarks on the even sites, they are those of K. Not converging is a result, not an error.
class Eigenpairs {
public:
  // The tolerance bounds |A v - lambda v|, with |v| = 1.
  Eigenpairs(const Operator& matrix, int count, double tolerance = 1e-9, Sites sites = Sites::all);

  [[nodiscard]] bool converged() const;
  [[nodiscard]] int count() const;
  // In rising order.
  [[nodiscard]] double value(int k) const;
  [[nodiscard]] double residual(int k) const;
  // As Vectors::get gives it. With Sites::even, the odd sites are zero.
  [[nodiscard]] std::vector<std::complex<double>> vector(int k) const;
  // As a SciDAC file.
  void save(const std::string& path) const;

private:
  friend detail::Access;
  std::shared_ptr<detail::EigenpairsState> state_;
};

} // namespace quiver::v1

#pragma GCC visibility pop

namespace quiver {
using namespace v1;
}
