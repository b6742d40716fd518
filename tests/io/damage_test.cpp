#include "io/samples.hpp"

#include <unistd.h>

#include <random>

namespace quiver::test {
namespace {

using Damage = GaugeFiles;

constexpr std::array formats{OutputFormat::milc, OutputFormat::ildg, OutputFormat::nersc};

std::string milc_with_extents(std::string file, const Extents& extents) {
  for (int mu = 0; mu < 4; mu++) file.replace(4 + 4 * mu, 4, bytes_of(extents[mu], 4));
  return file;
}

TEST_F(Damage, AFileCutAnywhereIsTruncated) {
  std::vector<std::string> files{openqcd_file(links)};
  for (const OutputFormat format : formats) files.push_back(written(format));
  for (const std::string& file : files)
    for (const std::size_t size : std::array<std::size_t, 6>{3, 20, 90, 200, file.size() / 2, file.size() - 9})
      expect_refusal(file.substr(0, size), {"truncated"});
}

TEST_F(Damage, OneFlippedBitFailsTheChecksum) {
  for (const OutputFormat format : formats) {
    std::string file = written(format);
    file[file.size() - 1001] ^= 1;
    expect_refusal(file, {"stored checksum"});
  }
}

TEST_F(Damage, ExtentsMustMatchTheSize) {
  const std::string milc = written(OutputFormat::milc);
  expect_refusal(milc + "more", {"disagree with its size", "442368", "442372"});
  expect_refusal(milc_with_extents(milc, {4, 12, 8, 2}), {"disagree with its size", "4x12x8x2"});
  expect_refusal(milc_with_extents(milc, {16384, 16384, 16384, 16384}), {"20752587082923245568 bytes"});
  expect_refusal(milc_with_extents(milc, {-4, -12, 8, 4}), {"x extent -4"});
  expect_refusal(milc_with_extents(milc, {65536, 65536, 65536, 65536}), {"x extent 65536"});
  expect_refusal(milc_with_extents(milc, {16, 3, 8, 4}), {"y extent 3 is odd"});
  expect_refusal(milc, {"holds a 4x12x8x4 lattice", "4x8x12x4 was given"}, Extents{4, 8, 12, 4});
  expect_refusal(replaced(written(OutputFormat::nersc), "_4 = 4", "_4 = 8"), {"disagree with its size", "4x12x8x8"});
  expect_refusal(replaced(written(OutputFormat::ildg), "<lt>4", "<lt>8"), {"4x12x8x8 for ILDG", "4x12x8x4 for SciDAC"});
}

TEST_F(Damage, ALatticeTooLargeForMemoryIsRefusedBeforeReading) {
  GaugeHeader header = read_gauge_header(folder.put("small", written(OutputFormat::milc)));
  header.extents = {128, 128, 128, 384};
  if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >= volume_of(header.extents) * 576)
    GTEST_SKIP() << "it fits here";
  EXPECT_THAT([&] { read_links(header, all_ranks()); },
              testing::ThrowsMessage<OutOfMemory>(testing::HasSubstr("need 463.86 GB")));
}

TEST_F(Damage, NerscHeaderFaultsAreNamed) {
  const std::string file = written(OutputFormat::nersc);
  expect_refusal(replaced(file, "DIMENSION_3", "DIMENSION3"), {"no line 'DIMENSION_3"});
  expect_refusal(replaced(file, "_1 = 4", "_1 = 4.5"), {"DIMENSION_1 is '4.5'"});
  expect_refusal(replaced(file, "_1 = 4", "_1 = 4294967300"), {"DIMENSION_1 is '4294967300'"});
  expect_refusal(replaced(file, "CREATOR", "DIMENSION_1 = 6\nCREATOR"), {"DIMENSION_1 twice"});
  expect_refusal(replaced(file, "PLAQUETTE = 0.", "PLAQUETTE = 0,"), {"PLAQUETTE is '0,"});
  expect_refusal(replaced(file, "IEEE64BIG", "IEEE64"), {"FLOATING_POINT is 'IEEE64'", "IEEE64LITTLE"});
  expect_refusal(replaced(file, "SU3", "SU2"), {"DATATYPE is '4D_SU2"});
  expect_refusal(replaced(file, "END_HEADER", "END"), {"no END_HEADER"});
}

TEST_F(Damage, HeaderObservablesAreHeldToTheirPrintedDigits) {
  const GaugeHeader header = read_gauge_header(folder.put("field", nersc_file(links, 3, 64, std::endian::big)));
  const double plaquette = links.plaquette(); // printed to 1e-10
  const double trace = links.link_trace();    // printed to 1e-5
  verify_observables(header, plaquette + 1e-10, trace + 4e-6);
  EXPECT_THAT([&] { verify_observables(header, plaquette + 1e-9, trace); }, Refuses("header's plaquette"));
  EXPECT_THAT([&] { verify_observables(header, plaquette, trace + 2e-5); }, Refuses("header's link trace"));
  EXPECT_THAT([&] { verify_observables(header, std::nan(""), trace); }, Refuses("nan"));
}

TEST_F(Damage, LimeFaultsAreNamed) {
  const std::string file = written(OutputFormat::ildg);
  expect_refusal(std::string(file).replace(8, 8, bytes_of(~0ULL, 8)), {"truncated", "18446744073709551615"});
  expect_refusal(file + "trailing text", {"no LIME record starts at byte " + std::to_string(file.size())});
  expect_refusal(file + file, {"2 gauge fields"});
  expect_refusal(replaced(file, "su3gauge", "su2gauge"), {"su2gauge, not SU(3) links"});
  expect_refusal(replaced(file, "<precision>64", "<precision>16"), {"precision is 16"});
  expect_refusal(replaced(file, "<ly>", "<LY>"), {"no <ly>"});
  expect_refusal(replaced(file, "<volfmt>0", "<volfmt>2"), {"multi-file"});
  expect_refusal(lime_record("notes", "hello"), {"holds no links"});
}

TEST_F(Damage, OtherFilesAreNotTakenForGaugeFiles) {
  expect_refusal("", {"is empty"});
  expect_refusal("\x1b[2J some text that is long enough", {"not a MILC, ILDG", "\\x1b[2J"});
  expect_refusal(std::string(1000, '\0'), {"not a MILC, ILDG"});
  expect_refusal(written(OutputFormat::milc).replace(84, 4, bytes_of(1, 4)), {"site-order flag is 1"});
  EXPECT_THAT([&] { read_gauge_header(folder.path("absent")); }, Refuses("absent", "No such file"));
}

TEST_F(Damage, TheFirstLinkOutsideSu3IsNamed) {
  const auto expect_fault = [&](const std::string& fault, const std::function<void(std::span<double>)>& spoil) {
    Links bad = links;
    for (const Coords& x : {Coords{3, 11, 7, 2}, Coords{0, 0, 0, 3}})
      spoil(std::span(bad.reals).subspan(bad.index(x, 2), 18));
    const std::string where = "(3,11,7,2) in direction z is not in SU(3)";
    expect_refusal(lime_record("ildg-binary-data", bytes_of(bad.reals, 64)), {where, fault}, lattice);
    EXPECT_THAT([&] { write_links(folder.path("bad"), OutputFormat::ildg, my_part(bad), lattice, comm, 0, 0); },
                Refuses("cannot write", where));
  };
  expect_fault("deviates by 1.00e-05", [](std::span<double> u) { u[17] += 1e-5; });
  expect_fault("deviates by 2.00e+00", [](std::span<double> u) { // unitary, with determinant -1
    for (double& x : u) x = -x;
  });
  expect_fault("not finite", [](std::span<double> u) { u[14] = std::nan(""); });
  expect_fault("not finite", [](std::span<double> u) { u[0] = HUGE_VAL; });
  expect_fault("not part of an open boundary", [](std::span<double> u) { std::ranges::fill(u, 0); });
  EXPECT_THAT(folder.names(), testing::ElementsAre("sample"));
}

TEST_F(Damage, AFileOfZerosHasNoOpenBoundary) {
  expect_refusal(lime_record("ildg-binary-data", std::string(8 * links.reals.size(), '\0')), {"it is zero"}, lattice);
}

TEST_F(Damage, WritingChecksItsArguments) {
  const std::string path = folder.path("field");
  EXPECT_THAT([&] { write_links(path, OutputFormat::milc, my_part(links), lattice, comm, 0, 0, 64); },
              Refuses("64 bits"));
  EXPECT_THAT([&] { write_links(path, OutputFormat::ildg, {}, lattice, comm, 0, 0); }, Refuses("has 0 reals"));
}

TEST_F(Damage, ARandomHeaderByteIsRefusedOrHarmless) {
  if (job_size() > 1) GTEST_SKIP() << "one rank covers it";
  std::mt19937 random(2);
  for (const OutputFormat format : formats) {
    const std::string clean = written(format, 32);
    const std::vector<double> expected = read(clean);
    const std::int64_t header_bytes = read_gauge_header(folder.path("sample")).data_offset;
    int refused = 0;
    for (int trial = 0; trial < 150; trial++) {
      std::string file = clean;
      file[random() % header_bytes] = static_cast<char>(random());
      try {
        EXPECT_TRUE(read(file) == expected);
      } catch (const Error&) {
        refused++;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

} // namespace
} // namespace quiver::test
