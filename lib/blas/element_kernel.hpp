// The kernel behind every element-wise operation and reduction. An operation is a type with a `usage` and
//
//   static QUIVER_INLINE void apply(auto& e);
//
// where e has pieces x, y, z, w, v of the operands, the coefficients a, b, c, and `sum`. A thread takes one cell, in
// pieces small enough for its registers, and works in the type of the more precise format.
#pragma once

#include "blas/driver.hpp"
#include "fields/cell.hpp"
#include "target/compile.hpp"

namespace quiver::blas {

template <class T, int n> struct Elements {
  Vector<T, n> x, y, z, w, v;
  Complex<T> a, b, c;
  Like<double, T>* sum;
};

template <class Op, Format common, Format precise, int cell, class Index = int> struct ElementKernel {
  template <class Sites> using For = ElementKernel<Op, common, precise, cell, Sites>;
  using Args = ElementArgs;
  using Number = Real<std::max(common, precise)>;
  using T = Like<Number, Index>;
  static constexpr int sums = Op::usage.sums;
  // Combining the threads' sums costs about as much as reading 30 bytes each.
  static constexpr int bytes_read = std::popcount(Op::usage.reads) * cell_bytes(common, cell);
  static constexpr int longest_run = sums == 0 || bytes_read > 300 ? 1 : bytes_read > 64 ? 2 : 4;

  static constexpr int piece_size() {
    constexpr int bytes_in_flight = 384;
    if (cell == 3 || (common == Format::i16 && (Op::usage.writes & ~Op::usage.precise) != 0) || precise == Format::i16)
      return cell;
    return std::popcount(Op::usage.reads) * cell * sizeof(Complex<Number>) > bytes_in_flight ? 4 : cell;
  }
  static constexpr int piece = piece_size();

  static constexpr Format format_of(Operand which) {
    return std::array{common, precise}[(Op::usage.precise & which) != 0 ? 1 : 0];
  }
  template <Operand which> using Storage = Cell<format_of(which), cell, Index>;

  template <Operand which>
  static QUIVER_INLINE void read(Vector<T, piece>& to, const ElementRow& row, Index item, int first) {
    if constexpr ((Op::usage.reads & which) != 0)
      to = Storage<which>::template read<piece>({row.field[std::countr_zero(unsigned{which})]}, item, ReadPath::direct,
                                                first)
               .template as<T>();
  }

  template <Operand which>
  static QUIVER_INLINE void write(const Vector<T, piece>& from, const ElementRow& row, Index item, int first) {
    if constexpr ((Op::usage.writes & which) != 0)
      Storage<which>::write(row.field[std::countr_zero(unsigned{which})], item,
                            from.template as<typename Storage<which>::T>(), first);
  }

  static QUIVER_INLINE void run(Like<double, Index>* sum, const Args& args, Index item, int row_number) {
    if (!args.padding.holds_site(item)) return;
    const ElementRow row = args.rows[row_number];
    Elements<T, piece> e;
    e.a = row.coefficient[0].template as<T>();
    e.b = row.coefficient[1].template as<T>();
    e.c = row.coefficient[2].template as<T>();
    if (const Complex<double>* c = row.on_device) e.a = c[0].as<T>(), e.b = c[1].as<T>(), e.c = c[2].as<T>();
    e.sum = sum;
    if constexpr (requires { &Op::first_coefficient; })
      e.a = Op::first_coefficient(row.coefficient[0], args.step, row_number).template as<T>();
    QUIVER_UNROLL
    for (int first = 0; first < cell; first += piece) {
      read<X>(e.x, row, item, first), read<Y>(e.y, row, item, first), read<Z>(e.z, row, item, first);
      read<W>(e.w, row, item, first), read<V>(e.v, row, item, first);
      Op::apply(e);
      write<X>(e.x, row, item, first), write<Y>(e.y, row, item, first), write<Z>(e.z, row, item, first);
      write<W>(e.w, row, item, first);
    }
  }

  static QUIVER_INLINE void run(const Args& args, Index item, int row_number) { run(nullptr, args, item, row_number); }
};

// Calls work(constant<common>, constant<precise>, constant<cell>), for precise >= common.
template <bool mixes, class Work> auto with_formats(Format common, Format precise, int cell, Work work) {
  return with_constant<12, 3>(cell, [&]<class N>(N n) {
    return with_format(common, [&]<class C>(C c) {
      return with_format(
          precise, [&]<class P>(P) { return work(c, constant<(mixes ? std::max(C::value, P::value) : C::value)>, n); });
    });
  });
}

template <class Op> Kernel<ElementArgs> kernel_for(Format common, Format precise, int cell) {
  return with_formats<Op::usage.precise != 0>(common, precise, cell, []<class C, class P, class N>(C, P, N) {
    return compile<ElementKernel<Op, C::value, P::value, N::value>>();
  });
}

template <class Op> Reduction run(const Call& call, const Live& live) {
  return run(Op::usage, kernel_for<Op>, call, live);
}

} // namespace quiver::blas
