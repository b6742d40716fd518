#include "dirac/hop_launch.hpp"

#include "core/error.hpp"
#include "fields/clover_codec.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"

#include <fmt/ranges.h>

namespace quiver {
namespace {

int padded_face(const Stencil& stencil, const Geometry& g, int mu) {
  return g.split[mu] ? padded(stencil.depth * g.half_face[mu]) : 0;
}

FaceBytes face_bytes(const Stencil& stencil, const Field& in, int count) {
  const Geometry& g = in.lattice().geometry();
  FaceBytes bytes{};
  for (int mu = 0; mu < 4; mu++)
    bytes[mu] =
        static_cast<std::size_t>(padded_face(stencil, g, mu)) * cell_bytes(in.format(), stencil.halo_cell) * count;
  return bytes;
}

} // namespace

HopLaunch::HopLaunch(const Stencil& stencil, Field& out, const Field& in, Parity to, const Epilogue& epilogue,
                     const Apply& how, const Mask& rows, const SumTarget& sums)
    : stencil_(stencil), in_(in), lattice_(in.lattice()), context_(in.context()), args_{}, sums_(sums) {
  args_.geometry = lattice_.geometry();
  args_.parity = to;
  args_.count = rows.size();
  args_.depth = stencil.depth;
  args_.sign = how.dagger == Dagger::no ? 1 : -1;
  args_.halo_bytes = face_bytes(stencil, in, 1);
  args_.beyond_cache = lattice_.half_volume() > sites_that_stay_in_cache;
  args_.is_part = epilogue.part.has_value();
  args_.part = epilogue.part.value_or(HopPart{});
  args_.a = epilogue.a;
  args_.b = epilogue.b;
  args_.sums = how.sums();
  args_.accumulates = static_cast<bool>(epilogue.accumulate);
  args_.weighs = epilogue.weight.has_value();
  args_.weight = epilogue.weight.value_or(0);
  has_term_ = epilogue.clover_step != CloverStep::none || epilogue.second != nullptr;
  args_.clover_step = epilogue.clover_step;
  args_.term = epilogue.term;
  args_.fifth = epilogue.fifth;
  gather_fields(out, epilogue, how, rows);
  describe(epilogue, how);
}

FaceBytes HopLaunch::halo_bytes() const { return face_bytes(stencil_, in_, args_.count); }

std::vector<std::span<std::byte>> HopLaunch::overwritten() const { return with_limbs(overwritten_, sums_); }

bool HopLaunch::forced() const { return context_.options.use.forces_reads(); }

// A field that the hop also writes, or that has no texture, is read directly.
void HopLaunch::gather_fields(Field& out, const Epilogue& epilogue, const Apply& how, const Mask& rows) {
  const Use& use = context_.options.use;
  ReadPaths& paths = args_.paths;
  paths = {use.spinor.value_or(paths.spinor), use.x.value_or(paths.x), use.links.value_or(paths.links)};
  const auto settle = [](ReadPath& path, const Source& source) {
    if (path == ReadPath::texture && source.texture == 0) path = ReadPath::direct;
  };
  std::vector<Source> inputs;
  std::vector<HopOutput> outputs;
  for (const int k : rows) {
    require(out.data(k) != in_.data(k), "a hop cannot write the field that it reads");
    settle(paths.spinor, inputs.emplace_back(in_.source(k, paths.spinor == ReadPath::texture)));
    HopOutput& output = outputs.emplace_back(HopOutput{out.data(k), nullptr, {}, nullptr, epilogue.accumulate.of(k)});
    if (epilogue.second != nullptr) output.second = epilogue.second->data(k);
    if (how.dot_with != nullptr) output.dot_with = how.dot_with->data(k);
    if (epilogue.x != nullptr) {
      output.x = epilogue.x->source(k, paths.x == ReadPath::texture);
      settle(paths.x, output.x);
    }
    for (Field* written : {&out, epilogue.second}) {
      if (written == nullptr) continue;
      const bool is_x = written->data(k) == output.x.data;
      if (is_x) paths.x = ReadPath::direct;
      if (is_x || written->data(k) == output.dot_with) overwritten_.push_back(written->bytes(k));
    }
  }
  for (int i = 0; i < 2; i++) {
    if (stencil_.links[i] == nullptr) continue;
    args_.links[i] = stencil_.links[i]->view(paths.links == ReadPath::texture);
    settle(paths.links, args_.links[i].part[0][0]);
  }
  long_tables_ = {args_.in.fill(context_.device, inputs), args_.outputs.fill(context_.device, outputs)};
}

void HopLaunch::describe(const Epilogue& epilogue, const Apply& how) {
  constexpr int clover_flops = 504;
  const Format format = in_.format();
  const int reals = 2 * in_.shape().cell;
  const int extra_fields = int{epilogue.x != nullptr} + int{epilogue.second != nullptr} + int{how.dot_with != nullptr};
  const int clovers = int{epilogue.clover_step != CloverStep::none} + int{epilogue.second != nullptr};
  site_work_ = {
      Activity::dirac,
      static_cast<double>(stencil_.flops + clovers * clover_flops +
                          2 * reals * (int{epilogue.x != nullptr} + int{how.norm} + 2 * int{how.dot_with != nullptr})),
      static_cast<double>((stencil_.spinor_reads + 1 + extra_fields) * cell_bytes(format, reals / 2) +
                          (args_.term.clover.data != nullptr ? clover_bytes(format) : 0))};
  aux_ = name_of(format);
  for (const PackedLinks* links : stencil_.links) {
    aux_ += links != nullptr ? ",recon=" + std::to_string(reals_in(links->recon())) : "";
    site_work_.bytes += links != nullptr ? 8 * reals_in(links->recon()) * bytes_per_real(format) : 0;
  }
  aux_ += fmt::format(",fields={},clover={}{}", extra_fields, clovers, how.sums() ? ",sums" : "");
  if (args_.is_part) aux_ += args_.part.leaving == HopPart::inside ? ",inside" : ",leaving";
  if (lattice_.has_halos()) aux_ += fmt::format(",split={:d}", fmt::join(args_.geometry.split, ""));
  if (forced())
    aux_ +=
        fmt::format(",use={}/{}/{}", name_of(args_.paths.spinor), name_of(args_.paths.x), name_of(args_.paths.links));
}

void HopLaunch::pack(const FacePointers& places, FaceSet which) {
  const Geometry& g = args_.geometry;
  PackArgs args{g, opposite(args_.parity), stencil_.depth, {}, args_.sign, args_.in, places, args_.halo_bytes};
  for (int part = 0; part < 8; part++) {
    const int mu = part / 2;
    const bool is_packed = which != (mu == 0 ? FaceSet::rest : FaceSet::x);
    args.start[part + 1] = args.start[part] + (is_packed ? padded_face(stencil_, g, mu) : 0);
  }
  const int items = args.start[8];
  const double bytes = static_cast<double>(items) * args_.count *
                       (cell_bytes(in_.format(), in_.shape().cell) + cell_bytes(in_.format(), stencil_.halo_cell));
  launch(context_,
         {.key = lattice_.key(std::string(stencil_.name) + (which == FaceSet::x      ? "_pack_x"
                                                            : which == FaceSet::rest ? "_pack_yzt"
                                                                                     : "_pack"),
                              fmt::format("{},split={:d}{}", name_of(in_.format()), fmt::join(args_.geometry.split, ""),
                                          rows_key(args_.count))),
          .range = {items, args_.count},
          .work = {Activity::communication, 0, bytes}},
         stencil_.pack, args);
}

void HopLaunch::compute(Region region) {
  std::vector<HopVersion> versions{HopVersion::streaming, HopVersion::caching};
  if (lattice_.has_halos() && (region != Region::interior || lattice_.x_goes_ahead()))
    versions = {HopVersion::halos_streaming, HopVersion::halos_caching};
  if (args_.count > 1) std::swap(versions[0], versions[1]);
  // The tuner repeats a hop alone, and on a small lattice streamed links and large blocks win there by a little. After
  // an exchange each costs a microsecond or more.
  const bool is_short_after_exchange = context_.device.info().is_gpu && lattice_.has_halos() && region == Region::all &&
                                       !args_.beyond_cache && args_.count == 1 && in_.format() == Format::i16;
  if (is_short_after_exchange) versions = {HopVersion::halos_caching};
  if (forced()) versions = {HopVersion::general};
  if (args_.is_part) versions = {HopVersion::part};
  std::vector<Kernel<HopArgs>> kernels;
  int width = 1;
  for (const HopVersion version : versions) {
    const HopKernel compiled = stencil_.kernel(version, has_term_, args_.count);
    if (kernels.empty() || kernels.back().entry != compiled.kernel.entry) kernels.push_back(compiled.kernel);
    width = compiled.width;
  }
  const auto sites = [&](int order) { return lattice_.sites(args_.parity, region, stencil_.depth, order); };
  const int items = sites(0).count;
  const int rows = (args_.count + width - 1) / width;
  const double share = static_cast<double>(items) * args_.count;
  const char* suffix = region == Region::all ? "" : region == Region::interior ? "_interior" : "_surface";
  launch(context_,
         {.key = lattice_.key(std::string(stencil_.name) + suffix,
                              aux_ + rows_key(rows) + (width > 1 ? fmt::format(",width={}", width) : "")),
          .range = {items, rows},
          .work = {Activity::dirac, site_work_.flops * share, site_work_.bytes * share},
          .overwritten = overwritten_,
          .rows_share_data = true,
          .sums = sums_,
          .orders = region == Region::surface ? 1 : lattice_.orders(),
          .set_order = [&](int order) { args_.sites = sites(order); },
          .most_block_items = is_short_after_exchange ? 4 * warp_size : 0},
         kernels, args_);
}

} // namespace quiver
