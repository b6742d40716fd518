#include "fields/link_kernels.hpp"

#include "target/compile.hpp"

namespace quiver {
namespace {

// The link with its sign, and without its factor.
QUIVER_INLINE Link bare_link(const LinkKernelArgs& a, const Coords& x, int mu) {
  const Coords global = a.field.global(x);
  const int times = a.geometry.global[3];
  const int sign = a.signs.of(global, mu, a.reach, times) * LinkSigns{a.boundary}.of(global, mu, 1, times);
  return sign / a.factor[mu] * a.field.get(x, mu);
}

QUIVER_INLINE double largest_entry(const Link& u) {
  double largest = 0;
  QUIVER_UNROLL
  for (int i = 0; i < 18; i++)
    if (const double size = std::fabs(u[i / 6].real(i % 6)); size > largest || size != size) largest = size;
  return largest;
}

struct LinkSize {
  using Args = LinkKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int mu) {
    const Link u = a.field.get(a.geometry.natural_site(item).x, mu);
    double row = 0;
    add_norm2(row, u[0]);
    atomic_raise(a.largest + 2 * mu, largest_entry(u));
    atomic_raise(a.largest + 2 * mu + 1, std::sqrt(row));
  }
};

template <Recon recon> struct CompressionError {
  using Args = LinkKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int mu) {
    using Codec = LinkCodec<Format::f64, recon>;
    const Link u = bare_link(a, a.geometry.natural_site(item).x, mu);
    atomic_raise(a.largest + 2 * mu, largest_entry(Codec::decode(Codec::encode(u)) - u));
    atomic_raise(a.largest + 2 * mu + 1, largest_entry(u));
  }
};

template <Format format, Recon recon> struct Compress {
  using Args = LinkKernelArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int mu) {
    using Codec = LinkCodec<format, recon>;
    const Geometry& g = a.geometry;
    const Site site = g.natural_site(item);
    const Leg back{mu, -1};
    const int links = g.leaves(site, back, a.reach) ? 2 : 1;
    QUIVER_NO_UNROLL
    for (int k = 0; k < links; k++) {
      const Coords x = a.field.shift(site.x, mu, -k * a.reach);
      const int index = k == 0 ? site.index : padded(g.half_volume) + g.halo_index(site, back, a.reach, a.reach);
      Tiles<Codec::bytes>::write(a.part[index_of(parity_of(x))][mu], index, Codec::encode(bare_link(a, x, mu)));
    }
  }
};

template <class Work> auto with_recon(Recon recon, Work work) {
  return with_constant<Recon::r8, Recon::r9, Recon::r12, Recon::r13, Recon::r18>(recon, work);
}

} // namespace

Kernel<LinkKernelArgs> link_size_kernel() { return compile<LinkSize>(); }

Kernel<LinkKernelArgs> compression_error_kernel(Recon recon) {
  return with_recon(recon, [](auto r) { return compile<CompressionError<decltype(r)::value>>(); });
}

Kernel<LinkKernelArgs> compression_kernel(Format format, Recon recon) {
  return with_format(format, [&]<class F>(F) {
    return with_recon(recon, []<class R>(R) { return compile<Compress<F::value, R::value>>(); });
  });
}

} // namespace quiver
