// What the team kernels (targets/kernel.hpp) of the fifth dimension share. Their members are the slices. Shared memory
// holds the steps of a FifthMatrix, and then all slices of a tile's sites, by chirality, in the order of the
// recurrence. The middle phase runs it in place along each strand, which is a few of a spinor's numbers on all slices.
#pragma once

#include "dirac/chiral.hpp"
#include "dirac/fifth_matrix.hpp"
#include "target/compile_team.hpp"

namespace quiver {

template <class T> class FifthTeam {
  static constexpr int numbers_in_piece = 16 / sizeof(Complex<T>);
  struct alignas(16) Piece {
    Vector<T, numbers_in_piece> value;
  };
  // In a strand. Each warp of the usual block gets one: there are four in double precision, and otherwise six.
  static constexpr int numbers = std::is_same_v<T, double> ? 3 : 2;
  using Strand = Vector<T, numbers>;
  using Step = FifthStep<T>;

public:
  static constexpr int strands = 12 / numbers;
  static constexpr int shared_bytes(int slices) { return fifth_shared_bytes<T>(slices); }

protected:
  static QUIVER_INLINE void copy_steps(const FifthView& matrix, std::byte* shared, int thread, int threads) {
    if (matrix.steps == nullptr) return;
    constexpr int piece = sizeof(Piece);
    QUIVER_NO_UNROLL
    for (int at = thread * piece; at < matrix.slices * static_cast<int>(2 * sizeof(Step)); at += threads * piece)
      start_copy_to_team(shared + at, matrix.steps + at);
  }

  static QUIVER_INLINE void put(const FifthView& matrix, std::byte* shared, int item, int slice, const Spinor<T>& psi) {
    const Spinor<T> chiral = mix_halves(psi);
    QUIVER_UNROLL
    for (int chirality = 0; chirality < 2; chirality++)
      write<6>(place(matrix, shared, item, matrix.turn(chirality, slice), 6 * chirality), &chiral[6 * chirality]);
  }

  // The spinor is mix_halves of this.
  static QUIVER_INLINE Spinor<T> get(const FifthView& matrix, std::byte* shared, int item, int slice) {
    Spinor<T> chiral;
    QUIVER_UNROLL
    for (int chirality = 0; chirality < 2; chirality++)
      read<6>(&chiral[6 * chirality], place(matrix, shared, item, matrix.turn(chirality, slice), 6 * chirality));
    return chiral;
  }

  // A matrix without steps is 1.
  static QUIVER_INLINE void multiply(const FifthView& matrix, std::byte* shared, int item, int strand) {
    Piece* pieces = place(matrix, shared, item, 0, strand * numbers);
    const Step* steps = reinterpret_cast<const Step*>(shared) + (strand < strands / 2 ? 0 : matrix.slices);
    if (matrix.steps == nullptr) {
      QUIVER_NO_UNROLL
      for (int j = 0; j < matrix.slices; j++) set(pieces, j, T{0.5} * at(pieces, j));
    } else if (matrix.is_real) {
      recur<true>(matrix, steps, pieces);
    } else {
      recur<false>(matrix, steps, pieces);
    }
  }

private:
  static constexpr int turn_stride = 12 / numbers_in_piece * warp_size;

  static QUIVER_INLINE Piece* place(const FifthView& matrix, std::byte* shared, int item, int turn, int number) {
    return reinterpret_cast<Piece*>(reinterpret_cast<Step*>(shared) + 2 * matrix.slices) +
           (turn * turn_stride + number * (warp_size / numbers_in_piece) + (item & (warp_size - 1)));
  }

  template <int n> static QUIVER_INLINE void read(Complex<T>* to, const Piece* from) {
    QUIVER_UNROLL
    for (int k = 0; k < n / numbers_in_piece; k++) {
      const Piece piece = from[k * warp_size];
      QUIVER_UNROLL
      for (int i = 0; i < numbers_in_piece; i++) to[k * numbers_in_piece + i] = piece.value[i];
    }
  }

  template <int n> static QUIVER_INLINE void write(Piece* to, const Complex<T>* from) {
    QUIVER_UNROLL
    for (int k = 0; k < n / numbers_in_piece; k++) {
      Piece piece;
      QUIVER_UNROLL
      for (int i = 0; i < numbers_in_piece; i++) piece.value[i] = from[k * numbers_in_piece + i];
      to[k * warp_size] = piece;
    }
  }

  static QUIVER_INLINE Strand at(const Piece* pieces, int turn) {
    Strand v;
    read<numbers>(&v[0], pieces + turn * turn_stride);
    return v;
  }
  static QUIVER_INLINE void set(Piece* pieces, int turn, const Strand& v) {
    write<numbers>(pieces + turn * turn_stride, &v[0]);
  }

  template <bool is_real> static QUIVER_INLINE auto number(const Step& step, int which) {
    if constexpr (is_real)
      return step.re[which];
    else
      return Complex<T>{step.re[which], step.im[which]};
  }

  // Calls work(j, constant<n>) on runs of n turns that cover [first, end). A run waits for shared memory once.
  template <bool is_real> static QUIVER_INLINE void in_runs(int first, int end, auto work) {
    constexpr int longest = is_real ? 4 : 2;
    QUIVER_NO_UNROLL
    for (; first + longest <= end; first += longest) work(first, constant<longest>);
    QUIVER_NO_UNROLL
    for (; first < end; first++) work(first, constant<1>);
  }

  template <bool is_real> static QUIVER_INLINE void recur(const FifthView& matrix, const Step* steps, Piece* pieces) {
    Strand z{};
    in_runs<is_real>(matrix.is_banded ? matrix.slices - 1 : 0, matrix.slices, [&]<class N>(int j, N) {
      QUIVER_UNROLL
      for (int i = 0; i < N::value; i++) z = mad(number<is_real>(steps[j + i], Step::weight), at(pieces, j + i), z);
    });
    if (matrix.direction > 0)
      go_round<is_real, false>(z, matrix.slices, steps, pieces);
    else
      go_round<is_real, true>(z, matrix.slices, steps, pieces);
  }

  template <bool is_real, bool adjoint>
  static QUIVER_INLINE void go_round(Strand z, int slices, const Step* steps, Piece* pieces) {
    in_runs<is_real>(0, slices, [&]<class N>(int j, N) {
      Strand out[N::value]; // stored last, since no load can pass a store
      QUIVER_UNROLL
      for (int i = 0; i < N::value; i++) {
        const Step step = steps[j + i];
        const Strand in = at(pieces, j + i);
        const auto coupling = number<is_real>(step, Step::coupling);
        out[i] = mad(number<is_real>(step, Step::alpha), in, adjoint ? z : coupling * z);
        z = mad(number<is_real>(step, Step::rho), z, adjoint ? coupling * in : in);
      }
      QUIVER_UNROLL
      for (int i = 0; i < N::value; i++) set(pieces, j + i, out[i]);
    });
  }
};

} // namespace quiver
