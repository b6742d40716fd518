#include "interface/milc/link_cache.hpp"

namespace quiver::api::milc {
namespace {

QudaReconstructType compression_from(const char* variable, QudaReconstructType fallback) {
  const std::string value = environment(variable);
  if (value.empty()) return fallback;
  require(value == "18" || value == "13" || value == "9", "{} is '{}'; choose 18, 13 or 9", variable, value);
  return value == "18" ? QUDA_RECONSTRUCT_NO : value == "13" ? QUDA_RECONSTRUCT_13 : QUDA_RECONSTRUCT_9;
}

// The diagonal, which crosses every slice, and up to about a thousand evenly spaced sites.
std::vector<std::int64_t> sampled_sites(const Extents& local) {
  const std::int64_t volume = volume_of(local);
  std::vector<std::int64_t> sites;
  for (int step = 0; step < std::ranges::max(local); step++) {
    const Coords x{step % local[0], step % local[1], step % local[2], step % local[3]};
    sites.push_back((index_of(quiver::parity_of(x)) * volume + lexicographic(x, local)) / 2);
  }
  for (std::int64_t site = 0; site < volume; site += (volume / 1024) | 1) sites.push_back(site);
  return sites;
}

std::vector<std::byte> sample_of(const HostLinks& links, const Extents& local) {
  const std::int64_t site_bytes = std::int64_t{4} * 18 * precision_of(links.precision, "the host precision");
  std::vector<std::byte> sample;
  for (const std::int64_t site : sampled_sites(local))
    for (const void* array : {links.fat, links.three_link}) {
      if (array == nullptr) continue;
      const std::byte* start = static_cast<const std::byte*>(array) + site * site_bytes;
      sample.insert(sample.end(), start, start + site_bytes);
    }
  return sample;
}

// Exchanges two values for the length of a scope.
template <class T> class Exchange {
public:
  Exchange(T& a, T& b) : a_(a), b_(b) { a_.swap(b_); }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { a_.swap(b_); }

private:
  T& a_;
  T& b_;
};

} // namespace

void LinkCache::use(Session& session, const HostLinks& links, bool changed, const std::function<void()>& work) {
  require_pointer(links.fat, "the fat links");
  const Extents local = lattice_of(session).local();
  const QudaReconstructType outer = compression_from("QUDA_MILC_HISQ_RECONSTRUCT", QUDA_RECONSTRUCT_NO);
  Origin origin{
      links, local, {outer, compression_from("QUDA_MILC_HISQ_RECONSTRUCT_SLOPPY", outer)}, sample_of(links, local)};
  const bool current = session.context.comm.all(!changed && origin_ == origin);
  if (!current) drop();
  const Exchange lent(session.slots, slots_);
  if (!current) {
    upload(session, origin);
    origin_ = std::move(origin);
  }
  work();
}

void LinkCache::drop() {
  origin_.reset();
  slots_.clear();
}

void LinkCache::upload(Session& session, const Origin& origin) {
  session.context.log.print(Verbosity::verbose, "Uploading the staggered links");
  const auto load = [&](const void* array, QudaLinkType type) {
    QudaGaugeParam param = gauge_param(session, origin.links.precision);
    param.type = type;
    if (type == QUDA_ASQTAD_LONG_LINKS) {
      // Links that were rounded to single precision are not unitary enough to be compressed in double.
      if (param.cpu_prec == QUDA_DOUBLE_PRECISION) param.reconstruct = origin.compression[0];
      param.reconstruct_sloppy = origin.compression[1];
    }
    loadGaugeQuda(const_cast<void*>(array), &param);
  };
  if (origin.links.three_link == nullptr) return load(origin.links.fat, QUDA_WILSON_LINKS);
  load(origin.links.fat, QUDA_ASQTAD_FAT_LINKS);
  load(origin.links.three_link, QUDA_ASQTAD_LONG_LINKS);
}

} // namespace quiver::api::milc
