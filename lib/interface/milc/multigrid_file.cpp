#include "interface/milc/multigrid_file.hpp"

#include "comm/shared_file.hpp"
#include "core/error.hpp"
#include "io/text.hpp"

#include <iterator>
#include <map>
#include <sstream>

namespace quiver::api::milc {
namespace {

// With a level among them, where there is one. 0 for an unknown key.
std::size_t values_of(const std::string& key) {
  constexpr std::array<std::pair<std::size_t, std::string_view>, 3> keys{
      {{1, " mg_levels verify_results preconditioner_precision optimized_kd use_mma allow_truncation "
           "dagger_approximation block_solver_batch_size deflate_n_ev deflate_n_kr deflate_max_restarts deflate_tol "
           "deflate_use_poly_acc deflate_a_min deflate_poly_deg deflate_vec_partfile deflate_block_size "},
       {2, " mg_verbosity nvec setup_inv setup_tol setup_maxiter setup_ca_basis_size mg_vec_infile mg_vec_outfile "
           "mg_vec_partfile coarse_solve_type coarse_solver coarse_solver_tol coarse_solver_maxiter "
           "coarse_solver_ca_basis_size smoother_type nu_pre nu_post "},
       {5, " geo_block_size "}}};
  for (const auto& [count, names] : keys)
    if (names.find(" " + key + " ") != std::string_view::npos) return count;
  return 0;
}

} // namespace

VectorFiles read_multigrid_file(const Context& context, const std::string& path) {
  constexpr std::int64_t most_bytes = 1 << 20;
  std::string text;
  context.comm.fail_together([&] {
    if (context.comm.rank() != 0) return;
    const InputFile file(path);
    require(file.size() <= most_bytes, "'{}' has {} bytes; a multigrid parameter file may have {}", path, file.size(),
            most_bytes);
    text = file.read_up_to(file.size(), 0);
  });
  context.comm.broadcast(text);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);

  std::map<int, std::string> inputs;
  std::map<int, std::string> outputs;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    number++;
    std::istringstream stream(line);
    const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
    if (words.empty() || words[0].starts_with('#')) continue;
    const std::size_t wanted = values_of(words[0]);
    if (wanted == 0 || words.size() <= wanted)
      context.log.warn(fmt::format("line {} of '{}' is skipped: '{}' {}", number, path, printable(words[0]),
                                   wanted == 0 ? "is not a key" : fmt::format("takes {} values", wanted)));
    else if (words[0] == "mg_vec_infile" || words[0] == "mg_vec_outfile")
      (words[0] == "mg_vec_infile" ? inputs : outputs)[parse_integer(words[1], path, "the level of " + words[0])] =
          words[2];
  }
  return {inputs.empty() ? "" : inputs.begin()->second, outputs.empty() ? "" : outputs.begin()->second};
}

} // namespace quiver::api::milc
