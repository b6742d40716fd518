#include "io/propagator_file.hpp"
#include "io/samples.hpp"

#include <zlib.h>

#include <numeric>

namespace quiver::test {
namespace {

using Propagator = GaugeFiles;
using testing::HasSubstr;

struct Record {
  std::string type;
  int flags;
  std::string payload;
};

std::vector<Record> records_in(const std::string& file) {
  std::vector<Record> records;
  for (std::size_t at = 0; at < file.size(); at += 144 + (records.back().payload.size() + 7) / 8 * 8) {
    EXPECT_EQ(file.substr(at, 6), bytes_of(0x456789ab0001, 6));
    std::size_t length = 0;
    for (const unsigned char byte : file.substr(at + 8, 8)) length = 256 * length + byte;
    records.push_back({&file[at + 16], static_cast<unsigned char>(file[at + 6]), file.substr(at + 144, length)});
  }
  return records;
}

std::string checksum_elements(const std::string& data, std::int64_t sites) {
  const std::size_t site_bytes = data.size() / sites;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  for (int site = 0; site < sites; site++) {
    const std::uint32_t crc = crc32(0, reinterpret_cast<const Bytef*>(&data[site * site_bytes]), site_bytes);
    a ^= std::rotl(crc, site % 29);
    b ^= std::rotl(crc, site % 31);
  }
  return fmt::format("<suma>{:x}</suma><sumb>{:x}</sumb>", a, b);
}

std::vector<double> solution(int index, const Extents& extents) {
  std::vector<double> reals(24 * volume_of(extents));
  std::iota(reals.begin(), reals.end(), index / 16.0);
  return reals;
}

TEST_F(Propagator, IsASourceAndTwelveFermions) {
  const std::string path = folder.path("propagator");
  const Coords source{1, 10, 5, 3};
  PropagatorWriter writer(path, lattice, comm, source, "m < 1 && </info>\x01");
  for (int i = 0; i < 12; i++) writer.append(part_of(solution(i, lattice), comm.split(lattice)));
  EXPECT_THAT([&] { writer.append({}); }, Refuses("already has its 12"));
  writer.commit();

  const std::vector<Record> records = records_in(contents_of(path));
  ASSERT_EQ(records.size(), 2 + 13 * 4);
  EXPECT_THAT(records[0].payload, HasSubstr("<dims>4 12 8 4 </dims>"));
  EXPECT_THAT(records[1].payload, HasSubstr("TwelveSink</type><info>m &lt; 1 &amp;&amp; &lt;/info&gt; </info>"));
  std::vector<double> point(2 * volume_of(lattice));
  point[2 * lexicographic(source, lattice)] = 1;
  for (int i = -1; i < 12; i++) {
    const Record* message = &records[6 + 4 * i];
    std::string layout;
    for (int k = 0; k < 4; k++) layout += fmt::format("{} {:x}, ", message[k].type, message[k].flags);
    EXPECT_EQ(layout, "scidac-private-record-xml 80, scidac-record-xml 0, scidac-binary-data 0, scidac-checksum 40, ");
    EXPECT_TRUE(message[2].payload == bytes_of(i < 0 ? point : solution(i, lattice), 64)) << i;
    EXPECT_THAT(message[3].payload, HasSubstr(checksum_elements(message[2].payload, volume_of(lattice))));
    if (i < 0) continue;
    EXPECT_THAT(message[0].payload, HasSubstr("<typesize>192</typesize><datacount>1</datacount>"));
    EXPECT_THAT(message[1].payload, HasSubstr(fmt::format("<spin>{}</spin><color>{}</color>", i / 3, i % 3)));
  }
  EXPECT_THAT([&] { read_gauge_header(path); }, Refuses("USQCD_D3_DiracFermion", "not SU(3) links"));
}

TEST_F(Propagator, LeftUnfinishedKeepsTheOldFile) {
  const std::string path = folder.put("propagator", "old");
  const auto write = [&] {
    PropagatorWriter writer(path, lattice, comm, {}, "");
    writer.append(part_of(solution(0, lattice), comm.split(lattice)));
    writer.commit();
  };
  EXPECT_THAT(write, Refuses("1 of its 12 solutions"));
  EXPECT_THAT([&] { PropagatorWriter(path, lattice, comm, {4, 0, 0, 0}, ""); }, Refuses("source (4,0,0,0) is outside"));
  EXPECT_THAT(folder.names(), testing::ElementsAre("propagator"));
  EXPECT_EQ(contents_of(path), "old");
}

} // namespace
} // namespace quiver::test
