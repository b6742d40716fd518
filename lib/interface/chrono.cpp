#include "interface/chrono.hpp"

#include "interface/guard.hpp"
#include "interface/translate.hpp"

namespace quiver::api {
namespace {

struct Histories {
  std::map<int, History> by_index;
};

} // namespace

Problem with_history(Problem problem, Session& session, const QudaInvertParam& param) {
  if (param.chrono_use_resident == 0 && param.chrono_make_resident == 0) return problem;
  if (problem.route == Route::normal_error)
    fail("chrono_use_resident and chrono_make_resident do not go with solve_type {}; choose a DIRECT or NORMOP solve",
         name_of(param.solve_type));
  require(param.chrono_index >= 0, "chrono_index is {}; it cannot be negative", param.chrono_index);
  if (param.chrono_make_resident != 0) {
    require(param.chrono_max_dim > 0, "chrono_max_dim is {}; chrono_make_resident needs it to be positive",
            param.chrono_max_dim);
    problem.keep_in_history = {.most = param.chrono_max_dim,
                               .format = device_format(param.chrono_precision, "chrono_precision"),
                               .replace_newest = param.chrono_replace_last != 0};
  }
  problem.guess_from_history = param.chrono_use_resident != 0;
  problem.history = &session.state<Histories>().by_index[param.chrono_index];
  return problem;
}

} // namespace quiver::api

using namespace quiver::api;

// Chroma calls this from destructors, which may run after endQuda.
void flushChronoQuda(int index) {
  guarded(__func__, [&] {
    if (!current_session()) return;
    auto& histories = current_session()->state<Histories>().by_index;
    if (index < 0)
      histories.clear();
    else
      histories.erase(index);
  });
}
