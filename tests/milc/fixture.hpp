// Starts the library as MILC does. Every rank holds whole fields for the plain reference, and passes its own part.
#pragma once

#include "interface/guard.hpp"
#include "reference/hop.hpp"
#include "reference/random.hpp"
#include "support/ranks.hpp"

#include <quda_milc_interface.h>

#include <cstring>

namespace quiver::test {

using reference::Sites;
using reference::Spinor;
using HostLinks = reference::Links;

// A struct whose members hold rubbish, which is NaN in a double.
template <class Struct> Struct uninitialised() {
  Struct value;
  std::memset(&value, 0xff, sizeof value);
  return value;
}

// Sets an environment variable for the length of a scope.
class Variable {
public:
  Variable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

private:
  const char* name_;
};

template <class To, class From> std::vector<To> reals_of(const std::vector<From>& values) {
  const auto* first = reinterpret_cast<const double*>(values.data());
  return {first, first + values.size() * sizeof(From) / sizeof(double)};
}

class Milc : public testing::Test {
protected:
  // Four ranks split x and t, which tells MILC's order of ranks from the default one.
  static Extents usual_grid() { return job_size() == 4 ? Extents{2, 1, 1, 2} : Extents{1, 1, 1, job_size()}; }

  void SetUp() override {
    api::set_error_handler([](const std::string& message) { throw Error(message); });
    start({8, 4, 2, 8}, usual_grid());
  }

  void TearDown() override {
    qudaCleanUpDeflationSpace();
    qudaFinalize();
    api::set_error_handler({});
  }

  void start(Extents extents, Extents grid) {
    qudaFinalize();
    whole = reference::Lattice(extents);
    const Coords position = coords_of(all_ranks().rank(), grid);
    for (int mu = 0; mu < 4; mu++) {
      local[mu] = extents[mu] / grid[mu];
      origin[mu] = position[mu] * local[mu];
    }
    qudaSetMPICommHandle(nullptr);
    qudaInit({QUDA_SILENT, {extents.data(), grid.data(), 0}});
    extents = grid = {}; // MILC's are on its stack
  }

  template <class Whole> [[nodiscard]] Whole mine(const Whole& field) const {
    return reference::local_part(field, local, origin);
  }

  [[nodiscard]] Spinor gathered(const Spinor& part) const {
    Spinor all(whole, part.sites, part.spins);
    reference::place_part(all, part, origin);
    all_ranks().sum({static_cast<double*>(all.data()), 2 * all.values.size()});
    return all;
  }

  static HostLinks phased(const HostLinks& links) {
    return reference::with_time_boundary(reference::with_staggered_phases(links), -1);
  }

  // What the library prints, at its verbose level, during the calls. On every rank it is that of rank 0.
  static std::string output_of(const std::function<void()>& calls) {
    setVerbosityQuda(QUDA_VERBOSE, "", stdout);
    testing::internal::CaptureStdout();
    EXPECT_NO_THROW(calls());
    std::string text = testing::internal::GetCapturedStdout();
    setVerbosityQuda(QUDA_SILENT, "", stdout);
    all_ranks().broadcast(text);
    return text;
  }

  reference::Lattice whole{{2, 2, 2, 2}};
  Extents local{};
  Coords origin{};
};

} // namespace quiver::test
