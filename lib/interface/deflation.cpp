#include "interface/deflation.hpp"

#include "interface/action.hpp"
#include "interface/eigen_settings.hpp"
#include "interface/handle.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

// Brings a kept space up to date with the matrix. False if it cannot serve.
bool still_serves(Deflation& space, const LinearOperator& matrix, const Field& like, int count, bool replaceable) {
  const Field& vectors = space.vectors();
  if (vectors.lattice() != like.lattice() || vectors.shape() != like.shape() || vectors.size() < count) return false;
  if (space.adapt(matrix)) return true;
  if (!replaceable) space.refresh(matrix);
  return !replaceable;
}

Deflation space_for(KeptSpaces& spaces, const LinearOperator& matrix, const Field& like, QudaEigParam& eig,
                    const QudaInvertParam& param, int count) {
  void*& handle = eig.preserve_deflation_space;
  QudaEigParam for_new_space = eig;
  // A caller who supplied the vectors may have given no eigenproblem.
  if (handle != nullptr && !still_serves(spaces.at(handle), matrix, like, count, eig.tol > 0)) {
    like.context().log.print(Verbosity::summarize,
                             "The kept deflation space does not suit this solve, and is replaced");
    spaces.drop(handle);
    for_new_space.vec_outfile[0] = '\0'; // it holds the space that the caller asked for
  }
  if (handle == nullptr) handle = spaces.keep(new_space(matrix, like, for_new_space, param));
  Deflation space = spaces.at(handle).lowest(count);
  if (eig.preserve_deflation != QUDA_BOOLEAN_TRUE) spaces.drop(handle);
  return space;
}

} // namespace

void* KeptSpaces::keep(Deflation space) {
  void* handle = new_handle();
  by_handle_[handle] = std::make_unique<Deflation>(std::move(space));
  return handle;
}

Deflation& KeptSpaces::at(const void* handle) {
  const auto found = by_handle_.find(handle);
  require(found != by_handle_.end(), "preserve_deflation_space is {}, which is not a living deflation space", handle);
  return *found->second;
}

void KeptSpaces::drop(void*& handle) { by_handle_.erase(std::exchange(handle, nullptr)); }

Deflation new_space(const LinearOperator& matrix, const Field& like, const QudaEigParam& eig,
                    const QudaInvertParam& param) {
  Context& context = like.context();
  EigenRequest request = eigen_request(context.comm, eig);
  request.settings.spectrum = Spectrum::smallest_real;
  request.arnoldi = false;
  request.to_deflate = true;
  if (like.shape().parities == 1) request.parity = even_odd_form(param).parity;
  return Deflation(eigenpairs(matrix, like.like(eigen_format(param), 0), request));
}

std::optional<Deflating> deflation_of(Session& session, const QudaInvertParam& param, Method method) {
  auto* const eig = static_cast<QudaEigParam*>(param.eig_param);
  if (eig == nullptr) return {};
  require_eig_struct(*eig);
  session.context.comm.require_agreement(
      "deflation", QUIVER_MEMBER_WORD(*eig, n_conv) + QUIVER_MEMBER_WORD(*eig, n_ev_deflate) +
                       QUIVER_MEMBER_WORD(*eig, preserve_deflation) + QUIVER_MEMBER_WORD(param, tol_restart) +
                       QUIVER_MEMBER_WORD(param, cuda_prec_eigensolver) +
                       fmt::format("has_space={}", eig->preserve_deflation_space != nullptr));
  if (eig->n_ev_deflate == 0) return {};
  session.context.comm.require_agreement("deflation", QUIVER_MEMBER_WORD(*eig, tol));
  require(needs_hermitian(method),
          "eig_param is set, but {} cannot be deflated; choose QUDA_CG_INVERTER, or leave eig_param null",
          name_of(param.inv_type));
  require(eig->n_conv >= 1, "eig_param is set, but its n_conv is {}; there must be at least 1 eigenpair",
          text_of(eig->n_conv));
  const int count = eig->n_ev_deflate < 0 ? eig->n_conv : eig->n_ev_deflate;
  require(count <= eig->n_conv, "n_ev_deflate is {}, but n_conv is only {}", count, eig->n_conv);
  require(required(param.tol_restart, "tol_restart") >= 0, "tol_restart is {}; it cannot be negative",
          param.tol_restart);

  // The parts of a batch share one space.
  const auto found = std::make_shared<std::optional<Deflation>>();
  const auto space = [&session, &param, eig, count, found](const LinearOperator& matrix, const Field& like) {
    if (!*found) *found = space_for(session.state<KeptSpaces>(), matrix, like, *eig, param, count);
    return **found;
  };
  return Deflating{space, eig->preserve_deflation_space == nullptr ? eig->n_conv : 0, param.tol_restart};
}

} // namespace quiver::api
