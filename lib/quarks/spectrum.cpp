#include "quarks/spectrum.hpp"

#include "core/error.hpp"
#include "dirac/gamma_5.hpp"
#include "runtime/context.hpp"

namespace quiver {

Members members_of(EigenRequest& request) {
  EigenSettings& s = request.settings;
  const Acceleration polynomial = s.acceleration.value_or(Acceleration{});
  return {
      {"count", &s.count, Need::required, Limits::from(1)},
      {"tolerance", &s.tolerance, Need::required, Limits::above(0)},
      {"max_restarts", &s.max_restarts, Need::required, Limits::from(0)},
      {"basis", &s.basis},
      {"block", &s.block},
      {"arnoldi", &request.arnoldi},
      {"spectrum", Choice{std::to_string(static_cast<int>(s.spectrum))}},
      {"polynomial",
       Choice{fmt::format("{},{},{}", polynomial.degree, polynomial.lower.value_or(0), polynomial.upper.value_or(0))},
       needed_if(s.acceleration.has_value())},
      {"require_convergence", &request.require_convergence},
      {"file_to_read", Choice{request.load}},
      {"file_to_write", Choice{request.save}},
      {"bits_to_write", &request.save_bits},
  };
}

// A GPU applies the operator to a batch at a fraction of the cost for each vector.
EigenRequest usual_eigen_request(const Context& context, int count, double tolerance) {
  return {.settings = {.count = count,
                       .tolerance = tolerance,
                       .block = context.device.info().is_gpu ? std::clamp(count / 4, 2, 8) : 2,
                       .max_restarts = 200,
                       .acceleration = Acceleration{}},
          .require_convergence = false};
}

EigenSpec usual_eigen_spec(const Quarks& quarks, bool even_odd, int count, double tolerance) {
  const OperatorTraits traits = quarks.traits();
  EigenSpec spec{.even_odd = even_odd ? std::optional(EvenOdd{}) : std::nullopt,
                 .normal = !traits.hermitian && !(even_odd && traits.reduced_hermitian),
                 .request = usual_eigen_request(quarks.context(), count, tolerance)};
  spec.request.announced = false;
  return spec;
}

void check(EigenSpec spec, const Communicator& comm, Spelling spelling) {
  Members members = members_of(spec.request);
  members.insert(members.end(), {{"even_odd", choice_of(spec.even_odd)},
                                 {"dagger", choice_of(spec.dagger)},
                                 {"normal", &spec.normal},
                                 {"singular", &spec.singular},
                                 {"gamma_5", &spec.gamma_5},
                                 {"eigen_precision", Choice{name_of(spec.format)}}});
  require_agreement(comm, "the eigenproblem", members, spelling);
  check_limits(members, spelling);
}

Eigenpairs find_eigenpairs(const Quarks& quarks, EigenSpec spec) {
  if (spec.even_odd) spec.request.parity = spec.even_odd->parity;
  const std::unique_ptr<const LinearOperator> m = quarks.matrix(spec.even_odd);
  const Adjoint adjoint(*m);
  const LinearOperator& k = spec.dagger == Dagger::yes ? adjoint : *m;
  const Normal normal(k);
  const Gamma5Times turned(k);
  const LinearOperator& plain = spec.gamma_5 ? turned : k;
  Eigenpairs pairs =
      eigenpairs(spec.normal ? normal : plain, quarks.new_vectors(spec.even_odd ? 1 : 2, spec.format, 0), spec.request);
  if (spec.singular) pairs.vectors.append(to_singular_triplets(k, pairs));
  return pairs;
}

} // namespace quiver
