#include "io/samples.hpp"
#include "support/reference_table.hpp"

#include <fmt/ranges.h>

namespace quiver::test {
namespace {

double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double greatest = a.size() == b.size() ? 0 : 1;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); i++) greatest = std::max(greatest, std::abs(a[i] - b[i]));
  return greatest;
}

GaugeHeader sample_header(const std::string& file) {
  const bool has_no_extents = file == "conf_00000100.ildg";
  return read_gauge_header(test_data(file), has_no_extents ? std::optional(Extents{4, 4, 4, 4}) : std::nullopt);
}

void expect_reference_header(const std::string& file, const GaugeHeader& header) {
  EXPECT_EQ(name_of(header.format), reference(file, "format").value);
  EXPECT_EQ(fmt::format("{}", fmt::join(header.extents, ",")), reference(file, "dims").value);
  EXPECT_EQ(header.bits, reference(file, "precision").number());
  EXPECT_EQ(header.data_offset, reference(file, "data_offset").number());
  for (const Reference& row : references(file))
    if (row.quantity == "milc_sum29" || row.quantity == "scidac_suma" || row.quantity == "nersc_checksum") {
      EXPECT_EQ(header.checksum.value_or(ChecksumWords{})[0], std::stoul(row.value, nullptr, 16));
    }
}

void expect_reference_links(const std::string& file, const Links& links) {
  const auto expect = [&](const std::string& quantity, double found) {
    const Reference row = reference(file, quantity);
    EXPECT_NEAR(found, row.number(), row.allowed_error()) << quantity;
  };
  expect("plaquette", links.plaquette());
  expect("link_trace", links.link_trace());
  const Reference element = reference(file, "link_element_re");
  const auto number = [&](const char* name) { return std::stoi(element.parameter(name)); };
  const int mu = static_cast<int>(std::string("xyzt").find(element.parameter("mu")));
  const std::int64_t at =
      links.index({number("x"), number("y"), number("z"), number("t")}, mu) + 6 * number("row") + 2 * number("col");
  expect("link_element_re", links.reals[at]);
  expect("link_element_im", links.reals[at + 1]);
}

TEST(SampleFiles, GiveTheReferenceValuesOnEveryGrid) {
  QUIVER_SKIP_WITHOUT_TEST_DATA();
  ASSERT_FALSE(reference_files().empty());
  for (const std::string& file : reference_files()) {
    SCOPED_TRACE(file);
    const GaugeHeader header = sample_header(file);
    expect_reference_header(file, header);
    const Links links{header.extents, read_links(header, Communicator())};
    expect_reference_links(file, links);
    verify_observables(header, links.plaquette(), links.link_trace());
    for (const Communicator& comm : every_split_of(header.extents))
      EXPECT_TRUE(read_links(header, comm) == part_of(links.reals, comm.split(header.extents)))
          << to_string(comm.grid());
  }
}

TEST_F(GaugeFiles, WrittenSamplesHaveTheChecksumsOfOtherPrograms) {
  QUIVER_SKIP_WITHOUT_TEST_DATA();
  for (const auto& [file, format] : {std::pair{"lat.sample.l4444", OutputFormat::milc},
                                     {"lat.sample.l4444.ildg", OutputFormat::ildg},
                                     {"weak_field.lime", OutputFormat::ildg},
                                     {"nersc.l8t4b3360", OutputFormat::nersc}}) {
    const GaugeHeader header = sample_header(file);
    const std::string copy = folder.path("copy");
    for (const Communicator& split : every_split_of(header.extents)) {
      write_links(copy, format, read_links(header, split), header.extents, split, 0, 0, header.bits);
      EXPECT_EQ(read_gauge_header(copy).checksum, header.checksum) << file;
    }
  }
}

TEST_F(GaugeFiles, RoundTripWithTheSameBytesOnEveryGrid) {
  const double plaquette = links.plaquette();
  const double link_trace = links.link_trace();
  for (const auto& [format, bits] : {std::pair{OutputFormat::milc, 32},
                                     {OutputFormat::ildg, 32},
                                     {OutputFormat::ildg, 64},
                                     {OutputFormat::nersc, 32},
                                     {OutputFormat::nersc, 64}}) {
    const std::string serial = written(format, bits);
    EXPECT_NE(serial.find(bytes_of(links.reals, bits)), std::string::npos);
    for (const Communicator& split : every_split_of(lattice)) {
      SCOPED_TRACE(fmt::format("format {}, {} bits, grid {}", static_cast<int>(format), bits, to_string(split.grid())));
      const std::string path = folder.path("parallel");
      const std::vector<double> mine = part_of(links.reals, split.split(lattice));
      write_links(path, format, mine, lattice, split, plaquette, link_trace, bits);
      EXPECT_TRUE(contents_of(path) == serial);
      const GaugeHeader header = read_gauge_header(path, lattice);
      EXPECT_LE(distance(read_links(header, split), mine), bits == 32 ? 0x1p-25 : 0);
      verify_observables(header, plaquette, link_trace);
    }
  }
}

