// The operator of a level is M = X (1 - G), where X acts within a site and G hops to its eight neighbours. Cycles work
// on the reduced matrix 1 - H: H = G G on one parity, or H = G where the sites have no parity.
#pragma once

#include "dirac/coarsenable.hpp"
#include "multigrid/grid.hpp"
#include "solvers/inner.hpp"

namespace quiver::mg {

// Fields hold one parity unless they are called whole, and no output is also `in`. All calls are collective.
class Level {
public:
  virtual ~Level() = default;

  [[nodiscard]] virtual const Sites& sites() const = 0;
  [[nodiscard]] virtual Field new_whole(int count) const = 0;

  // Whether this is the adjoint of the operator that the hierarchy was made from.
  [[nodiscard]] virtual bool is_adjoint() const { return false; }

  // G
  virtual void hop(Field& out, const Field& in, Parity to, const Combination& with = {}) const = 0;
  // X or its inverse
  virtual void site_term(Field& out, const Field& in, Parity parity, CloverPart which) const = 0;
  // One parity of a part of M on a whole vector. X belongs to the part inside the blocks.
  // The lattice leaves its twist out.
  virtual void apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const = 0;
  // As NearIdentity::powers.
  [[nodiscard]] virtual std::vector<Field> powers(const Field& v, Parity parity, int steps) const;

  // H
  void step(Field& out, const Field& in, Parity parity, const Combination& with = {}) const;
  // M, on whole vectors.
  [[nodiscard]] Field apply(const Field& whole) const;
  // Fills the other parity of a solution of (1 - G) x = b, or of (1 - G) x = 0.
  void complete(Field& whole, Parity known, const Field* whole_b = nullptr) const;
};

// 1 - H on one parity, for any solver or eigensolver. Those that apply the adjoint need a second level, whose G is the
// adjoint of the first one's. It borrows both.
class ReducedLevel final : public NearIdentity {
public:
  ReducedLevel(const Level& level, Parity parity, const Level* adjoint = nullptr)
      : level_(level), adjoint_(adjoint), parity_(parity) {}

  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  [[nodiscard]] blas::Set powers(const Field& v, int steps) const override { return level_.powers(v, parity_, steps); }

  // H
  void step(Field& out, const Field& in, const Combination& with) const { level_.step(out, in, parity_, with); }
  // b - (1 - H) x
  [[nodiscard]] Field residual(const Field& b, const Field& x) const;

private:
  const Level& level_;
  const Level* adjoint_;
  Parity parity_;
};

SiteShape site_shape(const Coarsenable& action);

// Borrows the action, and works in one format.
class FineLevel final : public Level {
public:
  FineLevel(const Coarsenable& action, Format format)
      : action_(action), format_(format), sites_(action.dirac().lattice().geometry()) {}

  [[nodiscard]] const Coarsenable& action() const { return action_; }
  // That of M, or of gamma_5 M gamma_5 if this is the adjoint. A shift on one parity acts on low modes as half of it
  // would on both.
  [[nodiscard]] double twist() const;
  [[nodiscard]] const Sites& sites() const override { return sites_; }
  [[nodiscard]] Field new_whole(int count) const override {
    return {action_.dirac().lattice(), action_.dirac().shape(2), format_, count};
  }
  [[nodiscard]] bool is_adjoint() const override { return action_.variant().dagger == Dagger::yes; }
  void hop(Field& out, const Field& in, Parity to, const Combination& with = {}) const override {
    action_.divided_hop(out, in, to, with);
  }
  void site_term(Field& out, const Field& in, Parity parity, CloverPart which) const override {
    action_.times_site_term(out, in, parity, which);
  }
  void apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const override;

private:
  const Coarsenable& action_;
  Format format_;
  Sites sites_;
};

} // namespace quiver::mg
