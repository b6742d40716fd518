// The table behind blas_test: for each kernel its operands, its call into the library and its formula on the host.
#pragma once

#include "blas/block.hpp"
#include "comm/communicator.hpp"

#include <string_view>
#include <valarray>

namespace quiver::programs {

inline constexpr std::string_view operand_names = "xyzwv";

// Every operand is a set of vectors, which has one member except in block kernels.
template <class Vector> struct Operands {
  std::array<std::vector<Vector>, operand_names.size()> sets;

  std::vector<Vector>& all(char name) { return sets[operand_names.find(name)]; }
  Vector& x() { return all('x').front(); }
  Vector& y() { return all('y').front(); }
  Vector& z() { return all('z').front(); }
  Vector& w() { return all('w').front(); }
  Vector& v() { return all('v').front(); }
};

// A call on whole batches.
struct DeviceCall : Operands<Field> {
  Scalars a, b, c;
  Complexes ca, cb;
  blas::Matrices matrix, real_matrix;
  Live live;
  blas::DeviceStep step{};

  std::vector<Complexes> sums;
  blas::Matrices block_of_sums;
};

using HostComplex = std::complex<double>;
using HostVector = std::valarray<HostComplex>;

// The error of a sum is judged against `scale`, since its terms may cancel.
struct HostSum {
  HostComplex value;
  double scale;
};

// The same call on one right-hand side, with this rank's sites in the order of `download`.
struct HostCall : Operands<HostVector> {
  Communicator comm;
  Shape shape;
  HostComplex a, b, c, ca, cb;
  blas::Matrix matrix, real_matrix;

  std::vector<HostSum> sums; // a block lies row by row
};

// Operands are named by their letters.
struct BlasKernel {
  std::string_view name;
  std::string_view reads, writes;
  std::string_view precise; // in the second precision of a pair
  int flops;                // for each real number, and in a block kernel for each coefficient or sum
  void (*on_device)(DeviceCall&);
  void (*on_host)(HostCall&);
  std::string_view first_sets = {}, second_sets = {}; // those with --nsrc and with --msrc members
  bool square = false;                                // pairs the first set with itself
  bool follows_reduction = false;                     // needs DeviceCall::step

  [[nodiscard]] static bool among(std::string_view operands, char name) {
    return operands.find(name) != std::string_view::npos;
  }
};

// In the order of --test.
const std::vector<BlasKernel>& blas_kernels();

} // namespace quiver::programs
