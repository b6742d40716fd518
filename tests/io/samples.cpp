#include "io/samples.hpp"

#include <zlib.h>

#include <complex>
#include <random>

namespace quiver::test {
namespace {

using Complex = std::complex<double>;
using Matrix = std::array<Complex, 9>;

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix c{};
  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 3; k++) c[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
  return c;
}

Matrix link_at(const Links& links, const Coords& x, int mu) {
  Matrix u;
  const double* reals = &links.reals[links.index(x, mu)];
  for (int i = 0; i < 9; i++) u[i] = {reals[2 * i], reals[2 * i + 1]};
  return u;
}

Coords moved(Coords x, int mu, int step, const Extents& extents) {
  x[mu] = (x[mu] + step + extents[mu]) % extents[mu];
  return x;
}

// A product of rotations in the three SU(2) subgroups.
Matrix random_su3(std::mt19937& random) {
  std::normal_distribution<double> normal;
  Matrix u{1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (int i = 0; i < 3; i++) {
    const int j = (i + 1) % 3;
    const Complex a{2 + normal(random), normal(random)};
    const Complex b{normal(random), normal(random)};
    const double length = std::sqrt(norm(a) + norm(b));
    Matrix rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
    rotation[4 * i] = a / length;
    rotation[4 * j] = conj(a) / length;
    rotation[3 * i + j] = b / length;
    rotation[3 * j + i] = -conj(b) / length;
    u = product(u, rotation);
  }
  return u;
}

} // namespace

double Links::plaquette() const {
  double sum = 0;
  for (std::int64_t site = 0; site < volume_of(extents); site++) {
    const Coords x = coords_of(site, extents);
    for (int mu = 0; mu < 4; mu++)
      for (int nu = 0; nu < mu; nu++) {
        const Matrix one = product(link_at(*this, x, mu), link_at(*this, moved(x, mu, 1, extents), nu));
        const Matrix other = product(link_at(*this, x, nu), link_at(*this, moved(x, nu, 1, extents), mu));
        for (int i = 0; i < 9; i++) sum += real(one[i] * conj(other[i]));
      }
  }
  return sum / static_cast<double>(18 * volume_of(extents));
}

double Links::link_trace() const {
  double sum = 0;
  for (std::size_t i = 0; i < reals.size(); i += 18) sum += reals[i] + reals[i + 8] + reals[i + 16];
  return sum / static_cast<double>(12 * volume_of(extents));
}

Links random_links(const Extents& extents) {
  std::mt19937 random(1);
  Links links{extents, {}};
  for (std::int64_t i = 0; i < 4 * volume_of(extents); i++)
    for (const Complex& z : random_su3(random)) links.reals.insert(links.reals.end(), {z.real(), z.imag()});
  return links;
}

std::string bytes_of(std::uint64_t value, int count, std::endian order) {
  std::string bytes(count, '\0');
  for (int i = 0; i < count; i++)
    bytes[order == std::endian::big ? count - 1 - i : i] = static_cast<char>(value >> 8 * i);
  return bytes;
}

std::string bytes_of(std::span<const double> reals, int bits, std::endian order) {
  std::string bytes;
  for (const double x : reals)
    bytes += bits == 32 ? bytes_of(std::bit_cast<std::uint32_t>(static_cast<float>(x)), 4, order)
                        : bytes_of(std::bit_cast<std::uint64_t>(x), 8, order);
  return bytes;
}

std::string lime_record(const std::string& type, const std::string& payload) {
  return bytes_of(0x456789ab0001c000, 8) + bytes_of(payload.size(), 8) + type + std::string(128 - type.size(), '\0') +
         payload + std::string(-payload.size() % 8, '\0');
}

std::string nersc_file(const Links& links, int rows, int bits, std::endian order) {
  std::string data;
  for (std::size_t i = 0; i < links.reals.size(); i += 18)
    data += bytes_of(std::span(links.reals).subspan(i, 6 * rows), bits, order);
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < data.size(); i++)
    sum += std::uint32_t{static_cast<unsigned char>(data[i])} << 8 * (order == std::endian::big ? 3 - i % 4 : i % 4);
  const auto [x, y, z, t] = links.extents;
  return fmt::format("BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE{}\nDIMENSION_1 = {}\nDIMENSION_2 = {}\nDIMENSION_3 = {}\n"
                     "DIMENSION_4 = {}\nCHECKSUM = {:x}\nPLAQUETTE = {:.10f}\nLINK_TRACE = {:.4e}\n"
                     "FLOATING_POINT = IEEE{}{}\nEND_HEADER\n",
                     rows == 3 ? "_3x3" : "", x, y, z, t, sum, links.plaquette(), links.link_trace(), bits,
                     order == std::endian::big ? "BIG" : "LITTLE") +
         data;
}

