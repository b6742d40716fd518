// Which Dirac operator is meant, as plain values. Every front end translates into this. docs/api.md has the formulas.
#pragma once

#include "dirac/dirac_operator.hpp"
#include "quarks/members.hpp"
#include "solvers/settings.hpp"

namespace quiver {

enum class QuarkKind {
  wilson,
  clover,
  staggered,
  hisq, // or any staggered quarks with long links
  twisted_mass,
  mobius,
  laplace,
  twisted_doublet,
  hasenbusch_twist,
  domain_wall, // split by five-dimensional parity
};

// Beyond this magnitude of a parameter, the norms in a solve can overflow.
inline constexpr double largest_parameter = 1e15;

struct OperatorSpec {
  QuarkKind kind = QuarkKind::wilson;
  // Whether the library makes the operator's fields from SU(3) links, and holds the parameters to their physical
  // ranges. Otherwise the caller has made the fields, and any finite parameters will do.
  bool from_plain_links = true;
  int time_boundary = -1;   // the sign that it gives plain links
  double csw = 0;           // with plain links. Twisted quarks have no clover term if it is 0
  bool clover_term = false; // with the caller's fields: whether twisted quarks take it
  double kappa = 0;         // the Laplacian on plain links has 1 / (2 directions)
  double mu = 0;
  double epsilon = 0;
  double clover_rho = 0;
  double tm_rho = 0;
  double mass = 0;
  double m5 = 0; // the height of the wall
  int ls = 0;
  Coefficients b5 = {1.0};
  Coefficients c5 = {0.0};
  // Those of a Moebius operator for one flavour, if the shift is not 0.
  double eofa_shift = 0;
  bool eofa_pm = false;
  double mq1 = 0, mq2 = 0, mq3 = 0;
  int directions = 4;
  EvenOdd form = {};          // that a Hasenbusch twist is made for
  Dagger dagger = Dagger::no; // yes: M is the adjoint

  [[nodiscard]] bool has_clover() const;
};

Members members_of(OperatorSpec& spec);
Choice choice_of(Dagger dagger);
Choice choice_of(const std::optional<EvenOdd>& form);

// Throws if the values are out of range, or do not go together.
void check(OperatorSpec spec, Spelling spelling);
// That, and that the ranks agree. Collective.
void check(OperatorSpec spec, const Communicator& comm, Spelling spelling);

// What is known of an operator before it is made.
struct OperatorTraits {
  const char* name;
  Shape shape;                    // of vectors with both parities
  Method usual_method;            // for M x = b
  int link_reals = 12;            // stored for each direction of a site, in the copies of plain links
  int reach = 1;                  // of the longest hop
  bool coarsenable = false;       // by multigrid
  bool hermitian = false;         // M is, and is positive
  bool reduced_hermitian = false; // M_pc is, as the square of an antihermitian hop plus 4 mass^2
  double residual_ratio = 1;      // roughly, the residual of the even-odd system over that of M x = b
  int normal_hops = 4;            // in the Hermitian matrix that CG iterates on
  double time_hop = 1;            // roughly, the size of the part of M that joins two times
};

OperatorTraits traits_of(const OperatorSpec& spec);

// "wilson, clover": those of the kinds that can be made from plain links for which the test holds.
std::string kinds_where(const std::function<bool(OperatorSpec&)>& holds);

} // namespace quiver
