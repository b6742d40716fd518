// Matrices that act along the fifth dimension: (p + q H) (1 + k H)^-1 and their adjoints, where p, q and k are diagonal
// in s and H is as in domain_wall.hpp. On each chirality such a matrix is a recurrence round the ring of slices,
//
//   out_s = alpha_s in_s + beta_s z,  and then  z = gamma_s in_s + rho_s z  for the next slice,
//
// which closes if z starts as the sum of weight_s in_s. It runs upward on one chirality and downward on the other.
#pragma once

#include "dirac/cells.hpp"

#include <map>

namespace quiver {

// The coefficients of one slice and one chirality, for half the matrix: the change to chiralities and back doubles.
// The coupling is beta, and gamma is 1; in an adjoint, whose direction is negative, they trade places.
template <class T> struct alignas(16) FifthStep {
  enum { alpha, coupling, rho, weight };
  T re[4];
  T im[4];
  Complex<T> previous; // the matrix element that joins the slice to the one before it in the recurrence
};

// Of a kernel that holds all slices of a tile's sites.
template <class T> constexpr int fifth_shared_bytes(int slices) {
  return slices * static_cast<int>(2 * sizeof(FifthStep<T>) + sizeof(Complex<T>) * 12 * warp_size);
}

// Whether such kernels serve fields like this one: if they fit the device, unless QUIVER_USE has fuse=off. The others
// read a slice once for each matrix element, and round differently.
bool fuses_slices(const Field& field);

class FifthMatrix {
public:
  using Diagonal = std::vector<std::complex<double>>;

  // Throws if 1 + k H is singular, or if the recurrence would lose digits.
  FifthMatrix(double mass, const Diagonal& p, const Diagonal& q, const Diagonal& k);
  // Any matrix on each chirality. It has no recurrence, so it cannot be fused with a hop.
  using Elements = std::vector<std::complex<double>>; // [row][column][chirality]
  FifthMatrix(int slices, Elements elements) : steps_(slices), is_banded_(false), dense_(std::move(elements)) {}
  [[nodiscard]] Elements elements() const;

  [[nodiscard]] FifthMatrix adjoint() const;

  // On fields of one parity, which differ.
  void apply(Field& out, const Field& in, const Blend& with, const Live& live) const;
  // For kernels on fields like this one. Made at first use.
  [[nodiscard]] FifthView view(const Field& field) const;

private:
  struct Step {
    std::complex<double> alpha, beta, gamma, rho;
  };

  FifthMatrix() = default;
  [[nodiscard]] int slices() const { return static_cast<int>(steps_.size()); }
  // The slice that the recurrence of a chirality takes in place j.
  [[nodiscard]] int slice(int chirality, int j) const;
  [[nodiscard]] Diagonal weights(int chirality) const;
  template <class T> [[nodiscard]] std::vector<FifthStep<T>> step_table() const;
  template <class T> [[nodiscard]] std::vector<Complex<T>> dense_table() const;

  std::vector<std::array<Step, 2>> steps_;
  int direction_ = 1;
  bool is_real_ = true;
  bool is_banded_ = true;
  Elements dense_;                             // empty if there is a recurrence
  mutable std::map<bool, Buffer> step_tables_; // by whether they hold doubles
  mutable std::map<bool, Buffer> dense_tables_;
};

} // namespace quiver