std::string openqcd_file(const Links& links) {
  constexpr auto order = std::endian::little;
  const Extents& e = links.extents;
  std::string bytes;
  for (const int mu : {3, 0, 1, 2}) bytes += bytes_of(e[mu], 4, order);
  bytes += bytes_of(std::array{3 * links.plaquette()}, 64, order);
  for (std::int64_t i = 0; i < volume_of(e); i++) {
    const auto [z, y, x, t] = coords_of(i, {e[2], e[1], e[0], e[3]});
    const Coords site{x, y, z, t};
    if (parity_of(site) == Parity::even) continue;
    for (const int mu : {3, 0, 1, 2})
      for (const Coords& from : {site, moved(site, mu, -1, e)})
        bytes += bytes_of(std::span(links.reals).subspan(links.index(from, mu), 18), 64, order);
  }
  return bytes;
}

std::array<std::uint32_t, 2> scidac_sums(const std::string& data, std::size_t site_bytes) {
  std::array<std::uint32_t, 2> sums{};
  for (int site = 0; site * site_bytes < data.size(); site++) {
    const std::uint32_t crc = crc32_z(0, reinterpret_cast<const Bytef*>(&data[site * site_bytes]), site_bytes);
    sums[0] ^= std::rotl(crc, site % 29), sums[1] ^= std::rotl(crc, site % 31);
  }
  return sums;
}

std::string scidac_start(const Extents& e, const std::string& file_xml) {
  return lime_record("scidac-private-file-xml",
                     fmt::format("<dims>{} {} {} {} </dims><volfmt>0</volfmt>", e[0], e[1], e[2], e[3])) +
         lime_record("scidac-file-xml", file_xml);
}

std::string scidac_field(std::span<const double> reals, int bits, int numbers, int count) {
  const int type_bytes = numbers * bits / 4;
  const std::string data = bytes_of(reals, bits);
  const auto [a, b] = scidac_sums(data, type_bytes * count);
  return lime_record("scidac-private-record-xml",
                     fmt::format("<precision>{}</precision><typesize>{}</typesize><datacount>{}</datacount>",
                                 bits == 32 ? 'F' : 'D', type_bytes, count)) +
         lime_record("scidac-binary-data", data) +
         lime_record("scidac-checksum", fmt::format("<suma>{:x}</suma><sumb>{:x}</sumb>", a, b));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string GaugeFiles::written(OutputFormat format, std::optional<int> bits) const {
  const std::string path = folder.path("serial");
  SharedFolder::on_root([&] {
    write_links(path, format, links.reals, lattice, Communicator(), links.plaquette(), links.link_trace(), bits);
  });
  return contents_of(path);
}

std::vector<double> GaugeFiles::read(const std::string& bytes, const std::optional<Extents>& extents) const {
  return read_links(read_gauge_header(folder.put("sample", bytes), extents), comm);
}

void GaugeFiles::expect_refusal(const std::string& bytes, const std::vector<std::string>& parts,
                                const std::optional<Extents>& extents) const {
  try {
    read(bytes, extents);
    ADD_FAILURE() << "accepted a file that should give: " << parts.front();
  } catch (const Error& error) {
    for (const std::string& part : parts) EXPECT_THAT(error.what(), testing::HasSubstr(part));
  }
}

} // namespace quiver::test
