// Usage: fuzz_seeds FOLDER
// Writes small valid files into one folder for each corpus. A folder's name starts with that of its reader.
#include "io/samples.hpp"
#include "io/scidac_vectors.hpp"
#include "tune/cache_format.hpp"

using namespace quiver;
using namespace quiver::test;

int main(int argc, char** argv) {
  if (argc != 2) end_job("usage: fuzz_seeds FOLDER");
  const auto path = [folder = std::filesystem::path(argv[1])](const char* corpus, const std::string& name) {
    std::filesystem::create_directories(folder / corpus);
    return (folder / corpus / name).string();
  };
  const auto put = [&](const char* corpus, const std::string& name, const std::string& bytes) {
    std::ofstream(path(corpus, name), std::ios::binary) << bytes;
  };

  const Extents extents{2, 2, 2, 2};
  const Links links = random_links(extents);
  const auto write = [&](const std::string& to, OutputFormat format, int bits) {
    write_links(to, format, links.reals, extents, Communicator(), links.plaquette(), links.link_trace(), bits);
  };
  write(path("gauge-milc", "32"), OutputFormat::milc, 32);
  for (const int bits : {32, 64}) {
    const std::string name = std::to_string(bits);
    write(path("gauge-lime", name), OutputFormat::ildg, bits);
    put("gauge-lime", name + "-bare", lime_record("ildg-binary-data", bytes_of(links.reals, bits)));
    put("gauge-lime", name + "-scidac",
        replaced(replaced(contents_of(path("gauge-lime", name)), "ildg-format", "some-record"),
                 std::string("ildg-binary-data\0\0", 18), "scidac-binary-data"));
    put("gauge-nersc", name + "-3x3", nersc_file(links, 3, bits, std::endian::big));
    put("gauge-nersc", name + "-unchecked",
        replaced(nersc_file(links, 2, bits, std::endian::little), "CHECKSUM", "COMMENT"));
  }
  put("gauge-openqcd", "64", openqcd_file(links));

  const std::vector<VectorSet> sets{{extents, 3, 2}, {{1, 1, 1, 3}, 2, 1}};
  VectorWriter writer(path("vectors", "two-sets"), Communicator(), sets);
  for (const VectorSet& set : sets)
    for (int k = 0; k < set.count; k++)
      writer.append(SiteNumbers(volume_of(set.extents) * set.numbers, {1, 2}), {set.extents, set.extents, {}});
  writer.commit();

  put("vectors", "one-parity", contents_of(QUIVER_DATA_FOLDER "/0.1/modes.vec"));

  ScidacVectorWriter slices(path("scidac", "slices"), Communicator(), {extents, 24, 1, 32, Parity::odd}, 2);
  slices.append(WideNumbers(192, {1, 2}), {extents, extents, {}}, 1, 0);
  slices.commit();

  const std::vector<double> ones(192, 1);
  put("scidac", "side-by-side", scidac_start(extents, "") + scidac_field(ones, 32, 3, 2));
  put("scidac", "spinor", scidac_start({1, 2, 2, 2}, "") + scidac_field(ones, 64, 12, 1));
  const std::string half = scidac_field(std::span(ones).first(96), 32, 3, 1);
  put("scidac", "packed", scidac_start({2, 2, 2, 4}, "<format>Packed</format>") + half + half);

  const std::string start = R"({"format": "quiver-multigrid-settings", "version": 1, )";
  put("settings", "whole", start + R"("precision": "single", "stages": [{"smoother": "mr", "block": [4, 4, 2, 2],
      "vectors": 24, "pre_steps": 0, "post_steps": 8, "omega": 0.85, "krylov": true, "tolerance": 0.25,
      "max_iterations": 8, "basis": 16}, {} /* automatic */]})");
  put("settings", "nested", start + R"("stages": )" + std::string(30000, '[') + std::string(30000, ']') + "}");

  put("tunecache", "two-volumes",
      format_cache({{"device", "build", {"4x4x4x8", "hop", "half"}, {{}, 1e-5}},
                    {"device", "older", {"8x8x8x8", "hop", "half"}, {{}, 2e-4}}}));
}
