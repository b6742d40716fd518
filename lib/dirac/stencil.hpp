// The stencil driver. It runs any action's hop on a batch, with its epilogue, and exchanges the halos while the
// interior is computed. An action supplies a site formula (stencil_kernel.hpp) and has no communication code.
#pragma once

#include "dirac/linear_operator.hpp"
#include "dirac/stencil_args.hpp"

#include <functional>

namespace quiver {

struct HopKernel {
  Kernel<HopArgs> kernel;
  int width; // right-hand sides in a thread
};

// An action's hop D in one format.
struct Stencil {
  const char* name;
  int depth;                               // of the longest leg
  int halo_cell;                           // complex numbers that a neighbour needs of a site
  std::array<const PackedLinks*, 2> links; // either may be null
  std::function<HopKernel(HopVersion, bool clover, int count)> kernel;
  Kernel<PackArgs> pack;
  int flops;        // for each site
  int spinor_reads; // nominal, for each site, without any reuse
};

// What happens to D in before it is written; see CloverStep.
struct Epilogue {
  double a = 1;
  const Field* x = nullptr; // may be the output itself
  double b = 1;
  CloverStep clover_step = CloverStep::none;
  SiteTerm term = {};               // of the output's parity and format
  Field* second = nullptr;          // receives C out
  std::optional<HopPart> part = {}; // in place of the whole of D
  // With this real coefficient c, out += c v for the result v above, and the inner product is <v, out>. Apply::dot_with
  // must be `out`.
  OnDevice accumulate = {};
  // For colour vectors. With it there is no inner product, and weight |dot_with|^2 is added to the norm.
  std::optional<double> weight = {};
  FifthArgs fifth = {};
};

// Queues the hop. Collective, unless the context is isolated.
Products start_hop(const Stencil& stencil, Field& out, const Field& in, Parity to, const Epilogue& epilogue,
                   const Apply& how);

// Applies one hop for each parity, made by hop_onto(out, in, own parity of in, parity, how), and adds up their sums.
Products
on_both_parities(Field& out, const Field& in, const Apply& how,
                 const std::function<Products(Field&, const Field&, const Field&, Parity, const Apply&)>& hop_onto);

} // namespace quiver
