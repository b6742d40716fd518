// The kernels of one hop: their arguments, versions and tuning keys. It sends no messages.
#pragma once

#include "dirac/stencil.hpp"

namespace quiver {

// Borrows the stencil and the fields, which start_hop has checked.
class HopLaunch {
public:
  HopLaunch(const Stencil& stencil, Field& out, const Field& in, Parity to, const Epilogue& epilogue, const Apply& how,
            const Mask& rows, const SumTarget& sums);

  // Queues the kernel that writes what the neighbours need of these faces.
  void pack(const FacePointers& places, FaceSet which);
  // Where later calls of `compute` find what the neighbours sent.
  void read_halos_from(const FacePointers& halo) { args_.halo = halo; }
  // Queues the hop onto these sites.
  void compute(Region region);

  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] const Stencil& stencil() const { return stencil_; }
  [[nodiscard]] const HopArgs& args() const { return args_; }
  // Of all its right-hand sides.
  [[nodiscard]] FaceBytes halo_bytes() const;
  // The part of a tuning key that describes the operands and the epilogue.
  [[nodiscard]] const std::string& aux() const { return aux_; }
  // The memory that it both reads and writes.
  [[nodiscard]] std::vector<std::span<std::byte>> overwritten() const;

private:
  [[nodiscard]] bool forced() const;
  void gather_fields(Field& out, const Epilogue& epilogue, const Apply& how, const Mask& rows);
  void describe(const Epilogue& epilogue, const Apply& how);

  const Stencil& stencil_;
  const Field& in_;
  const Lattice& lattice_;
  Context& context_;
  HopArgs args_;
  SumTarget sums_;
  bool has_term_ = false;
  std::array<Buffer, 2> long_tables_;
  std::vector<std::span<std::byte>> overwritten_;
  std::string aux_;
  Work site_work_;
};

} // namespace quiver
