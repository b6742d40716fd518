#include "io/scidac_vectors.hpp"

#include "core/error.hpp"
#include "io/text.hpp"

#include <algorithm>

namespace quiver {
namespace {

constexpr std::int64_t longest_site = 1 << 24;
constexpr std::string_view our_basis = "DeGrand-Rossi";
constexpr int spinor_numbers = 12;

ScidacType type_of(const VectorSet& set, int slices) {
  const bool has_spin = set.numbers == spinor_numbers * slices;
  return {fmt::format("USQCD_{}3_{}", set.bits == 32 ? 'F' : 'D', has_spin ? "DiracFermion" : "ColorVector"), 3,
          has_spin ? 4 : 0, slices};
}

// MILC knows its own files by <Nvecs>, and skips the elements after it, which are ours.
std::string file_xml_of(const VectorSet& set, const ScidacType& type) {
  return xml_document("info", fmt::format("<title>Eigenvalues and vectors</title><Nvecs>{}</Nvecs><sites>{}</sites>"
                                          "<slices>{}</slices>{}",
                                          set.count, sites_name(set.parity), type.count,
                                          type.spins > 0 ? fmt::format("<basis>{}</basis>", our_basis) : ""));
}

WideNumbers on_all_sites(const WideNumbers& half, const VectorSet& set, const Extents& local) {
  WideNumbers whole(2 * half.size());
  for (std::int64_t site = 0; site < volume_of(local); site++)
    if (parity_of(coords_of(site, local)) == set.parity)
      std::copy_n(&half[site / 2 * set.numbers], set.numbers, &whole[site * set.numbers]);
  return whole;
}

Extents stored_extents(Extents extents, bool packed) {
  if (packed) extents[3] /= 2;
  return extents;
}

// The even site whose numbers lie at x in a packed file.
Coords unpacked(Coords x, const Extents& lattice) {
  if (parity_of(x) == Parity::odd) x[0] = (x[0] + 1) % lattice[0], x[3] += lattice[3] / 2;
  return x;
}

// -1 if the site is another rank's.
std::int64_t local_site(Coords x, const Subvolume& part) {
  for (int mu = 0; mu < 4; mu++) {
    x[mu] -= part.origin[mu];
    if (x[mu] < 0 || x[mu] >= part.local[mu]) return -1;
  }
  return lexicographic(x, part.local);
}

} // namespace

bool is_lime_file(const std::string& path, const Communicator& comm) {
  bool is_lime = false;
  comm.fail_together([&] { is_lime = starts_as_lime(InputFile(path)); });
  return comm.all(is_lime);
}

ScidacVectorWriter::ScidacVectorWriter(const std::string& path, const Communicator& comm, const VectorSet& set,
                                       int slices)
    : comm_(comm), set_(set), type_(type_of(set, slices)), file_(path, comm),
      writer_(file_, set.extents, file_xml_of(set, type_)) {
  file_.reserve(volume_of(set.extents) * set.numbers * (set.bits / 4) * set.count);
}

void ScidacVectorWriter::append(const WideNumbers& vector, const Subvolume& part, std::complex<double> eigenvalue,
                                double residual) {
  require(std::ssize(vector) == volume_of(part.local) / (set_.parity ? 2 : 1) * set_.numbers,
          "a vector of {} numbers is not one of {}", vector.size(), to_string(set_));
  const WideNumbers inflated = set_.parity ? on_all_sites(vector, set_, part.local) : WideNumbers();
  const WideNumbers& whole = set_.parity ? inflated : vector;
  const std::span reals(reinterpret_cast<const double*>(whole.data()), 2 * whole.size());
  writer_.write({reals, 2 * set_.numbers, set_.bits, part, comm_}, type_,
                xml_document("info", fmt::format("<eigVal>{:.18e}</eigVal><imag>{:.18e}</imag><resid>{:e}</resid>",
                                                 eigenvalue.real(), eigenvalue.imag(), residual)));
}

ScidacVectors::ScidacVectors(std::string path, Communicator comm) : path_(std::move(path)), comm_(std::move(comm)) {
  comm_.fail_together([&] { read_header(); });
}

void ScidacVectors::read_header() {
  const InputFile file(path_);
  const std::vector<LimeRecord> records = lime_records(file);
  const std::optional<Extents> extents = scidac_extents(file, records);
  if (!extents) fail("'{}' is not a SciDAC file: it has no scidac-private-file-xml record", path_);
  set_.extents = *extents;
  for (const int extent : set_.extents)
    require(extent >= 1 && extent <= max_extent, "'{}' has the extents {}; each must be from 1 to {}", path_,
            to_string(set_.extents), max_extent);

  std::optional<XmlRecord> description;
  for (const LimeRecord& record : records) {
    if (record.type == "scidac-file-xml" && records_.empty()) read_file_xml(XmlRecord(file, record));
    if (record.type == "scidac-private-record-xml") description.emplace(file, record);
    if (record.type == "scidac-binary-data") {
      if (!description) fail("'{}' is damaged: nothing describes its data at byte {}", path_, record.offset);
      add_record(*description, record);
      description.reset();
    }
    if (record.type == "scidac-checksum" && !records_.empty()) {
      const XmlRecord sums(file, record);
      records_.back().checksum = ChecksumWords{sums.hexadecimal("suma"), sums.hexadecimal("sumb")};
    }
  }
  require(!records_.empty(), "'{}' is truncated or holds no vectors: it has no scidac-binary-data record", path_);
  require(!packed_ || (set_.extents[0] % 2 == 0 && set_.extents[3] % 4 == 0),
          "'{}' holds packed vectors on {}; they can be read only if the t extent is a multiple of 4", path_,
          to_string(set_.extents));
  for (const Record& record : records_)
    require(record.checksum.has_value(), "'{}' is truncated or damaged: its data at byte {} has no checksum", path_,
            record.offset);
}

void ScidacVectors::read_file_xml(const XmlRecord& xml) {
  constexpr int most_slices = 1 << 10;
  packed_ = xml.find("format") == "Packed";
  has_scalar_source_ = xml.find("type") == "USQCD_DiracFermion_ScalarSource_TwelveSink";
  states_basis_ = has_scalar_source_ || xml.find("basis") == our_basis;
  for (const Parity parity : {Parity::even, Parity::odd})
    if (xml.find("sites") == sites_name(parity)) set_.parity = parity;
  if (packed_) set_.parity = Parity::even;
  if (xml.find("slices")) slices_ = xml.integer("slices");
  require(slices_ >= 1 && slices_ <= most_slices, "'{}' is damaged: its vectors have {} slices, not 1 to {}", path_,
          slices_, most_slices);
}

void ScidacVectors::add_record(const XmlRecord& description, const LimeRecord& data) {
  const int bits = scidac_bits(description);
  const int type_bytes = description.integer("typesize");
  const int objects = description.integer("datacount");
  if (has_scalar_source_ && records_.empty() && type_bytes == bits / 4) return;
  require(type_bytes == 3 * bits / 4 || type_bytes == spinor_numbers * bits / 4,
          "'{}' holds {} of {} bytes, not vectors of 3 or 12 complex numbers a site", path_,
          printable(description.find("datatype").value_or("data")), type_bytes);
  require(objects % slices_ == 0, "'{}' is damaged: a record has {} objects a site, and a vector has {}", path_,
          objects, slices_);
  const int bytes = type_bytes * slices_;
  const int numbers = bytes / (bits / 4);
  const int count = objects / slices_;
  require(records_.empty() || numbers == set_.numbers, "'{}' mixes vectors of {} and {} numbers a site", path_,
          set_.numbers, numbers);
  require(count >= 1 && count <= longest_site / bytes && count <= most_vectors_in_file - set_.count,
          "'{}' has a record of {} vectors after {}; the limits are {} in a record and {} in all", path_, count,
          set_.count, longest_site / bytes, most_vectors_in_file);
  const double needed = static_cast<double>(volume_of(stored_extents(set_.extents, packed_))) * bytes * count;
  require(static_cast<double>(data.bytes) == needed,
          "'{}': the record at byte {} has {} bytes, but {} vectors on {} take {:.0f}", path_, data.offset, data.bytes,
          count, to_string(set_.extents), needed);
  records_.push_back({data.offset, bits, count, {}});
  set_.numbers = numbers;
  set_.count += count;
  set_.bits = bits;
}

bool ScidacVectors::holds(const Extents& lattice, std::optional<Parity> parity) const {
  if (set_.parity) return lattice == set_.extents && parity == set_.parity;
  return lattice == set_.extents || (parity && one_parity_of({lattice, lattice, {}}).global == set_.extents);
}

void ScidacVectors::visit(const Record& record, const Subvolume& part, std::optional<Parity> parity,
                          const std::function<void(std::int64_t, const std::byte*)>& take) const {
  const bool halved = part.global != set_.extents;
  const Extents stored = stored_extents(set_.extents, packed_);
  // Packing moves sites between ranks, so each reads them all.
  const Communicator readers = packed_ ? Communicator() : comm_;
  const SiteArray array{record.offset, record.count * set_.numbers * record.bits / 4,
                        packed_  ? Subvolume{stored, stored, {}}
                        : halved ? one_parity_of(part)
                                 : part};
  Checksum checksum(ChecksumKind::scidac, array, std::endian::big);
  const auto on_piece = [&](std::span<std::byte> sites, std::int64_t first) {
    checksum.add(sites, first);
    for (std::int64_t i = 0; i < std::ssize(sites) / array.site_bytes; i++) {
      const Coords x = coords_of(first + i, array.part.local);
      const std::int64_t site = packed_ ? local_site(unpacked(x, part.global), part) : first + i;
      if (packed_ ? site >= 0 : halved || !parity || parity_of(x) == parity)
        take(parity && !halved ? site / 2 : site, &sites[i * array.site_bytes]);
    }
  };
  const auto read_all = [&] {
    read_sites(path_, array, readers, on_piece);
    const ChecksumWords sums = checksum.total(readers);
    const ChecksumWords said = record.checksum.value_or(ChecksumWords{});
    require(sums == said,
            "'{}' is damaged: the record at byte {} has the checksum {:x} {:x}, and the file says {:x} {:x}", path_,
            record.offset, sums[0], sums[1], said[0], said[1]);
  };
  packed_ ? comm_.fail_together(read_all) : read_all();
}

std::vector<WideNumbers> ScidacVectors::read(int first, int count, const Subvolume& part,
                                             std::optional<Parity> parity) const {
  require(holds(part.global, parity) && first >= 0 && count <= set_.count - first, "'{}' holds {}, but {} are needed",
          path_, to_string(set_), to_string(VectorSet{part.global, set_.numbers, first + count, set_.bits, parity}));
  std::vector<WideNumbers> vectors(count, WideNumbers(volume_of(part.local) / (parity ? 2 : 1) * set_.numbers));
  int start = 0; // the number of a record's first vector
  for (const Record& record : records_) {
    const int from = std::max(first, start);
    const int to = std::min(first + count, start + record.count);
    if (from < to)
      visit(record, part, parity, [&](std::int64_t site, const std::byte* bytes) {
        for (int k = from; k < to; k++)
          widen({reinterpret_cast<double*>(&vectors[k - first][site * set_.numbers]), 2 * std::size_t(set_.numbers)},
                bytes + (k - start) * set_.numbers * record.bits / 4, record.bits, std::endian::big);
      });
    start += record.count;
  }
  return vectors;
}

} // namespace quiver
