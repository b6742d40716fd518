#include "interface/to_eigenproblem.hpp"

#include "interface/translate.hpp"

#include <algorithm>
#include <cstring>

namespace quiver::api {
namespace {

std::string path_in(const char (&name)[256]) { return {name, strnlen(name, sizeof name)}; }

int not_negative(int value, const char* member) {
  require(required(value, member) >= 0, "{} is {}; it cannot be negative", member, value);
  return value;
}

// A 0 leaves the choice to the library.
Acceleration acceleration_of(const QudaEigParam& p) {
  Acceleration acceleration{not_negative(p.poly_deg, "poly_deg")};
  if (required(p.a_min, "a_min") != 0) acceleration.lower = p.a_min;
  if (required(p.a_max, "a_max") != 0) acceleration.upper = p.a_max;
  require(p.a_max == 0 || p.a_min < p.a_max,
          "a_min is {} and a_max is {}; the second must be larger, or 0 to have it estimated", p.a_min, p.a_max);
  return acceleration;
}

// A caller who names a file need not set up an eigensolver. These serve if its vectors must be replaced.
void take_hints(EigenSettings& s, const QudaEigParam& p, bool in_blocks) {
  if (p.n_kr > s.count) s.basis = p.n_kr;
  if (in_blocks) s.block = std::clamp(p.block_size, 1, largest_eigen_block);
  if (p.max_restarts > 0) s.max_restarts = p.max_restarts;
  s.acceleration = Acceleration{};
}

} // namespace

void require_eig_struct(const QudaEigParam& param) {
  require(!is_set(param.struct_size) || param.struct_size == sizeof param,
          "struct_size is {}, but this library's QudaEigParam has {} bytes; compile the program against this library's "
          "quda.h",
          param.struct_size, sizeof param);
}

bool is_on(QudaBoolean flag, const char* member) {
  return choose<bool>(flag, member, {{QUDA_BOOLEAN_FALSE, false}, {QUDA_BOOLEAN_TRUE, true}});
}

Format eigen_format(QudaPrecision precision) {
  return std::max(device_format(precision, "cuda_prec_eigensolver"), Format::f32);
}

EigenRequest eigen_request(const QudaEigParam& p) {
  const auto [arnoldi, in_blocks] = choose<std::pair<bool, bool>>(p.eig_type, "eig_type",
                                                                  {{QUDA_EIG_TR_LANCZOS, {false, false}},
                                                                   {QUDA_EIG_BLK_TR_LANCZOS, {false, true}},
                                                                   {QUDA_EIG_IR_ARNOLDI, {true, false}},
                                                                   {QUDA_EIG_BLK_IR_ARNOLDI, {true, true}}});
  EigenRequest request{.arnoldi = arnoldi,
                       .require_convergence = is_on(p.require_convergence, "require_convergence"),
                       .load = path_in(p.vec_infile),
                       .save = path_in(p.vec_outfile)};
  if (!request.save.empty()) request.save_bits = device_format(p.save_prec, "save_prec") == Format::f64 ? 64 : 32;

  EigenSettings& s = request.settings;
  s.spectrum = choose<Spectrum>(p.spectrum, "spectrum",
                                {{QUDA_SPECTRUM_SR_EIG, Spectrum::smallest_real},
                                 {QUDA_SPECTRUM_LR_EIG, Spectrum::largest_real},
                                 {QUDA_SPECTRUM_SM_EIG, Spectrum::smallest_modulus},
                                 {QUDA_SPECTRUM_LM_EIG, Spectrum::largest_modulus},
                                 {QUDA_SPECTRUM_SI_EIG, Spectrum::smallest_imag},
                                 {QUDA_SPECTRUM_LI_EIG, Spectrum::largest_imag}});
  s.count = required(p.n_conv, "n_conv");
  require(s.count >= 1, "n_conv is {}; there must be at least 1 eigenpair", s.count);
  s.tolerance = required(p.tol, "the eigensolver's tol");
  require(s.tolerance > 0, "the eigensolver's tol is {}; it must be positive", s.tolerance);
  if (!request.load.empty()) {
    take_hints(s, p, in_blocks);
    return request;
  }

  s.basis = not_negative(p.n_kr, "n_kr");
  require(
      s.basis == 0 || s.basis > s.count,
      "n_conv is {} and n_kr is {}; the Krylov space must be larger than the number of pairs, and twice as large is "
      "usual",
      s.count, s.basis);
  if (in_blocks) {
    s.block = required(p.block_size, "block_size");
    require(s.block >= 1 && s.block <= largest_eigen_block, "block_size is {}; it must be from 1 to {}", s.block,
            largest_eigen_block);
  }
  if (not_negative(p.max_restarts, "max_restarts") > 0) s.max_restarts = p.max_restarts;
  if (is_on(p.use_poly_acc, "use_poly_acc")) s.acceleration = acceleration_of(p);
  return request;
}

DeflationSpec deflation_spec(const QudaEigParam& p, Format format, double restart, bool has_space) {
  require(p.n_conv >= 1, "eig_param is set, but its n_conv is {}; there must be at least 1 eigenpair",
          text_of(p.n_conv));
  DeflationSpec spec{p.n_ev_deflate < 0 ? p.n_conv : p.n_ev_deflate, restart, format};
  require(spec.modes <= p.n_conv, "n_ev_deflate is {}, but n_conv is only {}", spec.modes, p.n_conv);
  try {
    spec.eigenproblem = eigen_request(p);
  } catch (const Error& error) {
    if (!has_space) throw;
    if (is_set(p.tol) && p.tol > 0) spec.fault = error.what();
  }
  return spec;
}

} // namespace quiver::api
