// The links and the clover term that the options ask for, on the host and in the library.
#pragma once

#include "programs/session.hpp"
#include "reference/operator.hpp"

namespace quiver::programs {

class Problem {
public:
  explicit Problem(const Session& session);

  // Makes the fields of this action resident in this storage, in place of the last ones. Completes the parameters.
  void load(Parameters& parameters);

  // The host's operator for the action that was loaded last.
  [[nodiscard]] reference::Operator host_operator(const QudaInvertParam& param) const { return {*background_, param}; }

  // The k-th random source, on the global lattice.
  [[nodiscard]] reference::Spinor source(const QudaInvertParam& param, reference::Sites sites, int k) const;

private:
  void build(const Parameters& parameters);
  void load_staggered(QudaGaugeParam gauge) const;
  void load_clover(QudaInvertParam& param) const;
  [[nodiscard]] double naik_coefficient() const;
  [[nodiscard]] reference::Background smear(const reference::Links& thin) const;

  const Session& session_;
  reference::Links links_; // in SU(3), with no phases or signs
  QudaDslashType action_ = QUDA_INVALID_DSLASH;
  std::optional<reference::Background> background_;
};

// The addresses of the fields' values, as the calls for several vectors take them.
std::vector<void*> addresses(std::vector<reference::Spinor>& fields);

} // namespace quiver::programs
