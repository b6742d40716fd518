// Links, momenta and clover terms that a caller has made, and that stay on the device.
#pragma once

#include "fields/clover_field.hpp"
#include "fields/field.hpp"
#include "gauge/transform.hpp"
#include "quarks/quarks.hpp"

#include <enum_quda.h>

#include <map>

namespace quiver::api {

// How the caller asks for links to be stored.
struct LinkStorage {
  Format outer = Format::f64;
  Recon outer_recon = Recon::r18;
  Recon sloppy_recon = Recon::r18; // for every format below the outer one
};

struct LinkLoad {
  QudaLinkType slot = QUDA_WILSON_LINKS;
  LinkLayout layout = {};
  LinkStorage storage = {};
  LinkFactors factors = {};
  bool has_phases = false;  // those of staggered quarks
  SignPattern applied = {}; // the phases that the caller says it has put in, with their time boundary
};

// Links as a caller holds them.
struct HeldLinks {
  GaugeField field;
  SignPattern phases;
  int time_boundary; // that the links are said to have, with or without phases
  Format precision;  // that they came in
};

// Copies share the fields that both hold. The members that load or compute something are collective.
class ResidentFields {
public:
  void load(const Lattice& lattice, const void* array, const LinkLoad& how);
  // The field has a border of 3 for long links, and else of 1.
  void adopt(const GaugeField& field, LinkLoad how);
  // Links that were made from those of a slot, and hold the same signs. They last until the resident ones change.
  void keep_smeared(const GaugeField& field, QudaLinkType from);
  // The term of a caller's array, or if that is null the computed one, with this coefficient.
  [[nodiscard]] std::shared_ptr<const CloverField> clover_from(const void* array, const CloverLayout& layout,
                                                               double coefficient) const;

  // These throw, naming the call that is missing, if nothing is loaded.
  [[nodiscard]] const FermionLinks& links(QudaLinkType slot) const { return *loaded(slot).links; }
  [[nodiscard]] HeldLinks held_links(QudaLinkType slot = QUDA_WILSON_LINKS) const;
  // The resident links with 18 numbers, whatever their operators take.
  [[nodiscard]] const FermionLinks& uncompressed_links();
  [[nodiscard]] const LinkLoad& how_loaded(QudaLinkType slot) const { return loaded(slot).how; }
  // Checks the specification, and that the ranks agree. A clover term that was computed is that of the links that are
  // resident now.
  [[nodiscard]] Quarks quarks(const OperatorSpec& spec, Spelling spelling);

  [[nodiscard]] bool has(QudaLinkType slot) const;
  void drop(QudaLinkType slot);
  void drop_links() { slots_.clear(); }

  std::shared_ptr<const CloverField> clover;
  std::optional<MomentumField> momenta;
  std::optional<Field> solutions; // of the latest solve that asked to keep them

private:
  struct Slot {
    std::shared_ptr<FermionLinks> links;
    LinkLoad how;
    std::optional<GaugeField::Version> origin = {}; // the resident links that they were smeared from
    std::shared_ptr<FermionLinks> uncompressed = {};

    // Settles the compression of each format.
    std::shared_ptr<const FermionLinks> compressed(bool with_phases) const;
  };

  [[nodiscard]] const Slot& loaded(QudaLinkType slot) const;
  std::shared_ptr<const CloverField> current_clover();

  std::map<QudaLinkType, Slot> slots_;
};

} // namespace quiver::api
