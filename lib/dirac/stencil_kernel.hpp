// The kernels of the stencil driver. An action's site formula is a type with
//
//   format, cell, halo_cell, width     constants: see Stencil and HopKernel
//   shared(in, site, leg, sign, path)  what a site reached along `leg` contributes, as halo_cell numbers and a factor
//   shared_or_halo(...)                if reads_halos_alike: that, or a halo's record, with no branch between the
//                                      two. A branch would keep the next leg's loads from starting
//   add_hops(sum, neighbours)          adds D in to sum[0] ... sum[width - 1]
#pragma once

#include "dirac/stencil.hpp"
#include "fields/clover_codec.hpp"
#include "target/compile.hpp"

#include <tuple>

namespace quiver {

// A site's view of its neighbours and links, wherever they are. Several sites at once take all legs.
template <class Formula, HopVersion version, class Index = int> class Neighbours {
public:
  using T = Like<Real<Formula::format>, Index>;
  static constexpr bool has_halos = version >= HopVersion::halos_streaming && OfOneSite<Index>;
  static constexpr bool streams = version == HopVersion::streaming || version == HopVersion::halos_streaming;

  // The far end of a leg.
  struct End {
    Leg leg;
    bool remote;
    Index index; // in the field, or in the halo
    // Of several sites, some may be remote. `index` is then in the field, and this in the halo, or else negative.
    [[no_unique_address]] std::conditional_t<OfOneSite<Index>, std::tuple<>, Index> in_halo = {};
  };

  QUIVER_INLINE Neighbours(const HopArgs& args, const SiteAt<Index>& site, int first)
      : args_(args), site_(site), first_(first) {
    QUIVER_UNROLL
    for (int k = 0; k < Formula::width; k++) in_[k] = args.in[source_number(k)];
  }

  struct ReadModes {
    ReadMode spinor, x, links, clover;
  };

  static QUIVER_INLINE ReadModes paths(const HopArgs& args) {
    if constexpr (version == HopVersion::general)
      return {{args.paths.spinor, true}, {args.paths.x, true}, {args.paths.links, true}, ReadPath::readonly};
    constexpr ReadPaths usual;
    ReadMode links = streams ? usual.links : ReadPath::readonly;
    // A staggered batch's links outweigh its vectors, and would push those out of L2 before their last use.
    links.leaves_l2_first = Formula::cell == 3 && Formula::width > 1;
    return {usual.spinor, usual.x, links, links};
  }

  [[nodiscard]] QUIVER_INLINE int sign() const { return args_.sign; }
  [[nodiscard]] QUIVER_INLINE int depth() const { return args_.depth; }

  [[nodiscard]] QUIVER_INLINE bool takes(Leg leg) const {
    constexpr bool knows_parts = version == HopVersion::part || !has_read_paths;
    if constexpr (knows_parts && OfOneSite<Index>)
      return !args_.is_part || args_.part.holds(site_.x, leg);
    else
      return true;
  }

  [[nodiscard]] QUIVER_INLINE End end(Leg leg, int distance) const {
    const Geometry& g = args_.geometry;
    if constexpr (has_halos)
      if (g.leaves(site_, leg, distance)) return {leg, true, g.halo_index(site_, leg, distance, args_.depth)};
    if constexpr (!OfOneSite<Index>)
      if (g.split[leg.mu]) {
        const Index in_halo = g.halo_indices(site_, leg, distance, args_.depth);
        return {leg, !at_all(in_halo, [](int i) { return i < 0; }), g.neighbour(site_, leg, distance), in_halo};
      }
    return {leg, false, g.neighbour(site_, leg, distance)};
  }

  // The link along the leg, from one of the stencil's two sets, whose legs all have this length.
  template <Recon recon>
  [[nodiscard]] QUIVER_INLINE Scaled<T, ColourMatrix<T>> link(int set, const End& far, int distance) const {
    const Geometry& g = args_.geometry;
    const int halo_start = padded(g.half_volume) - (args_.depth - distance) * g.half_face[far.leg.mu];
    Index index = far.index;
    if constexpr (OfOneSite<Index>)
      index += far.remote ? halo_start : 0;
    else if (far.remote)
      index = unless_negative(far.in_halo, far.in_halo + halo_start, far.index);
    auto u = args_.links[set].template read<Formula::format, recon>(g, site_, args_.parity, far.leg, index,
                                                                    paths(args_).links);
    if (far.leg.dir < 0) u.value = dagger(u.value);
    return u;
  }

  // A thread has registers for only a leg or two at a time, so it would wait for memory once for each. That shows in
  // half precision, where loads are short.
  template <Recon recon> QUIVER_INLINE void prefetch_links(int set, int distance) const {
    if constexpr (streams && Formula::format == Format::i16) {
      if (!args_.beyond_cache) return; // the branch also keeps the compiler from putting the requests off
      QUIVER_UNROLL
      for (int n = 0; n < 8; n++) {
        const Leg leg{n / 2, n % 2 == 0 ? 1 : -1};
        const int far = args_.geometry.neighbour(site_, leg, distance);
        args_.links[set].template prefetch<Formula::format, recon>(site_, args_.parity, leg, far);
      }
    }
  }

  // What Formula::shared gives at the far end, for the thread's right-hand side k.
  [[nodiscard]] QUIVER_INLINE auto spinor(const End& far, int k = 0) const {
    const ReadMode path = paths(args_).spinor;
    const Source halo{args_.halo[far.leg.number()] + source_number(k) * args_.halo_bytes[far.leg.mu]};
    if constexpr (!OfOneSite<Index>)
      return far.remote ? with_halo(in_[k], halo, far) : Formula::shared(in_[k], far.index, far.leg, args_.sign, path);
    else if constexpr (has_halos && version != HopVersion::general && Formula::reads_halos_alike)
      return Formula::shared_or_halo(far.remote ? halo.data : in_[k].data, far.remote, far.index, far.leg, args_.sign,
                                     path);
    else if constexpr (Formula::halo_cell == Formula::cell)
      return far.remote ? Formula::shared(halo, far.index, far.leg, args_.sign, ReadPath::direct)
                        : Formula::shared(in_[k], far.index, far.leg, args_.sign, path);
    else
      return far.remote ? Cell<Formula::format, Formula::halo_cell>::read_scaled(halo, far.index, ReadPath::direct)
                        : Formula::shared(in_[k], far.index, far.leg, args_.sign, path);
  }

private:
  [[nodiscard]] QUIVER_SHARED auto with_halo(const Source& in, const Source& halo, const End& far) const {
    const auto local = Formula::shared(in, far.index, far.leg, args_.sign, ReadPath::direct);
    const Index index = unless_negative(far.in_halo, far.in_halo, Index{0});
    std::remove_const_t<decltype(local)> remote;
    if constexpr (Formula::halo_cell == Formula::cell)
      remote = Formula::shared(halo, index, far.leg, args_.sign, ReadPath::direct);
    else
      remote = Cell<Formula::format, Formula::halo_cell, Index>::read_scaled(halo, index, ReadPath::direct);
    return unless_negative_in_all<T>(far.in_halo, remote, local);
  }

  // A ragged last thread repeats the last right-hand side.
  [[nodiscard]] QUIVER_INLINE int source_number(int k) const {
    return k == 0 || first_ + k < args_.count ? first_ + k : args_.count - 1;
  }

  const HopArgs& args_;
  SiteAt<Index> site_;
  int first_;
  Source in_[Formula::width];
};

// An epilogue's site term is a type with apply<format>(v, term, site, path, use). A second output takes the adjoint.
enum class TermUse { on_x, on_hop, second };

struct NoTerm {};

struct CloverTerm {
  template <Format format, class T, class Index>
  static QUIVER_INLINE Spinor<T> apply(const Spinor<T>& v, const SiteTerm& term, Index site, ReadMode path,
                                       TermUse /*use*/) {
    return CloverCodec<format, Index>::apply(term.clover, site, path, v, static_cast<T>(term.shift));
  }
};

template <class Formula, HopVersion version, class Term, class Index = int> struct HopKernelOf {
  template <class Sites> using For = HopKernelOf<Formula, version, Term, Sites>;
  using Args = HopArgs;
  using T = Like<Real<Formula::format>, Index>;
  using Sum = Like<double, Index>;
  using Value = Vector<T, Formula::cell>;
  using Storage = Cell<Formula::format, Formula::cell, Index>;
  static constexpr int sums = hop_sums * Formula::width;
  static constexpr bool strides = false;
  static constexpr bool has_term = !std::is_same_v<Term, NoTerm>;

  // A hop in half precision is bound by its instructions, so it unpacks the clover term once for all its uses.
  static constexpr bool holds_term = std::is_same_v<Term, CloverTerm> && Formula::format == Format::i16 &&
                                     Formula::width == 1 && version < HopVersion::part;
  using HeldTerm = std::conditional_t<holds_term, UnpackedClover<T>, NoTerm>;

  // What the epilogue reads. A read cannot pass an earlier write, so those of small cells are made one source ahead.
  using Packed = decltype(Storage::read_packed({}, 0, ReadPath::direct));
  struct Operands {
    Packed x, dot_with;
  };
  static constexpr bool reads_ahead = has_read_paths && Formula::cell == 3;

  // Left alone, the compiler may start too few loads at once, or miss a step in occupancy by a few registers.
  static constexpr int warps_for_speed() {
    constexpr Format format = Formula::format;
    const bool caches_spinors = Formula::cell == 12 && format != Format::i16 && !Neighbours<Formula, version>::streams;
    if (version >= HopVersion::part) return 0;
    if (format == Format::f32 && Formula::cell == 12 &&
        (version == HopVersion::caching ? !has_term || std::is_same_v<Term, CloverTerm>
                                        : version == HopVersion::halos_streaming && !has_term))
      return 16;
    if (format != Format::f64 && Formula::cell == 3 && Formula::width == 4) return 16;
    return Formula::width == 1 && !caches_spinors ? 0 : format == Format::f64 ? 8 : 12;
  }
  static constexpr int resident_warps = warps_for_speed();

  static QUIVER_INLINE Operands operands_of(const Args& args, const HopOutput& output, Index site) {
    Operands operands;
    if (output.x.data != nullptr) operands.x = Storage::read_packed(output.x, site, paths(args).x);
    if (output.dot_with != nullptr) operands.dot_with = Storage::read_packed({output.dot_with}, site, ReadPath::direct);
    return operands;
  }

  static QUIVER_INLINE void run(Sum (&sum)[sums], const Args& args, Index item, int row) {
    const Index site = at_each(item, [&](int one) { return args.sites[one]; });
    const int first = row * Formula::width;
    Value hop[Formula::width] = {};
    Formula::add_hops(hop, Neighbours<Formula, version, Index>(args, args.geometry.site(site, args.parity), first));
    Operands next;
    if constexpr (reads_ahead) next = operands_of(args, args.outputs[first], site);
    HeldTerm held;
    if constexpr (holds_term)
      held =
          CloverCodec<Format::i16>::unpack(args.term.clover, site, paths(args).clover, static_cast<T>(args.term.shift));
    QUIVER_UNROLL
    for (int k = 0; k < Formula::width; k++) {
      if (k > 0 && first + k >= args.count) return;
      if constexpr (reads_ahead) {
        const Operands now = next;
        if (k + 1 < Formula::width && first + k + 1 < args.count)
          next = operands_of(args, args.outputs[first + k + 1], site);
        finish(sum + hop_sums * k, hop[k], args, args.outputs[first + k], site, held, &now);
      } else {
        finish(sum + hop_sums * k, hop[k], args, args.outputs[first + k], site, held);
      }
    }
  }

  static QUIVER_INLINE auto paths(const Args& args) { return Neighbours<Formula, version>::paths(args); }

  static QUIVER_INLINE void finish(Sum* sum, Value v, const Args& args, const HopOutput& output, Index site,
                                   const HeldTerm& held = {}, const Operands* ahead = nullptr) {
    const auto times_term = [&](const Value& w, [[maybe_unused]] TermUse use) {
      if constexpr (holds_term)
        return held * w;
      else if constexpr (has_term)
        return Term::template apply<Formula::format>(w, args.term, site, paths(args).clover, use);
      else
        return w;
    };

    if (has_term && args.clover_step == CloverStep::on_hop) v = times_term(v, TermUse::on_hop);
    if (output.x.data != nullptr) {
      const Packed cell = ahead != nullptr ? ahead->x : Storage::read_packed(output.x, site, paths(args).x);
      Value x = (static_cast<T>(args.b) * cell.factor) * cell.value;
      if (has_term && args.clover_step == CloverStep::on_x) x = times_term(x, TermUse::on_x);
      v = mad(static_cast<T>(args.a), v, x);
    } else if (args.a != 1) {
      v = static_cast<T>(args.a) * v;
    }
    if (output.dot_with != nullptr) {
      const Packed cell =
          ahead != nullptr ? ahead->dot_with : Storage::read_packed({output.dot_with}, site, ReadPath::direct);
      const Value other = cell.factor * cell.value;
      if (args.accumulates) {
        const Value total = mad(static_cast<T>(output.coefficient->re), v, other);
        Storage::add_dot(sum[1], sum[2], v, total);
        v = total;
      } else if (Formula::cell == 3 && args.weighs) {
        sum[0] += args.weight * Storage::norm2(other);
      } else {
        Storage::add_dot(sum[1], sum[2], other, v);
      }
    }
    Storage::write(output.out, site, v);
    if (args.sums) sum[0] += Storage::norm2(v);
    if (has_term && output.second != nullptr) Storage::write(output.second, site, times_term(v, TermUse::second));
  }
};

template <class Formula> struct PackKernelOf {
  using Args = PackArgs;

  static QUIVER_INLINE void run(const Args& args, int item, int row) {
    QUIVER_UNROLL
    for (int part = 0; part < 8; part++) {
      if (item < args.start[part] || item >= args.start[part + 1]) continue;
      const Leg leg{part / 2, part % 2 == 0 ? -1 : 1};
      const int place = item - args.start[part];
      if (place >= args.depth * args.geometry.half_face[leg.mu]) return;
      const int site = args.geometry.face_site(leg, place, args.depth, args.parity);
      // The neighbour on that side reaches this site by the opposite leg.
      const auto shared = Formula::shared(args.in[row], site, Leg{leg.mu, -leg.dir}, args.sign, ReadPath::readonly);
      Cell<Formula::format, Formula::halo_cell>::write(args.halo[part] + row * args.halo_bytes[leg.mu], place,
                                                       shared.factor * shared.value);
    }
  }
};

// Any version but the general one.
template <class Formula, class Term> HopKernel compile_tuned_hop(HopVersion version) {
  // Several right-hand sides in a thread mean a batch, whose links are worth caching.
  const auto compiled = []<class V>(V) {
    return HopKernel{compile<HopKernelOf<Formula, V::value, Term>>(), Formula::width};
  };
  if constexpr (Formula::width == 1)
    if (version == HopVersion::streaming || version == HopVersion::halos_streaming)
      return with_constant<HopVersion::streaming, HopVersion::halos_streaming>(version, compiled);
  return version >= HopVersion::halos_streaming ? compiled(constant<HopVersion::halos_caching>)
                                                : compiled(constant<HopVersion::caching>);
}

// A target with one way to read memory needs only the general version.
template <class Formula, class Term> HopKernel compile_hop(HopVersion version, bool clover) {
  if constexpr (has_read_paths)
    if (version != HopVersion::general)
      return clover ? compile_tuned_hop<Formula, Term>(version) : compile_tuned_hop<Formula, NoTerm>(version);
  return {compile<HopKernelOf<Formula, HopVersion::general, Term>>(), Formula::width};
}

} // namespace quiver
