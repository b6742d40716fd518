#include "interface/member_names.hpp"

#include "interface/translate.hpp"

#include <map>

namespace quiver::api {

std::string c_name(std::string_view member) {
  static const std::map<std::string_view, std::string_view> names{
      {"action", "dslash_type"},
      {"m5", "-m5"},
      {"ls", "Ls"},
      {"b5", "b_5"},
      {"c5", "c_5"},
      {"directions", "laplace3D"},
      {"even_odd", "matpc_type"},
      {"precision", "cuda_prec"},
      {"guess", "use_init_guess"},
      {"shifts", "offset"},
      {"tolerance", "tol"},
      {"max_iterations", "maxiter"},
      {"heavy_quark_tolerance", "tol_hq"},
      {"heavy_quark_interval", "heavy_quark_check"},
      {"shift_tolerances", "tol_offset"},
      {"shift_heavy_quark_tolerances", "tol_hq_offset"},
      {"solver", "inv_type"},
      {"sloppy", "cuda_prec_sloppy"},
      {"polishing", "cuda_prec_refinement_sloppy"},
      {"krylov_size", "gcrNkrylov"},
      {"sources", "deflation_grid"},
      {"lambda_min", "ca_lambda_min"},
      {"lambda_max", "ca_lambda_max"},
      {"inner_solver", "inv_type_precondition"},
      {"inner_max_iterations", "maxiter_precondition"},
      {"inner_tolerance", "tol_precondition"},
      {"inner_sloppy", "cuda_prec_precondition"},
      {"inner_lambda_min", "ca_lambda_min_precondition"},
      {"inner_lambda_max", "ca_lambda_max_precondition"},
      {"schwarz_sweeps", "precondition_cycle"},
      {"deflate", "n_ev_deflate"},
      {"deflation_restart", "tol_restart"},
      {"eigen_precision", "cuda_prec_eigensolver"},
      {"guess_from_history", "chrono_use_resident"},
      {"history_length", "chrono_max_dim"},
      {"history_precision", "chrono_precision"},
      {"replace_newest", "chrono_replace_last"},
      {"count", "n_conv"},
      {"basis", "n_kr"},
      {"block", "block_size"},
      {"file_to_read", "vec_infile"},
      {"file_to_write", "vec_outfile"},
  };
  const auto found = names.find(member);
  return std::string(found != names.end() ? found->second : member);
}

void require_set(const Members& members) {
  for (const Member& member : members) {
    if (member.need == Need::none) continue;
    if (const auto* real = std::get_if<double*>(&member.value)) required(**real, c_name(member.name));
    if (const auto* whole = std::get_if<int*>(&member.value)) required(**whole, c_name(member.name));
  }
}

} // namespace quiver::api
