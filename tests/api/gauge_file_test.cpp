// Gauge files, read through quiver.h.
#include "api/fixture.hpp"

#include <quiver.h>

#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace quiver::test {
namespace {

class GaugeFiles : public Api {
protected:
  GaugeFiles() {
    gauge.t_boundary = QUDA_PERIODIC_T;
    gauge.anisotropy = 1;
    whole = random_links(uneven);
    for (int mu = 0; mu < 4; mu++) extents.at(mu) = uneven.at(mu) * rank_grid().at(mu);
  }
  ~GaugeFiles() override { std::filesystem::remove(path); }

  // In NERSC's format. Each rank writes its own copy.
  void write(const std::string& more_header = "") {
    std::ofstream file(path, std::ios::binary);
    file << "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE_3x3\nFLOATING_POINT = IEEE64LITTLE\n" << more_header;
    for (int mu = 0; mu < 4; mu++) file << "DIMENSION_" << mu + 1 << " = " << extents.at(mu) << "\n";
    file << "END_HEADER\n";
    const auto [nx, ny, nz, nt] = extents;
    for (int i = 0; i < nx * ny * nz * nt; i++)
      file.write(reinterpret_cast<const char*>(&(*whole)({i % nx, i / nx % ny, i / nx / ny % nz, i / nx / ny / nz}, 0)),
                 4 * sizeof(reference::ColourMatrix));
  }

  [[nodiscard]] double distance_from_mine(const HostLinks& read) const {
    const HostLinks mine = ranks().local(*whole);
    double most = 0;
    for (std::size_t k = 0; k < mine.values.size(); k++)
      for (const auto& entry : (read.values[k] - mine.values[k]).entries) most = std::max(most, std::abs(entry));
    return most;
  }

  const std::string path = testing::TempDir() + "quiver-api-links-" + std::to_string(getpid());
  std::optional<HostLinks> whole;
  LocalExtents extents{};
};

TEST_F(GaugeFiles, GiveTheirExtentsWithoutTheLibraryRunning) {
  write();
  endQuda();
  LocalExtents read{};
  quiverGaugeFileExtents(path.c_str(), read.data());
  EXPECT_EQ(read, extents);
  EXPECT_TRUE(refused([&] { quiverGaugeFileExtents("no-such-file", read.data()); }, {"no-such-file"}));
}

TEST_F(GaugeFiles, GiveTheirLinksInTheCallersOrderWithoutSigns) {
  write();
  gauge.t_boundary = QUDA_ANTI_PERIODIC_T;
  HostLinks read(ranks().local(*whole).lattice);
  reference::QdpLinks by_direction(read);
  quiverReadGaugeFile(path.c_str(), read.data(), &gauge);
  EXPECT_LT(distance_from_mine(read), 1e-14);

  gauge.gauge_order = QUDA_QDP_GAUGE_ORDER;
  quiverReadGaugeFile(path.c_str(), by_direction.data(), &gauge);
  EXPECT_TRUE(same_bits(by_direction.in_milc_order().values, read.values));
}

TEST_F(GaugeFiles, ThatDoNotMatchAreRefusedAndTheArrayIsLeftAlone) {
  HostLinks read(ranks().local(*whole).lattice);
  const HostLinks before = read;
  const auto call = [&] { quiverReadGaugeFile(path.c_str(), read.data(), &gauge); };
  write("PLAQUETTE = 0.987654321\n");
  EXPECT_TRUE(refused(call, {"plaquette", "0.987654"}));
  write();
  gauge.X[3] = 4;
  EXPECT_TRUE(refused(call, {"quiver-api-links-", "6x2x4x4"}));
  EXPECT_TRUE(same_bits(read.values, before.values));
}

} // namespace
} // namespace quiver::test
