// MILC's deflation spaces, one for each parity: low modes of 4 m^2 - D^2.
#include "blas/blas.hpp"
#include "eigen/files.hpp"
#include "eigen/subspace.hpp"
#include "interface/action.hpp"
#include "interface/deflation.hpp"
#include "interface/eigen_settings.hpp"
#include "interface/milc/staggered.hpp"

#include <cstring>

namespace quiver::api::milc {
namespace {

struct ParitySpaces {
  std::array<QudaEigParam, 2> eig{newQudaEigParam(), newQudaEigParam()}; // with the handles
};

QudaEigParam& eig_param_of(Session& session, Parity parity) {
  return session.state<ParitySpaces>().eig[index_of(parity)];
}

void*& handle_of(Session& session, Parity parity) { return eig_param_of(session, parity).preserve_deflation_space; }

void replace_space(Session& session, Parity parity, Deflation space) {
  session.state<KeptSpaces>().drop(handle_of(session, parity));
  handle_of(session, parity) = session.state<KeptSpaces>().keep(std::move(space));
}

// Null if there is none for the present lattice.
Deflation* space_of(Session& session, Parity parity) {
  const void* handle = handle_of(session, parity);
  Deflation* space = handle != nullptr ? &session.state<KeptSpaces>().at(handle) : nullptr;
  return space != nullptr && space->vectors().lattice() == lattice_of(session) ? space : nullptr;
}

Deflation lowest_of(Session& session, Parity parity, int count) {
  const Deflation* space = space_of(session, parity);
  const int held = space != nullptr ? space->vectors().size() : 0;
  require(count >= 1, "{} modes were asked for; there must be at least 1", count);
  if (space == nullptr || count > held)
    fail("{} modes were asked for, but the deflation space of the {} sites has {}; call qudaLoadDeflationSpace first",
         count, parity == Parity::even ? "even" : "odd", held);
  return space->lowest(count);
}

void copy_path(char (&to)[256], const char (&from)[512], const char* member) {
  const std::size_t length = strnlen(from, sizeof from);
  require(length < sizeof to, "{} has {} characters; the limit is {}", member, length, sizeof to - 1);
  std::copy_n(from, length + 1, to);
}

// The operator and the end of its spectrum are implied.
void take_settings(QudaEigParam& eig, QudaInvertParam& param, const QudaEigensolverArgs_t& args) {
  eig.eig_type = args.block_size > 1 ? QUDA_EIG_BLK_TR_LANCZOS : QUDA_EIG_TR_LANCZOS;
  eig.spectrum = QUDA_SPECTRUM_SR_EIG;
  eig.preserve_deflation = QUDA_BOOLEAN_TRUE;
  eig.block_size = args.block_size;
  eig.n_conv = args.n_conv;
  eig.n_ev_deflate = args.n_ev_deflate;
  eig.n_kr = args.n_kr;
  eig.tol = args.tol;
  eig.max_restarts = args.max_restarts;
  eig.require_convergence = args.require_convergence;
  eig.use_poly_acc = args.use_poly_acc;
  eig.poly_deg = args.poly_deg;
  eig.a_min = args.a_min;
  eig.a_max = args.a_max;
  eig.save_prec = args.save_prec;
  copy_path(eig.vec_infile, args.vec_infile, "vec_infile");
  copy_path(eig.vec_outfile, args.vec_outfile, "vec_outfile");
  param.cuda_prec_eigensolver = args.prec_eigensolver;
  param.tol_restart = args.tol_restart;
}

Deflation measured_space(const DiracOperator& action, Parity parity, const Field& vectors) {
  const Eigenpairs pairs = eig::measure(ReducedOperator(action, {parity}), vectors);
  for (int k = 0; k < vectors.size(); k++)
    require(std::isfinite(pairs.residuals[k]), "eigenvector {} is zero on the {} sites, or is not finite", k,
            parity == Parity::even ? "even" : "odd");
  return Deflation(pairs);
}

// D takes an eigenvector of one parity to one of the other, with the same eigenvalue. Empty if there is a zero mode.
std::optional<Deflation> hopped_space(const DiracOperator& action, Parity to, const Deflation& other) {
  const Field vectors = other.vectors().like();
  for (int first = 0; first < vectors.size(); first += eig::vectors_at_once) {
    Field part = vectors.part(first, std::min(eig::vectors_at_once, vectors.size() - first));
    action.hop(part, other.vectors().part(first, part.size()), to, Dagger::no);
    if (std::ranges::min(blas::norm2(part)) <= square(std::max(10 * epsilon(part.format()), 1e-10))) return {};
  }
  return measured_space(action, to, vectors);
}

// Reads or computes a space. MILC's files hold the even sites, whichever parity it asks for first.
Deflation fresh_space(const DiracOperator& action, QudaEigParam eig, const QudaInvertParam& param) {
  const Parity parity = even_odd_form(param).parity;
  const Field like(action.lattice(), action.shape(1), eigen_format(param), 0);
  const EigenRequest request = eigen_request(like.context().comm, eig);
  Parity in_file = request.save.empty() ? parity : Parity::even;
  if (!request.load.empty())
    in_file = describe_vectors(request.load, like.context().comm).set.parity.value_or(Parity::even);
  if (in_file != parity) {
    QudaInvertParam other = param;
    other.matpc_type = in_file == Parity::even ? QUDA_MATPC_EVEN_EVEN : QUDA_MATPC_ODD_ODD;
    if (auto hopped = hopped_space(action, parity, new_space(ReducedOperator(action, {in_file}), like, eig, other)))
      return std::move(*hopped);
    eig.vec_infile[0] = eig.vec_outfile[0] = '\0';
  }
  return new_space(ReducedOperator(action, {parity}), like, eig, param);
}

void load_space(Session& session, const QudaInvertParam& param, void** arrays, QudaMilcEigLoad how) {
  session.confirm_links();
  const Parity parity = even_odd_form(param).parity;
  const QudaEigParam& eig = eig_param_of(session, parity);
  const std::unique_ptr<DiracOperator> action = make_dirac_operator(session, param);
  const Field like(action->lattice(), action->shape(1), eigen_format(param), 0);
  if (how == QUDA_MILC_EIG_FROM_OTHER_PARITY) {
    if (auto hopped = hopped_space(*action, parity, lowest_of(session, opposite(parity), eig.n_conv)))
      return replace_space(session, parity, std::move(*hopped));
    fail("the other parity has a zero mode of D, which does not carry over; use QUDA_MILC_EIG_COMPUTE");
  }
  if (how == QUDA_MILC_EIG_COMPUTE) {
    session.state<KeptSpaces>().drop(handle_of(session, parity)); // to make room
    return replace_space(session, parity, fresh_space(*action, eig, param));
  }
  require(how == QUDA_MILC_EIG_LOAD, "the way to load the space is {}, which is no QudaMilcEigLoad",
          static_cast<int>(how));
  require(eig.n_conv >= 1 && eig.n_conv <= largest_eigen_basis, "n_conv is {}; it must be from 1 to {}", eig.n_conv,
          largest_eigen_basis);
  const std::vector<void*> halves = halves_of(session, arrays, eig.n_conv, "eigenvector", param, parity);
  Field vectors = like.like(like.format(), eig.n_conv);
  for (int k = 0; k < eig.n_conv; k++) upload(vectors, k, halves[k], input_layout(param));
  replace_space(session, parity, measured_space(*action, parity, vectors));
}

} // namespace

void with_deflation(Session& session, QudaInvertParam& param, const QudaEigensolverArgs_t& args,
                    const std::function<void()>& solve) {
  const Parity parity = even_odd_form(param).parity;
  QudaEigParam& eig = eig_param_of(session, parity);
  take_settings(eig, param, args);
  eig.n_conv = std::max(eig.n_conv, eig.n_ev_deflate);
  param.eig_param = &eig;

  if (space_of(session, parity) == nullptr) session.confirm_links(); // before a new space is found, and saved
  const auto large_enough = [&](Parity sites) {
    Deflation* space = space_of(session, sites);
    return space != nullptr && space->vectors().size() >= eig.n_ev_deflate ? space : nullptr;
  };
  Deflation* other = large_enough(opposite(parity));
  const bool has_file = eig.tol > 0 && (eig.vec_infile[0] != '\0' || eig.vec_outfile[0] != '\0');
  if (other != nullptr || has_file) {
    const std::unique_ptr<DiracOperator> action = make_dirac_operator(session, param);
    const auto serves = [&](Deflation* space, Parity sites) {
      return space != nullptr && space->adapt(ReducedOperator(*action, {sites}));
    };
    if (!serves(large_enough(parity), parity)) {
      std::optional<Deflation> space;
      if (serves(other, opposite(parity))) space = hopped_space(*action, parity, *other);
      if (!space && has_file) {
        QudaEigParam files = eig;
        if (handle_of(session, parity) != nullptr) {
          session.context.log.print(Verbosity::summarize,
                                    "The kept deflation space does not suit this solve, and is replaced");
          files.vec_outfile[0] = '\0'; // it holds the space that the caller asked for
        }
        session.state<KeptSpaces>().drop(handle_of(session, parity)); // to make room
        space = fresh_space(*action, files, param);
      }
      if (space) replace_space(session, parity, std::move(*space));
    }
  }
  solve();
}

} // namespace quiver::api::milc

