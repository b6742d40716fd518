// What solvers see of a matrix. An operator works in the format of the fields that it is given, so a solver changes
// precision by changing its fields. Applying one is collective.
#pragma once

#include "fields/field.hpp"
#include "runtime/on_device.hpp"
#include "runtime/reduction.hpp"

#include <utility>

namespace quiver {

enum class Dagger { no, yes };

constexpr Dagger opposite(Dagger dagger) { return dagger == Dagger::no ? Dagger::yes : Dagger::no; }

// How to apply an operator, and which sums to take on the way out. They ride on the last write of `out`.
struct Apply {
  Live live = {};
  Dagger dagger = Dagger::no;
  bool norm = false;               // |out|^2
  const Field* dot_with = nullptr; // <dot_with, out>; it has the format of `out`

  [[nodiscard]] bool sums() const { return norm || dot_with != nullptr; }
};

// The sums that an Apply asks for, in this order. Only what was asked for is meaningful.
struct Products : Reduction {
  Products() = default;
  Products(Reduction&& sums) : Reduction(std::move(sums)) {}

  [[nodiscard]] Scalars norm2() const { return real(0); }
  [[nodiscard]] Complexes dot() const { return complex(1); }
};

// K v for a Hermitian K, begun as far as <v, K v> needs. That is often known before the last kernel, which can then add
// K v to another vector, with a coefficient that follows from it, and never store K v itself. Finish it in one of the
// two ways, while K and v are unchanged.
class HermitianProduct {
public:
  // y = K v; or with a coefficient, as add_to.
  using LastKernel = std::function<Reduction(Field& y, OnDevice a)>;

  // Without a last kernel, `out` holds K v already.
  HermitianProduct(Field out, Live live, Reduction form, LastKernel last_kernel = {})
      : out_(std::move(out)), live_(std::move(live)), form_(std::move(form)), last_kernel_(std::move(last_kernel)) {}

  // Gives away <v, K v>.
  [[nodiscard]] Reduction form() { return std::exchange(form_, {}); }
  // out = K v. Returns form(), for the host.
  Reduction store();
  // y += a K v, for real a and in one format; returns |y|^2 and Re <K v, y>. What `out` then holds is arbitrary.
  Reduction add_to(Field& y, OnDevice a);

private:
  Field out_;
  Live live_;
  Reduction form_;
  LastKernel last_kernel_;
};

// A solver may replay an operator's launches as a graph (runtime/recording.hpp), without calling it again.
class LinearOperator {
public:
  virtual ~LinearOperator() = default;

  // out = K in, or its adjoint. The fields have one format and do not overlap.
  virtual Products apply(Field& out, const Field& in, const Apply& how = {}) const = 0;
  // out = K^dagger K in, or K K^dagger in with how.dagger. The norm, if asked for, is that of the vector in between:
  // <in, out>. There is no dot product.
  Scalars apply_normal(Field& out, const Field& in, const Apply& how = {}) const;
  // out = K in for a Hermitian K; returns <in, out>.
  virtual Reduction apply_hermitian(Field& out, const Field& in, const Live& live = {}) const;

  // The beginnings of those two.
  [[nodiscard]] virtual HermitianProduct begin_normal(Field& out, const Field& in, const Apply& how) const;
  [[nodiscard]] virtual HermitianProduct begin_hermitian(Field& out, const Field& in, const Live& live) const;
};

// The wrappers below borrow the operator that they are made from.

// K^dagger
class Adjoint final : public LinearOperator {
public:
  explicit Adjoint(const LinearOperator& k) : k_(k) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  HermitianProduct begin_normal(Field& out, const Field& in, const Apply& how) const override;

private:
  const LinearOperator& k_;
};

// K^dagger K, or K K^dagger if the adjoint comes first.
class Normal final : public LinearOperator {
public:
  explicit Normal(const LinearOperator& k, Dagger first = Dagger::no) : k_(k), first_(first) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  Reduction apply_hermitian(Field& out, const Field& in, const Live& live = {}) const override;
  HermitianProduct begin_hermitian(Field& out, const Field& in, const Live& live) const override;

private:
  const LinearOperator& k_;
  Dagger first_;
};

// K + shift, with a real shift for each right-hand side.
class Shifted final : public LinearOperator {
public:
  Shifted(const LinearOperator& k, Scalars shift) : k_(k), shift_(std::move(shift)) {}
  Products apply(Field& out, const Field& in, const Apply& how = {}) const override;
  Reduction apply_hermitian(Field& out, const Field& in, const Live& live = {}) const override;
  HermitianProduct begin_hermitian(Field& out, const Field& in, const Live& live) const override;

private:
  [[nodiscard]] bool shifts(const Field& in, const Live& live) const;

  const LinearOperator& k_;
  Scalars shift_;
};

// The sums that `how` asks for, by a kernel of their own.
Products products_of(const Field& out, const Apply& how);

} // namespace quiver
