// Files that other programs wrote, an earlier release among them, and what other programs need in ours.
#include "io/samples.hpp"
#include "io/scidac_vectors.hpp"
#include "support/lime_records.hpp"

namespace quiver::test {
namespace {

constexpr Extents qio_lattice{4, 2, 2, 4};

// This rank's part of vector k of the files in data/qio.
WideNumbers qio_vector(int k, const Subvolume& part, std::optional<Parity> parity) {
  WideNumbers numbers;
  for (std::int64_t site = 0; site < volume_of(part.local); site++) {
    if (parity && parity_of(coords_of(site, part.local)) != parity) continue;
    for (int c = 0; c < 3; c++) {
      const double r = 1000.0 * k + static_cast<double>(global_site(site, part)) + c / 4.0;
      numbers.emplace_back(r, -r - 1);
    }
  }
  return numbers;
}

TEST(QioFiles, GiveTheNumbersThatMilcPutIn) {
  for (const Communicator& comm : every_split_of(qio_lattice))
    for (const std::string name : {"plain", "packed", "side_by_side"})
      for (const std::optional<Parity> parity : {std::optional<Parity>{}, {Parity::even}, {Parity::odd}}) {
        const ScidacVectors file(QUIVER_DATA_FOLDER "/qio/" + name + ".lime", comm);
        const Subvolume part = comm.split(qio_lattice);
        ASSERT_EQ(file.holds(qio_lattice, parity), name != "packed" || parity == Parity::even);
        if (!file.holds(qio_lattice, parity)) continue;
        EXPECT_EQ(file.read(0, 2, part, parity),
                  (std::vector{qio_vector(0, part, parity), qio_vector(1, part, parity)}))
            << name;
      }
}

TEST(QioFiles, HaveTheRecordsThatWeWrite) {
  const SharedFolder folder;
  const std::vector<Record> milc = records_of(contents_of(QUIVER_DATA_FOLDER "/qio/plain.lime"));
  for (const Communicator& comm : every_split_of(qio_lattice)) {
    const Subvolume part = comm.split(qio_lattice);
    ScidacVectorWriter file(folder.path("ours"), comm, {qio_lattice, 3, 2}, 1);
    for (int k = 0; k < 2; k++) file.append(qio_vector(k, part, {}), part, 0.5 * (k + 1), 1e-9);
    file.commit();
    const std::vector<Record> ours = records_of(contents_of(folder.path("ours")));
    ASSERT_EQ(ours.size(), milc.size());
    for (std::size_t i = 0; i < ours.size(); i++) {
      const std::string& type = ours[i].type;
      EXPECT_EQ(type, milc[i].type);
      EXPECT_EQ(ours[i].flags, milc[i].flags) << type;
      EXPECT_TRUE(ours[i].payload == milc[i].payload || type == "scidac-file-xml" || type.ends_with("record-xml"))
          << type;
      for (const std::string tag : {"Nvecs", "recordtype", "datatype", "precision", "typesize", "datacount", "eigVal"})
        EXPECT_EQ(ours[i].element(tag), milc[i].element(tag)) << tag;
    }
  }
}

TEST(QioFiles, WithoutTheirLastChecksumAreRefused) {
  const SharedFolder folder;
  const std::string bytes = contents_of(QUIVER_DATA_FOLDER "/qio/plain.lime");
  const std::string path = folder.put("cut", bytes.substr(0, bytes.rfind("scidac-checksum") - 16));
  EXPECT_THAT([&] { ScidacVectors(path, all_ranks()); }, Refuses("truncated", "no checksum"));
}

// Grid's IldgReader insists on the last four, and QIO looks for the name right after the format.
TEST_F(GaugeFiles, C39_IldgHasTheRecordsThatGridNeeds) {
  std::vector<std::string> types;
  for (const Record& record : records_of(written(OutputFormat::ildg))) types.push_back(record.type);
  EXPECT_THAT(types, testing::ElementsAre("scidac-private-file-xml", "scidac-file-xml", "scidac-private-record-xml",
                                          "scidac-record-xml", "ildg-format", "ildg-data-lfn", "ildg-binary-data",
                                          "scidac-checksum"));
}

TEST_F(GaugeFiles, C40_ShortValuesInANerscHeaderVouchForNoOtherLinks) {
  const std::string file = nersc_file(links, 3, 64, std::endian::big);
  const auto header_with = [&](const std::string& key, const std::string& value) {
    return read_gauge_header(folder.put("field", replaced(file, key, key + " = " + value + "\nNOTE")));
  };
  for (const std::string zero : {"0", "0.0", "-0", "0e3"}) {
    EXPECT_FALSE(header_with("PLAQUETTE", zero).plaquette) << zero;
    EXPECT_FALSE(header_with("LINK_TRACE", zero).link_trace) << zero;
  }
  for (const std::string one : {"1", "1.", "1.0", "1e0", "0.1E+01"}) {
    const GaugeHeader header = header_with("PLAQUETTE", one);
    verify_observables(header, 1, links.link_trace());
    EXPECT_THAT([&] { verify_observables(header, 0.95, links.link_trace()); }, Refuses("plaquette is 1,")) << one;
  }
  EXPECT_THAT([&] { verify_observables(header_with("LINK_TRACE", "1"), links.plaquette(), 0.1); },
              Refuses("link trace is 1,"));
  verify_observables(header_with("PLAQUETTE", "0.59"), 0.5937, links.link_trace());
}

TEST(FirstRelease, GaugeFilesOpen) {
  const auto links_in = [](const std::string& name, GaugeFormat format) {
    const GaugeHeader header = read_gauge_header(QUIVER_DATA_FOLDER "/0.1/" + name);
    EXPECT_EQ(header.format, format);
    EXPECT_TRUE(header.checksum);
    Links links{header.extents, read_links(header, Communicator())};
    verify_observables(header, links.plaquette(), links.link_trace());
    return links;
  };
  const Links ildg = links_in("links.ildg", GaugeFormat::ildg);
  EXPECT_EQ(ildg.extents, (Extents{2, 2, 2, 2}));
  EXPECT_NEAR(ildg.plaquette(), 0.6008150972190838, 1e-14); // as that release printed them
  EXPECT_NEAR(ildg.link_trace(), 0.0452978992698505, 1e-14);
  EXPECT_EQ(links_in("links.nersc", GaugeFormat::nersc_3x3).reals, ildg.reals);
  EXPECT_THAT(links_in("links.milc", GaugeFormat::milc_v5).reals,
              testing::Pointwise(testing::DoubleNear(0x1p-25), ildg.reals));
}

} // namespace
} // namespace quiver::test
