// What solvers see of a matrix. An operator works in the format of the fields that it is given, so a solver changes
// precision by changing its fields. Applying one is collective.
#pragma once

#include "fields/field.hpp"
#include "runtime/sum_buffer.hpp"

namespace quiver {

enum class Dagger { no, yes };

constexpr Dagger opposite(Dagger dagger) { return dagger == Dagger::no ? Dagger::yes : Dagger::no; }

// Only what was asked for is meaningful.
struct Products {
  Scalars norm2;
  Complexes dot;
  bool left = false; // they are in Apply::sum_buffer instead

  // Puts them in a buffer, in this order, unless they are there.
  void deliver(SumBuffer& sum_buffer, const Mask& rows) const;
};

// CG's use of a product K p: r += length K p. An operator that learns <p, K p> before its last kernel may take this
// step there, and then K p itself is never stored. It delivers all sums to the buffers, and returns none.
struct ResidualStep {
  Field& r;
  SumBuffer& curvature;             // <p, K p> comes first
  std::function<OnDevice()> length; // to be called once that is there
  SumBuffer& outcome;               // |r|^2 and <K p, r>
  bool taken = false;
};

// How to apply an operator, and which sums to take on the way out. They ride on the last write of `out`.
struct Apply {
  Live live = {};
  Dagger dagger = Dagger::no;
  bool norm = false;               // |out|^2
  const Field* dot_with = nullptr; // <dot_with, out>; it has the format of `out`
  ResidualStep* step = nullptr;    // offered to apply_normal
  SumBuffer* sum_buffer = nullptr; // where the operator may leave the sums, if that spares it waiting for them

  [[nodiscard]] bool sums() const { return norm || dot_with != nullptr; }
};

class LinearOperator {
public:
  virtual ~LinearOperator() = default;

  // out = K in, or its adjoint. The fields have one format and do not overlap.
  virtual Products apply(Field& out, const Field& in, const Apply& how = {}) const = 0;
  // out = K^dagger K in, or K K^dagger in with how.dagger. The norm, if asked for, is that of the vector in between:
  // <in, out>. There is no dot product.
  virtual Scalars apply_normal(Field& out, const Field& in, const Apply& how = {}) const;
  // out = K in for a Hermitian K; returns <in, out>.
  virtual Scalars apply_hermitian(Field& out, const Field& in, const Live& live = {},
                                  ResidualStep* step = nullptr) const;
};

// The wrappers below borrow the operator that they are made from.

// K^dagger
class Adjoint final : public LinearOperator {
public:
  explicit Adjoint(const LinearOperator& k) : k_(k) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  Scalars apply_normal(Field& out, const Field& in, const Apply& how = {}) const override;

private:
  const LinearOperator& k_;
};

// K^dagger K, or K K^dagger if the adjoint comes first.
class Normal final : public LinearOperator {
public:
  explicit Normal(const LinearOperator& k, Dagger first = Dagger::no) : k_(k), first_(first) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  Scalars apply_hermitian(Field& out, const Field& in, const Live& live = {},
                          ResidualStep* step = nullptr) const override;

private:
  const LinearOperator& k_;
  Dagger first_;
};

// K + shift, with a real shift for each right-hand side.
class Shifted final : public LinearOperator {
public:
  Shifted(const LinearOperator& k, Scalars shift) : k_(k), shift_(std::move(shift)) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  Scalars apply_hermitian(Field& out, const Field& in, const Live& live = {},
                          ResidualStep* step = nullptr) const override;

private:
  const LinearOperator& k_;
  Scalars shift_;
};

// The sums that `how` asks for, by a kernel of their own.
Products products_of(const Field& out, const Apply& how);

} // namespace quiver
