// A started library with fields on the host to match. Tests give local extents and see global fields, so they run
// unchanged on any rank grid.
#pragma once

#include "programs/ranks.hpp"
#include "reference/reference.hpp"
#include "targets/device.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <initializer_list>

namespace quiver::test {

using reference::Clover;
using reference::Sites;
using reference::Spinor;
using HostLinks = reference::Links;
using LocalExtents = reference::Extents;

inline constexpr std::array precisions{QUDA_DOUBLE_PRECISION, QUDA_SINGLE_PRECISION, QUDA_HALF_PRECISION};
inline constexpr std::array daggers{QUDA_DAG_NO, QUDA_DAG_YES};
inline constexpr std::array normalisations{QUDA_KAPPA_NORMALIZATION, QUDA_MASS_NORMALIZATION,
                                           QUDA_ASYMMETRIC_MASS_NORMALIZATION};
inline constexpr std::array even_odd_forms{QUDA_MATPC_EVEN_EVEN, QUDA_MATPC_ODD_ODD, QUDA_MATPC_EVEN_EVEN_ASYMMETRIC,
                                           QUDA_MATPC_ODD_ODD_ASYMMETRIC};
// Unequal extents expose swapped axes, and the last tile of each parity is not full.
inline constexpr LocalExtents uneven{6, 2, 4, 10};
inline constexpr LocalExtents small{4, 4, 4, 4};

// The error of an operator, relative to its result.
double rounding(QudaPrecision precision);

// The job's ranks, which main declares to the library.
const reference::Ranks& ranks();
const LocalExtents& rank_grid();
bool on_one_rank();
// The running library's device, and the searches that its tuner has made.
const Device& library_device();
int tuned_count();

template <class T> bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

void set_mobius_slice(QudaInvertParam& param, int s, reference::Complex b, reference::Complex c);

testing::AssertionResult close(const Spinor& result, const Spinor& expected, double bound = 1e-13);
// Passes if the call gives the error handler one message, which has all the words.
testing::AssertionResult refused(const std::function<void()>& call, std::initializer_list<const char*> words);

// Sets an environment variable for the length of a scope. The library reads them in initQuda.
class Variable {
public:
  Variable(const char* name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

private:
  const char* name_;
  std::optional<std::string> before_;
};

// Device memory that belongs to the caller, and not to the library's session.
class DeviceArray {
public:
  template <class T>
  explicit DeviceArray(const std::vector<T>& from) : DeviceArray(from.data(), from.size() * sizeof(T)) {}
  DeviceArray(const void* from, std::size_t bytes);

  [[nodiscard]] void* data() const { return buffer_.data(); }
  void copy_to(void* host);

private:
  Device device_;
  Buffer buffer_;
};

class Api : public testing::Test {
protected:
  Api();
  ~Api() override;

  static void restart();
  // What the library has printed in this test, and how many of the lines are warnings.
  std::string output();
  int warnings();

  // Of links, clover term and vectors, at every stage of a solve.
  void set_precision(QudaPrecision precision);
  void set_compression(QudaReconstructType reconstruct);

  // Sets the extents, and gives random links in SU(3) with the boundary and anisotropy that `gauge` states.
  HostLinks random_links(const LocalExtents& local);
  // Makes the host's fields for an action and loads them.
  void load(QudaDslashType action, const LocalExtents& local = uneven);
  void load(QudaDslashType action, HostLinks links);
  // Loads the host's fields as they are now, with the parameters as they are now.
  void reload();

  [[nodiscard]] reference::Operator host() const { return {*background, param}; }
  [[nodiscard]] Spinor source(Sites sites, int seed = 0) const;
  // For MatQuda and solves, on the sites that `param` implies.
  [[nodiscard]] Spinor source() const { return source(reference::vector_sites(param)); }

  // Runs a call on this rank's part of `in`, and gathers what it writes over NaNs.
  static Spinor through(const Spinor& in, Sites out_sites, const std::function<void(void* out, void* in)>& call);
  Spinor dslash(const Spinor& in);
  Spinor mat(const Spinor& in);
  Spinor mat_dag_mat(const Spinor& in);
  Spinor invert(const Spinor& b);

  // By the host's residual, which the k-th true_res must also report.
  [[nodiscard]] testing::AssertionResult solved(const Spinor& x, const Spinor& b, int k = 0) const;
  testing::AssertionResult solves();

  QudaGaugeParam gauge = newQudaGaugeParam();
  QudaInvertParam param = newQudaInvertParam();
  std::optional<reference::Background> background;

private:
  std::FILE* log_ = std::tmpfile();
};

} // namespace quiver::test
