#include "io/propagator_file.hpp"

#include "core/error.hpp"
#include "io/lime.hpp"
#include "io/text.hpp"

#include <fmt/ranges.h>

namespace quiver {
namespace {

constexpr int propagator_bits = 64;

std::vector<double> point_source(const Coords& source, const Subvolume& part) {
  std::vector<double> field(2 * volume_of(part.local));
  Coords x{};
  for (int mu = 0; mu < 4; mu++) {
    x[mu] = source[mu] - part.origin[mu];
    if (x[mu] < 0 || x[mu] >= part.local[mu]) return field;
  }
  field[2 * lexicographic(x, part.local)] = 1;
  return field;
}

std::string usqcd_xml(std::string_view root, std::string_view elements, std::string_view info) {
  return xml_document(root, fmt::format("<version>1.0</version>{}<info>{}</info>", elements, xml_escaped(info)));
}

} // namespace

struct PropagatorWriter::State {
  State(const std::string& name, const Extents& extents, const Communicator& ranks, std::string_view description)
      : path(name), comm(ranks), part(ranks.split(extents)), file(name, ranks),
        scidac(file, extents,
               usqcd_xml("usqcdPropFile", "<type>USQCD_DiracFermion_ScalarSource_TwelveSink</type>", description)) {}

  std::string path;
  Communicator comm;
  Subvolume part;
  OutputFile file;
  ScidacWriter scidac;
  int written = 0;
};

PropagatorWriter::PropagatorWriter(const std::string& path, const Extents& extents, const Communicator& comm,
                                   const Coords& source, std::string description) {
  for (int mu = 0; mu < 4; mu++)
    require(source[mu] >= 0 && source[mu] < extents[mu], "cannot write '{}': the source ({}) is outside the {} lattice",
            path, fmt::join(source, ","), to_string(extents));
  comm.broadcast(description);
  state_ = std::make_unique<State>(path, extents, comm, description);
  state_->file.reserve(volume_of(extents) * (2 + solutions * reals_per_site) * (propagator_bits / 8));
  const std::vector<double> field = point_source(source, state_->part);
  state_->scidac.write({field, 2, propagator_bits, state_->part, comm}, {"QLA_D_Complex", 0, 0, 1},
                       usqcd_xml("usqcdSourceInfo", "", fmt::format("point source at {}", fmt::join(source, " "))));
}

PropagatorWriter::~PropagatorWriter() = default;

void PropagatorWriter::append(std::span<const double> solution) {
  const int index = state_->written;
  require(index < solutions, "cannot write '{}': it already has its {} solutions", state_->path, solutions);
  const SiteData data{solution, reals_per_site, propagator_bits, state_->part, state_->comm};
  data.check_size(state_->path);
  state_->scidac.write(data, {"USQCD_D3_DiracFermion", 3, 4, 1},
                       usqcd_xml("usqcdPropInfo", fmt::format("<spin>{}</spin><color>{}</color>", index / 3, index % 3),
                                 "DeGrand-Rossi basis"));
  state_->written++;
}

void PropagatorWriter::commit() {
  require(state_->written == solutions, "cannot write '{}': it has {} of its {} solutions", state_->path,
          state_->written, solutions);
  state_->file.commit();
}

} // namespace quiver
