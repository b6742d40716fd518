#include "interface/operators.hpp"

#include "dirac/wilson.hpp"
#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

using Describe = std::function<NativeOperator(const DiracOperator&)>;

void apply(Session& session, const QudaInvertParam& param, void* const* out, void* const* in, int count,
           const Describe& describe) {
  const std::unique_ptr<DiracOperator> action = make_dirac_operator(session, param);
  const NativeOperator native = describe(*action);
  const auto outputs = pointers_of(out, count, "output vector");
  const auto inputs = pointers_of(in, count, "input vector");
  const SpinorLayout from = input_layout(param);
  const SpinorLayout to = output_layout(param);

  Field source = new_vectors(*action, param, native.parities, count);
  Field result = source.like();
  for (int k = 0; k < count; k++) upload(source, k, inputs[k], from);
  native.apply(result, source);
  session.confirm_links();
  for (int k = 0; k < count; k++) download(outputs[k], result, k, to, 1 / native.normalisation);
}

void apply_mat(const char* function, void* out, void* in, QudaInvertParam* param, bool squared) {
  in_session(function, param, [&](Session& session, QudaInvertParam& p) {
    apply(session, p, &out, &in, 1, [&](const DiracOperator& action) { return mat_operator(action, p, squared); });
  });
}

Parity agreed_parity(const DiracOperator& action, QudaParity parity) {
  action.lattice().context().comm.require_agreement("the parity", text_of(parity));
  return parity_of(parity);
}

// The clover term alone, without any twist, on each flavour.
NativeOperator clover_operator(Session& session, QudaInvertParam param, Parity parity, CloverPart part) {
  require_clover_type(param);
  param.dslash_type = QUDA_CLOVER_WILSON_DSLASH;
  return {1, 1,
          [plain = std::shared_ptr(make_dirac_operator(session, param)), parity, part](Field& out, const Field& in) {
            Field flavours = out.unfolded();
            dynamic_cast<const Wilson&>(*plain).apply_site_term(flavours, in.unfolded(), part, parity);
          }};
}

// D^dagger A^-dagger, the adjoint of A^-1 D.
NativeOperator adjoint_twisted_hop(const SchurOperator& action, Parity to) {
  return {1, 1, [&action, to](Field& out, const Field& in) {
            Field divided = in.like();
            action.apply_site_term(divided, in, CloverPart::inverse, opposite(to), {}, Dagger::yes);
            action.start(out, divided, to, {}, {.dagger = Dagger::yes});
          }};
}

} // namespace

NativeOperator hop_operator(const DiracOperator& action, const QudaInvertParam& param, QudaParity to) {
  if (family_of(param) == Family::twisted && dagger_of(param) == Dagger::yes && even_odd_form(param).symmetric)
    return adjoint_twisted_hop(dynamic_cast<const SchurOperator&>(action), agreed_parity(action, to));
  return {1, hop_normalisation(param),
          [&action, parity = agreed_parity(action, to), dagger = dagger_of(param)](Field& out, const Field& in) {
            action.hop(out, in, parity, dagger);
          }};
}

NativeOperator mat_operator(const DiracOperator& action, const QudaInvertParam& param, bool squared) {
  const bool one_parity = equation_of(param).one_parity;
  if (one_parity && squared) require_square_exists(param);
  std::shared_ptr<const LinearOperator> m = std::make_shared<FullOperator>(action);
  if (one_parity) m = std::make_shared<ReducedOperator>(action, even_odd_form(param));
  return {one_parity ? 1 : 2, operator_normalisation(param, {one_parity, squared}),
          [m, squared, dagger = dagger_of(param)](Field& out, const Field& in) {
            if (squared)
              m->apply_normal(out, in, {.dagger = dagger});
            else
              m->apply(out, in, {.dagger = dagger});
          }};
}

} // namespace quiver::api

using namespace quiver;
using namespace quiver::api;

void dslashQuda(void* out, void* in, QudaInvertParam* param, QudaParity parity) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) {
    apply(session, p, &out, &in, 1, [&](const DiracOperator& action) { return hop_operator(action, p, parity); });
  });
}

void dslashMultiSrcQuda(void** out, void** in, QudaInvertParam* param, QudaParity parity) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) {
    session.context.comm.require_agreement("the batch", QUIVER_MEMBER_WORD(p, num_src));
    apply(session, p, out, in, source_count(p),
          [&](const DiracOperator& action) { return hop_operator(action, p, parity); });
  });
}

void cloverQuda(void* out, void* in, QudaInvertParam* param, QudaParity parity, int inverse) {
  in_session(__func__, param, [&](Session& session, QudaInvertParam& p) {
    apply(session, p, &out, &in, 1, [&](const DiracOperator& action) {
      return clover_operator(session, p, agreed_parity(action, parity),
                             inverse != 0 ? CloverPart::inverse : CloverPart::term);
    });
  });
}

void MatQuda(void* out, void* in, QudaInvertParam* param) { apply_mat(__func__, out, in, param, false); }
void MatDagMatQuda(void* out, void* in, QudaInvertParam* param) { apply_mat(__func__, out, in, param, true); }