using namespace quiver;
using namespace quiver::api;
using namespace quiver::api::milc;

void qudaLoadDeflationSpace(int host_precision, int precision, const void* fat_links, const void* long_links,
                            double mass, QudaInvertArgs_t args, QudaEigensolverArgs_t deflation, void** vectors,
                            QudaMilcEigLoad how) {
  with_layout(__func__, [&](Session& session) {
    const LinkArrays links{host_precision, fat_links, long_links};
    QudaInvertParam param = staggered_param(links, precision, args.evenodd);
    param.mass = mass;
    take_settings(eig_param_of(session, parity_of(args.evenodd)), param, deflation);
    session.state<LinkCache>().use(session, links, false, [&] { load_space(session, param, vectors, how); });
  });
}

void qudaGetDeflationSpace(void** vectors, double* eigenvalues, QudaParity parity, int count) {
  with_layout(__func__, [&](Session& session) {
    const Deflation space = lowest_of(session, parity_of(parity), count);
    if (vectors != nullptr)
      for (int k = 0; void* array : pointers_of(vectors, count, "eigenvector"))
        download(array, space.vectors(), k++, {.format = space.vectors().format()});
    if (eigenvalues != nullptr) std::ranges::copy(space.values(), eigenvalues);
  });
}

void qudaProject(int precision, void** sources, void** results, int count, int modes, QudaParity parity) {
  with_layout(__func__, [&](Session& session) {
    require(count >= 1, "there are {} sources; there must be at least 1", count);
    const Deflation space = lowest_of(session, parity_of(parity), modes);
    const QudaInvertParam param = invert_param(precision, precision);
    const SpinorLayout layout{.format = device_format(param.cpu_prec, "the precision")};
    const std::vector<void*> from = halves_of(session, sources, count, "source", param, parity_of(parity));
    const std::vector<void*> to = halves_of(session, results, count, "result", param, parity_of(parity));
    for (int first = 0; first < count; first += eig::vectors_at_once) {
      Field x = space.vectors().like(Format::f64, std::min(eig::vectors_at_once, count - first));
      for (int k = 0; k < x.size(); k++) upload(x, k, from[first + k], layout);
      space.project_out(x);
      space.project_out(x); // what the vectors' own overlaps left
      for (int k = 0; k < x.size(); k++) download(to[first + k], x, k, layout);
    }
  });
}

void qudaCleanUpDeflationSpace() {
  guarded(__func__, [] {
    if (Session* session = current_session().get())
      for (const Parity parity : {Parity::even, Parity::odd})
        session->state<KeptSpaces>().drop(handle_of(*session, parity));
  });
}
