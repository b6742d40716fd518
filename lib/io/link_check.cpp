#include "io/link_check.hpp"

#include "core/error.hpp"
#include "io/site_data.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace quiver {
namespace {

// A single-precision program that reunitarises only now and then drifts by some hundreds of roundings.
constexpr double single_tolerance = 3e-5;
// Many 64-bit files were made from links that had been rounded to 32 bits once.
constexpr double double_tolerance = 1e-6;

using Row = std::array<double, 6>;

Row conjugate_cross(const double* a, const double* b) {
  Row c{};
  const auto component = [&](int i, int j, int k) {
    c[i] = (a[j] * b[k] - a[j + 1] * b[k + 1]) - (a[k] * b[j] - a[k + 1] * b[j + 1]);
    c[i + 1] = (a[k] * b[j + 1] + a[k + 1] * b[j]) - (a[j] * b[k + 1] + a[j + 1] * b[k]);
  };
  component(0, 2, 4);
  component(2, 4, 0);
  component(4, 0, 2);
  return c;
}

// U is in SU(3) if and only if rows a and b are orthonormal and the third is conj(a x b). This is the sum of the
// squared errors in those conditions.
double squared_deviation(const double* link) {
  const double* a = link;
  const double* b = link + 6;
  const Row c = conjugate_cross(a, b);
  double aa = -1;
  double bb = -1;
  double ab_re = 0;
  double ab_im = 0;
  double third = 0;
  for (int i = 0; i < 6; i += 2) {
    aa += a[i] * a[i] + a[i + 1] * a[i + 1];
    bb += b[i] * b[i] + b[i + 1] * b[i + 1];
    ab_re += a[i] * b[i] + a[i + 1] * b[i + 1];
    ab_im += a[i] * b[i + 1] - a[i + 1] * b[i];
    const double re = link[12 + i] - c[i];
    const double im = link[13 + i] - c[i + 1];
    third += re * re + im * im;
  }
  return aa * aa + bb * bb + ab_re * ab_re + ab_im * ab_im + third;
}

// Links widened from 32 bits keep their tolerance, so that converting a file never makes it unreadable.
double tolerance_for(const double* link, int bits) {
  const auto is_single = [](double x) { return std::abs(x) <= 2 && static_cast<float>(x) == x; };
  return bits == 32 || std::all_of(link, link + 12, is_single) ? single_tolerance : double_tolerance;
}

bool is_zero(const double* link) {
  return std::all_of(link, link + reals_per_link, [](double x) { return x == 0; });
}

std::string fault_of(const double* link, int bits) {
  if (!std::all_of(link, link + reals_per_link, [](double x) { return std::isfinite(x); }))
    return "is not in SU(3): it holds a value that is not finite";
  if (is_zero(link))
    return "is not in SU(3): it is zero, and not part of an open boundary (one whole slice of zero links in a "
           "direction)";
  return fmt::format("is not in SU(3): it deviates by {:.2e}, and rounding in {} bits explains at most {:.0e}",
                     std::sqrt(squared_deviation(link)), bits, tolerance_for(link, bits));
}

// The zero links U_mu on each slice x_mu = c.
class ZeroLinks {
public:
  explicit ZeroLinks(const Subvolume& part)
      : part_(part), slices_(std::ranges::max(part.global)), count_(4 * slices_), first_(4 * slices_, -1) {}

  void add(std::int64_t link) {
    const int mu = static_cast<int>(link % 4);
    const int slice = mu * slices_ + part_.origin[mu] + coords_of(link / 4, part_.local)[mu];
    if (count_[slice]++ == 0) first_[slice] = link;
  }

  // The first local one that is not part of an open boundary, or `none`. Collective.
  std::int64_t first_stray(std::int64_t none, const Communicator& comm) {
    comm.sum(count_);
    std::int64_t stray = none;
    for (int mu = 0; mu < 4; mu++) {
      const std::int64_t face = volume_of(part_.global) / part_.global[mu];
      bool open = false;
      for (int slice = (mu + 1) * slices_ - 1; slice >= mu * slices_; slice--) {
        if (!open && count_[slice] == static_cast<double>(face))
          open = true;
        else if (first_[slice] >= 0)
          stray = std::min(stray, first_[slice]);
      }
    }
    return stray;
  }

private:
  Subvolume part_;
  int slices_;
  std::vector<double> count_;
  std::vector<std::int64_t> first_;
};

} // namespace

void complete_third_row(double* link) { std::ranges::copy(conjugate_cross(link, link + 6), link + 12); }

void check_links(std::span<const double> links, int bits, const Subvolume& part, const Communicator& comm,
                 const std::string& context) {
  const std::int64_t count = std::ssize(links) / reals_per_link;
  std::int64_t bad = count;
  ZeroLinks zeros(part);
  for (std::int64_t i = 0; i < count; i++) {
    const double* link = &links[i * reals_per_link];
    const double squared = squared_deviation(link);
    if (squared <= double_tolerance * double_tolerance || std::sqrt(squared) <= tolerance_for(link, bits)) continue;
    if (is_zero(link))
      zeros.add(i);
    else
      bad = std::min(bad, i);
  }
  bad = std::min(bad, zeros.first_stray(count, comm));

  // The rank with the lowest global site speaks, so that the message is the same on any grid.
  const std::int64_t site = bad < count ? global_site(bad / 4, part) : volume_of(part.global);
  double lowest = -static_cast<double>(site);
  comm.max({&lowest, 1});
  comm.fail_together([&] {
    if (bad < count && static_cast<double>(site) == -lowest)
      fail("{}: the link at site (x,y,z,t) = ({}) in direction {} {}", context,
           fmt::join(coords_of(site, part.global), ","), axis_name(static_cast<int>(bad % 4)),
           fault_of(&links[bad * reals_per_link], bits));
  });
}

} // namespace quiver
