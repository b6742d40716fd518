// The API fixture, with light quarks and one hierarchy.
#pragma once

#include "api/fixture.hpp"
#include "dirac/wilson.hpp"
#include "multigrid/multigrid.hpp"
#include "quarks/quarks.hpp"

namespace quiver::test {

struct StageShape {
  LocalExtents block;
  int vectors;
};

inline constexpr LocalExtents twos{2, 2, 2, 2};
// An entry of a matrix is rounded to 11 bits, and a few such matrices meet in each identity.
inline constexpr double storage_error = 4 * 0x1p-11;

Context& library_context();

class WithMultigrid : public Api {
protected:
  WithMultigrid();

  // Smooth links, and a kappa that makes the quark light while time is periodic. The clover term is that of the links.
  void load_light(QudaDslashType action, const LocalExtents& local = small);
  // Replaces the links by these, and the clover term to match.
  void load_links(HostLinks links);
  [[nodiscard]] HostLinks smooth_links(int seed) const;
  // The present links after a random step in SU(3).
  [[nodiscard]] HostLinks moved_links(int seed, double step) const;

  void set_shape(const std::vector<StageShape>& stages);
  // For the present operator, in place of the last hierarchy. Solves then use it.
  void set_up();
  void update();
  [[nodiscard]] mg::Multigrid& multigrid() const;
  [[nodiscard]] Quarks quarks() const;
  [[nodiscard]] Wilson action() const;

  // Solves, checks the answer on the host, and gives the iterations.
  int iterations();
  // The same by GCR alone.
  int plain_iterations();

  QudaInvertParam fine = newQudaInvertParam();
  QudaMultigridParam settings = newQudaMultigridParam();

private:
  Variable untuned_{"QUDA_ENABLE_TUNING", "0"}; // on lattices this small, tuning would take nearly all the time
};

} // namespace quiver::test
