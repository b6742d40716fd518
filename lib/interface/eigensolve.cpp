// eigensolveQuda, which works with the native M whatever the mass normalisation is.
#include "interface/guard.hpp"
#include "interface/member_names.hpp"
#include "interface/meter.hpp"
#include "interface/to_eigenproblem.hpp"
#include "interface/to_operator.hpp"
#include "interface/translate.hpp"
#include "quarks/spectrum.hpp"

namespace quiver::api {
namespace {

EigenSpec eigen_spec(const QudaEigParam& eig, const QudaInvertParam& param) {
  EigenSpec spec{.dagger = is_on(eig.use_dagger, "use_dagger") ? Dagger::yes : Dagger::no,
                 .normal = is_on(eig.use_norm_op, "use_norm_op"),
                 .singular = is_on(eig.compute_svd, "compute_svd"),
                 .format = eigen_format(param.cuda_prec_eigensolver),
                 .request = eigen_request(eig)};
  require(!is_on(eig.compute_gamma5, "compute_gamma5"),
          "compute_gamma5 is set, which is not supported; the squares of those eigenvalues come with use_norm_op");
  require(spec.normal || !spec.singular, "compute_svd is set, and needs use_norm_op too");
  if (is_on(eig.use_pc, "use_pc"))
    spec.even_odd = even_odd_form(param);
  else if (is_set(param.solution_type) && equation_of(param).one_parity)
    fail("use_pc is off, which gives vectors of both parities, but solution_type {} says that they have one",
         name_of(param.solution_type));
  return spec;
}

void eigensolve(Session& session, void* const* arrays, QuiverComplex* values, const QudaEigParam& eig,
                QudaInvertParam& param) {
  Context& context = session.context;
  const Meter meter(context);
  const EigenSpec spec = eigen_spec(eig, param);
  check(spec, context.comm, c_name);
  const Quarks quarks = quarks_of(session, param);
  const SpinorLayout layout = output_layout(param);
  require_pointer(arrays, "the eigenvectors");
  require_pointer(values, "the eigenvalues");
  if (eig.arpack_check == QUDA_BOOLEAN_TRUE)
    context.log.warn_once("arpack", "arpack_check is ignored; every pair is checked by its true residual");
  const int count = spec.request.settings.count;
  if (spec.request.load.empty()) // before so many pointers are read
    check_eigenproblem(quarks.new_vectors(spec.even_odd ? 1 : 2, spec.format, 0), spec.request.settings);
  const auto outputs = pointers_of(arrays, spec.singular ? 2 * count : count, "eigenvector");

  const Eigenpairs pairs = find_eigenpairs(quarks, spec);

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
  in_session(__func__, [&](Session& session) {
    require_pointer(param, "the parameter struct");
    require_eig_struct(*param);
    require_pointer(param->invert_param, "invert_param");
    with_param(session, param->invert_param,
               [&](QudaInvertParam& p) { eigensolve(session, vectors, eigenvalues, *param, p); });
  });
}
