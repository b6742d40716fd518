// The free field, which needs no host operator and so reaches lattices whose offsets pass 32 bits. The unit links are
// rotated by a different diagonal matrix at each site, so that reading the wrong one shows.
#include "api/fixture.hpp"

#include <atomic>
#include <memory>
#include <numbers>
#include <thread>

namespace quiver::test {
namespace {

using reference::Complex;
using reference::Coords;
using reference::Index;
using reference::times;
using Single = std::complex<float>;
using SiteVector = std::array<Complex, 12>;

// Left uninitialised, so that the threads that fill it also fault its pages in.
class Array {
public:
  explicit Array(Index numbers) : reals_(std::make_unique_for_overwrite<float[]>(2 * numbers)) {}
  [[nodiscard]] Single* data() const { return reinterpret_cast<Single*>(reals_.get()); }

private:
  std::unique_ptr<float[]> reals_;
};

class PlaneWave : public Api {
protected:
  void check(const LocalExtents& extents) {
    if (!on_one_rank()) GTEST_SKIP() << "runs on one rank";
    lattice_ = reference::Lattice(extents);
    for (int k = 0; k < steps; k++) roots_.push_back(std::polar(1.0, 2 * std::numbers::pi * k / steps));
    gauge.cpu_prec = param.cpu_prec = QUDA_SINGLE_PRECISION;
    set_precision(QUDA_SINGLE_PRECISION);
    param.dslash_type = QUDA_WILSON_DSLASH;
    load_links();
    std::array<double, 3> plaquettes{};
    plaqQuda(plaquettes.data());
    EXPECT_NEAR(plaquettes[0], 1, 1e-6);

    SiteVector u;
    for (int k = 0; k < 12; k++) u.at(k) = std::polar(1.0, 0.7 * k * k);
    const Array psi(12 * lattice_.volume());
    const Array m_psi(12 * lattice_.volume());
    for_each_site([&](Index site, const Coords& x) { std::ranges::copy(wave(x, u), psi.data() + 12 * site); });
    MatQuda(m_psi.data(), psi.data(), &param);
    EXPECT_EQ(wrong_sites(m_psi, free_operator(u), 1e-5), 0);

    param.tol = 1e-6;
    std::fill_n(psi.data() + 12 * (lattice_.volume() - 1), 12, 0);
    invertQuda(psi.data(), m_psi.data(), &param);
    EXPECT_LE(param.true_res[0], param.tol);
    EXPECT_GT(param.gflops, 0);
    EXPECT_EQ(wrong_sites(psi, u, 1e-4), 0);
  }

private:
  // Every phase is a power of one root of unity. The extents divide this.
  static constexpr int steps = 384;

  [[nodiscard]] int momentum(int mu) const { return (mu + 1) * steps / lattice_.extents().at(mu); }

  [[nodiscard]] std::array<Complex, 3> rotation(const Coords& x) const {
    const std::uint64_t hash = static_cast<std::uint64_t>(lattice_.lexicographic(x)) * 0x9e3779b97f4a7c15;
    const Complex a = roots_[(hash >> 48) % steps];
    const Complex b = roots_[(hash >> 32) % steps];
    return {a, b, std::conj(times(a, b))};
  }

  [[nodiscard]] SiteVector wave(const Coords& x, SiteVector u) const {
    int phase = 0;
    for (int mu = 0; mu < 4; mu++) phase += momentum(mu) * x.at(mu);
    const auto g = rotation(x);
    for (int k = 0; k < 12; k++) u[k] = times(times(roots_[phase % steps], g[k % 3]), u[k]);
    return u;
  }

  // M = 1 - 2 kappa times the sum of cos p - i gamma sin p.
  [[nodiscard]] SiteVector free_operator(const SiteVector& u) const {
    const auto one = reference::SpinMatrix::identity();
    reference::SpinMatrix m = one;
    for (int mu = 0; mu < 4; mu++) {
      const Complex step = roots_[momentum(mu) % steps];
      m = m - 2 * param.kappa * (step.real() * one - Complex(0, step.imag()) * reference::gamma(mu));
    }
    SiteVector result{};
    for (int k = 0; k < 12; k++)
      for (int spin = 0; spin < 4; spin++) result.at(k) += m(k / 3, spin) * u.at(3 * spin + k % 3);
    return result;
  }

  void for_each_site(const std::function<void(Index, const Coords&)>& visit) const {
    const Index count = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
    std::vector<std::jthread> threads(count);
    for (Index k = 0; k < count; k++)
      threads[k] = std::jthread([&, k] {
        for (Index site = lattice_.volume() * k / count; site < lattice_.volume() * (k + 1) / count; site++)
          visit(site, lattice_.coords(site));
      });
  }

  void load_links() {
    const Array links(36 * lattice_.volume());
    for_each_site([&](Index site, const Coords& x) {
      Single* u = links.data() + 36 * site;
      std::fill_n(u, 36, 0);
      const auto here = rotation(x);
      for (int mu = 0; mu < 4; mu++) {
        const auto there = rotation(lattice_.shift(x, mu, 1));
        for (int c = 0; c < 3; c++) u[9 * mu + 4 * c] = times(here[c], std::conj(there[c]));
      }
    });
    std::ranges::copy(lattice_.extents(), gauge.X);
    gauge.t_boundary = QUDA_PERIODIC_T;
    loadGaugeQuda(links.data(), &gauge);
  }

  [[nodiscard]] Index wrong_sites(const Array& field, const SiteVector& u, double bound) const {
    std::atomic<Index> wrong = 0;
    for_each_site([&](Index site, const Coords& x) {
      const SiteVector expected = wave(x, u);
      double error = 0;
      for (int k = 0; k < 12; k++) error += std::norm(Complex(field.data()[12 * site + k]) - expected[k]);
      if (!(error <= 12 * bound * bound)) wrong++;
    });
    return wrong;
  }

  reference::Lattice lattice_{small};
  std::vector<Complex> roots_;
};

TEST_F(PlaneWave, HasItsFreeValueOnASmallLattice) { check({6, 8, 4, 12}); }

TEST_F(PlaneWave, HasItsFreeValueWithOverTwoToThe31LinkReals) {
  const DeviceInfo& device = library_device().info();
  if (!device.is_gpu || device.memory < 60e9) GTEST_SKIP() << "64^3 x 128 needs a GPU with 60 GB";
  check({64, 64, 64, 128});
}

} // namespace
} // namespace quiver::test