TEST_F(GaugeFiles, ConvertInPlaceFromSingleToDouble) {
  links.reals[0] += 4e-6; // drift that only single precision explains
  const std::string path = folder.put("field", written(OutputFormat::milc));
  const std::vector<double> before = read_links(read_gauge_header(path), comm);
  write_links(path, OutputFormat::ildg, before, lattice, comm, 0, 0);
  const GaugeHeader header = read_gauge_header(path);
  EXPECT_EQ(header.bits, 64);
  EXPECT_TRUE(read_links(header, comm) == before);
}

TEST_F(GaugeFiles, NerscHasAnyRowsPrecisionAndByteOrder) {
  for (const int rows : {2, 3})
    for (const int bits : {32, 64})
      for (const auto order : {std::endian::big, std::endian::little})
        EXPECT_LE(distance(read(nersc_file(links, rows, bits, order)), my_part(links)), bits == 32 ? 2e-7 : 2e-15);
}

TEST_F(GaugeFiles, NerscHeadersReadAsPeopleSaveThem) {
  const std::string clean = nersc_file(links, 3, 64, std::endian::big);
  const std::string head = clean.substr(0, clean.find("END_HEADER\n") + 11);
  const auto with = [&](char from, const std::string& to) {
    std::string text;
    for (const char c : head) text += c == from ? to : std::string(1, c);
    return text;
  };
  std::string lower = head;
  for (char& c : lower) c = static_cast<char>(std::tolower(c));
  for (const std::string& variant :
       {with('\n', "\r\n"), with('\n', "\r"), with('\n', " \t\n"), with('\n', "\n\n  "), with(' ', ""),
        with(' ', "\t  "), lower, "\xEF\xBB\xBF" + with('\n', "\r\n"), "\n " + head,
        replaced(head, "CHECKSUM = ", "CHECKSUM = 0x"), replaced(head, "e-01", "D-01"),
        replaced(head, "DATATYPE", "NOTE = END_HEADER = x\nDIMENSION_1 = 4\nDATATYPE")}) {
    SCOPED_TRACE(variant);
    const GaugeHeader header = read_gauge_header(folder.put("variant", variant + clean.substr(head.size())));
    EXPECT_TRUE(header.checksum && header.plaquette && header.link_trace);
    EXPECT_TRUE(read_links(header, comm) == my_part(links));
  }
}

TEST_F(GaugeFiles, NerscLinksMayStartWithALineEnd) {
  links.reals[0] = std::bit_cast<double>((std::bit_cast<std::uint64_t>(links.reals[0]) & ~0xffffULL) | 0x0a0aU);
  EXPECT_TRUE(read(nersc_file(links, 3, 64, std::endian::little)) == my_part(links));
}

TEST_F(GaugeFiles, OpenQcdWithAnOpenBoundaryReadsOnEveryGrid) {
  for (std::int64_t site = 0; site < volume_of(lattice); site++)
    if (const Coords x = coords_of(site, lattice); x[3] == lattice[3] - 1)
      std::fill_n(&links.reals[links.index(x, 3)], 18, 0.0);
  const GaugeHeader header = read_gauge_header(folder.put("open", openqcd_file(links)));
  for (const Communicator& split : every_split_of(lattice))
    EXPECT_TRUE(read_links(header, split) == part_of(links.reals, split.split(lattice))) << to_string(split.grid());
  verify_observables(header, links.plaquette(), links.link_trace());
  EXPECT_THAT([&] { verify_observables(header, links.plaquette() + 1e-9, 0); }, Refuses("header's plaquette"));
  EXPECT_TRUE(read(written(OutputFormat::nersc)) == my_part(links));
}

TEST_F(GaugeFiles, BareIldgDataTakesItsExtentsFromTheCaller) {
  for (const int bits : {32, 64}) {
    const std::string file = lime_record("ildg-binary-data", bytes_of(links.reals, bits));
    EXPECT_LE(distance(read(file, lattice), my_part(links)), bits == 32 ? 0x1p-25 : 0);
    expect_refusal(file, {"does not give its extents", "--dim"});
    expect_refusal(file, {"disagree with its size", "4x12x8x6"}, Extents{4, 12, 8, 6});
  }
}

} // namespace
} // namespace quiver::test
