// What the team kernels (targets/kernel.hpp) of the fifth dimension share. Their members are the slices. Shared memory
// holds the steps of a FifthMatrix, and then all slices of a tile's sites, by chirality, in strands of 16 bytes. The
// middle phase runs the recurrence along each strand in place.
#pragma once

#include "dirac/chiral.hpp"
#include "dirac/fifth_matrix.hpp"
#include "target/compile_team.hpp"

namespace quiver {

template <class T> class FifthTeam {
  static constexpr int numbers = 16 / sizeof(Complex<T>);
  struct alignas(16) Piece {
    Vector<T, numbers> value;
  };
  using Step = FifthStep<T>;

public:
  static constexpr int strands = 12 / numbers;
  static constexpr int shared_bytes(int slices) { return fifth_shared_bytes<T>(slices); }

protected:
  static QUIVER_INLINE void copy_steps(const FifthView& matrix, std::byte* shared, int thread, int threads) {
    if (matrix.steps == nullptr) return;
    QUIVER_NO_UNROLL
    for (int i = thread; i < matrix.slices * static_cast<int>(2 * sizeof(Step) / sizeof(Piece)); i += threads)
      reinterpret_cast<Piece*>(shared)[i] = reinterpret_cast<const Piece*>(matrix.steps)[i];
  }

  static QUIVER_INLINE void put(const FifthView& matrix, std::byte* shared, int item, int slice, const Spinor<T>& psi) {
    const Spinor<T> chiral = mix_halves(psi);
    QUIVER_UNROLL
    for (int strand = 0; strand < strands; strand++) {
      Piece piece;
      QUIVER_UNROLL
      for (int i = 0; i < numbers; i++) piece.value[i] = chiral[strand * numbers + i];
      *place(matrix, shared, item, slice, strand) = piece;
    }
  }

  // The spinor is half of mix_halves of this.
  static QUIVER_INLINE Spinor<T> get(const FifthView& matrix, std::byte* shared, int item, int slice) {
    Spinor<T> chiral;
    QUIVER_UNROLL
    for (int strand = 0; strand < strands; strand++) {
      const Piece piece = *place(matrix, shared, item, slice, strand);
      QUIVER_UNROLL
      for (int i = 0; i < numbers; i++) chiral[strand * numbers + i] = piece.value[i];
    }
    return chiral;
  }

  // A matrix without steps is 1.
  static QUIVER_INLINE void multiply(const FifthView& matrix, std::byte* shared, int item, int strand) {
    if (matrix.steps == nullptr) return;
    if (matrix.is_real)
      recur<true>(matrix, shared, item, strand);
    else
      recur<false>(matrix, shared, item, strand);
  }

private:
  static constexpr int slice_stride = strands * warp_size;

  static QUIVER_INLINE Piece* place(const FifthView& matrix, std::byte* shared, int item, int slice, int strand) {
    return reinterpret_cast<Piece*>(reinterpret_cast<Step*>(shared) + 2 * matrix.slices) +
           (slice * slice_stride + strand * warp_size + (item & (warp_size - 1)));
  }

  template <bool is_real> static QUIVER_INLINE auto number(T re, T im) {
    if constexpr (is_real)
      return re;
    else
      return Complex<T>{re, im};
  }

  template <bool is_real>
  static QUIVER_INLINE void recur(const FifthView& matrix, std::byte* shared, int item, int strand) {
    const int chirality = strand < strands / 2 ? 0 : 1;
    const int direction = chirality == 0 ? matrix.direction : -matrix.direction;
    const int first = direction > 0 ? 0 : matrix.slices - 1;
    const int last = matrix.slices - 1 - first;
    const Step* steps = reinterpret_cast<const Step*>(shared) + chirality;
    Piece* pieces = place(matrix, shared, item, 0, strand);

    Vector<T, numbers> z{};
    for (int s = matrix.is_banded ? last : 0; s < (matrix.is_banded ? last + 1 : matrix.slices); s++) {
      const Complex<T> weight = steps[2 * s].weight;
      const Piece in = pieces[s * slice_stride];
      z = mad(number<is_real>(weight.re, weight.im), in.value, z);
    }

    // Each slice is loaded before the one before it is stored, an order that the compiler may not choose.
    Piece in = pieces[first * slice_stride];
    Step step = steps[2 * first];
    QUIVER_NO_UNROLL
    for (int s = first; s != last + direction; s += direction) {
      const int next = s == last ? s : s + direction;
      const Piece next_in = pieces[next * slice_stride];
      const Step next_step = steps[2 * next];
      const auto of = [&](int which) { return number<is_real>(step.re[which], step.im[which]); };
      pieces[s * slice_stride] = {mad(of(Step::beta), z, of(Step::alpha) * in.value)};
      z = mad(of(Step::rho), z, of(Step::gamma) * in.value);
      in = next_in;
      step = next_step;
    }
  }
};

} // namespace quiver
