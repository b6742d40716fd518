// eigensolveQuda, which works with the native M whatever the mass normalisation is.
#include "interface/action.hpp"
#include "interface/eigen_settings.hpp"
#include "interface/guard.hpp"
#include "interface/meter.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

// The operator that is asked for.
struct Eigenproblem {
  bool one_parity;
  Dagger dagger;
  bool normal;
  bool singular;
};

Eigenproblem eigenproblem_of(const Communicator& comm, const QudaEigParam& eig, const QudaInvertParam& param) {
  comm.require_agreement("the eigenproblem", QUIVER_MEMBER_WORD(eig, use_pc) + QUIVER_MEMBER_WORD(eig, use_dagger) +
                                                 QUIVER_MEMBER_WORD(eig, use_norm_op) +
                                                 QUIVER_MEMBER_WORD(eig, compute_svd) +
                                                 QUIVER_MEMBER_WORD(param, cuda_prec_eigensolver));
  const Eigenproblem problem{is_on(eig.use_pc, "use_pc"),
                             is_on(eig.use_dagger, "use_dagger") ? Dagger::yes : Dagger::no,
                             is_on(eig.use_norm_op, "use_norm_op"), is_on(eig.compute_svd, "compute_svd")};
  require(!is_on(eig.compute_gamma5, "compute_gamma5"),
          "compute_gamma5 is set, which is not supported; the squares of those eigenvalues come with use_norm_op");
  require(problem.normal || !problem.singular, "compute_svd is set, and needs use_norm_op too");
  if (!problem.one_parity && is_set(param.solution_type) && equation_of(param).one_parity)
    fail("use_pc is off, which gives vectors of both parities, but solution_type {} says that they have one",
         name_of(param.solution_type));
  return problem;
}

void eigensolve(Session& session, void* const* arrays, QuiverComplex* values, const QudaEigParam& eig,
                QudaInvertParam& param) {
  Context& context = session.context;
  const Meter meter(context);
  EigenRequest request = eigen_request(context.comm, eig);
  const Eigenproblem problem = eigenproblem_of(context.comm, eig, param);
  const std::unique_ptr<DiracOperator> action = make_dirac_operator(session, param);
  const SpinorLayout layout = output_layout(param);
  require_pointer(arrays, "the eigenvectors");
  require_pointer(values, "the eigenvalues");
  if (eig.arpack_check == QUDA_BOOLEAN_TRUE)
    context.log.warn_once("arpack", "arpack_check is ignored; every pair is checked by its true residual");

  std::shared_ptr<const LinearOperator> m = std::make_shared<FullOperator>(*action);
  if (problem.one_parity) {
    m = std::make_shared<ReducedOperator>(*action, even_odd_form(param));
    request.parity = even_odd_form(param).parity;
  }
  const Adjoint adjoint(*m);
  const LinearOperator& k = problem.dagger == Dagger::yes ? adjoint : *m;
  const Normal normal(k);
  const Field like(action->lattice(), action->shape(problem.one_parity ? 1 : 2), eigen_format(param), 0);
  const int count = request.settings.count;
  if (request.load.empty()) check_eigenproblem(like, request.settings);
  const auto outputs = pointers_of(arrays, problem.singular ? 2 * count : count, "eigenvector");

  Eigenpairs pairs = eigenpairs(problem.normal ? normal : k, like, request);
  if (problem.singular) pairs.vectors.append(to_singular_triplets(k, pairs));
  for (int i = 0; i < pairs.vectors.size(); i++) download(outputs[i], pairs.vectors, i, layout);
  std::copy_n(reinterpret_cast<const double*>(pairs.values.data()), 2 * count, reinterpret_cast<double*>(values));
  for (int i = 0; i < count && context.log.shows(Verbosity::verbose); i++)
    context.log.print(Verbosity::verbose,
                      fmt::format("Eigenvalue {} = ({:+.16e}, {:+.16e}), residual = {:e}", i, pairs.values[i].real(),
                                  pairs.values[i].imag(), pairs.residuals[i]));
  param.iter = static_cast<int>(std::min<std::int64_t>(pairs.applications, INT_MAX));
  meter.report(param);
}

} // namespace
} // namespace quiver::api

using namespace quiver::api;

void eigensolveQuda(void** vectors, QuiverComplex* eigenvalues, QudaEigParam* param) {
  collective(__func__, [&] {
    require_pointer(param, "the parameter struct");
    require_eig_struct(*param);
    require_pointer(param->invert_param, "invert_param");
    in_session("eigensolveQuda", param->invert_param,
               [&](Session& session, QudaInvertParam& p) { eigensolve(session, vectors, eigenvalues, *param, p); });
  });
}
