// The C++ API: eigenpairs.
#include "quarks/spectrum.hpp"
#include "eigen/files.hpp"

#include "interface/cxx/states.hpp"

namespace quiver::v1 {
namespace {

using detail::Access;
using detail::on_all_ranks;

const quiver::Eigenpairs& with_pair(const Eigenpairs& handle, int k) {
  const quiver::Eigenpairs& pairs = Access::state(handle)->pairs;
  require(k >= 0 && k < pairs.vectors.size(), "there is no eigenpair {} among {}", k, pairs.vectors.size());
  return pairs;
}

} // namespace

Eigenpairs::Eigenpairs(const Operator& matrix, int count, double tolerance, Sites sites) {
  const detail::OperatorState& state = *Access::state(matrix);
  on_all_ranks(state.quarks.context(), "Eigenpairs", [&] {
    const EigenSpec spec = usual_eigen_spec(state.quarks, sites == Sites::even, count, tolerance);
    check(spec, state.quarks.context().comm, as_listed);
    state_ = std::make_shared<detail::EigenpairsState>(
        detail::EigenpairsState{state.owner, find_eigenpairs(state.quarks, spec)});
    if (!state_->pairs.converged) state.quarks.context().log.warn(state_->pairs.ending);
    state.quarks.context().tuner.save();
  });
}

bool Eigenpairs::converged() const { return Access::state(*this)->pairs.converged; }
int Eigenpairs::count() const { return Access::state(*this)->pairs.vectors.size(); }
double Eigenpairs::value(int k) const { return with_pair(*this, k).values[k].real(); }
double Eigenpairs::residual(int k) const { return with_pair(*this, k).residuals[k]; }

std::vector<std::complex<double>> Eigenpairs::vector(int k) const {
  const Field& vectors = Access::state(*this)->pairs.vectors;
  std::vector<std::complex<double>> values;
  on_all_ranks(vectors.context(), "Eigenpairs::vector", [&] {
    vectors.context().comm.require_agreement("the vector", fmt::format("k={}", k));
    values = detail::natural_array(with_pair(*this, k).vectors[k]);
  });
  return values;
}

void Eigenpairs::save(const std::string& path) const {
  const quiver::Eigenpairs& pairs = Access::state(*this)->pairs;
  on_all_ranks(pairs.vectors.context(), "Eigenpairs::save", [&] { write_eigenpairs(path, pairs, Parity::even, 64); });
}

} // namespace quiver::v1
