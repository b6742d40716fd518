#include "io/site_data.hpp"

#include "core/error.hpp"
#include "io/bytes.hpp"

namespace quiver {
namespace {

template <class Real> void widen_from(std::span<double> out, const std::byte* stored, std::endian order) {
  for (std::size_t i = 0; i < out.size(); i++) out[i] = load_number<Real>(stored + i * sizeof(Real), order);
}

template <class Real> void narrow_to(std::span<std::byte> stored, const double* reals) {
  for (std::size_t i = 0; i < stored.size() / sizeof(Real); i++)
    store_number(&stored[i * sizeof(Real)], static_cast<Real>(reals[i]), std::endian::big);
}

} // namespace

void widen(std::span<double> out, const std::byte* stored, int bits, std::endian order) {
  (bits == 32 ? widen_from<float> : widen_from<double>)(out, stored, order);
}

void SiteData::check_size(const std::string& path) const {
  const std::int64_t needed = volume_of(part.local) * reals_per_site;
  comm.fail_together([&] {
    require(std::ssize(reals) == needed, "cannot write '{}': the field has {} reals, and the local lattice {} needs {}",
            path, reals.size(), to_string(part.local), needed);
  });
}

ChecksumWords SiteData::write(OutputFile& file, std::int64_t offset, ChecksumKind kind) const {
  const SiteArray array = array_at(offset);
  Checksum checksum(kind, array, std::endian::big);
  file.write_sites(array, [&](std::span<std::byte> sites, std::int64_t first) {
    (bits == 32 ? narrow_to<float> : narrow_to<double>)(sites, &reals[first * reals_per_site]);
    checksum.add(sites, first);
  });
  return checksum.total(comm);
}

} // namespace quiver
