#include "interface/multi_source.hpp"

#include "interface/action.hpp"
#include "interface/meter.hpp"
#include "interface/outcome.hpp"
#include "interface/solver_settings.hpp"
#include "interface/translate.hpp"
#include "solvers/batches.hpp"

namespace quiver::api {

void invert_in_parts(Session& session, void* const* solutions, void* const* sources, QudaInvertParam& param,
                     const Invert& invert) {
  const Meter meter(session.context);
  const int count = source_count(param);
  require_solver_agreement(session.context.comm, param, count);
  const int parities = equation_of(param).one_parity ? 1 : 2;
  const int most = most_resident(new_vectors(*make_dirac_operator(session, param), param, parities, 0));
  if (count <= most) return invert(session, solutions, sources, count, param);

  const auto x = pointers_of(solutions, count, "solution");
  const auto b = pointers_of(sources, count, "source");
  param.iter = 0;
  std::vector<Ending> endings;
  in_parts(count, most, [&](int first, int size) {
    session.context.log.print(Verbosity::summarize, fmt::format("Sources {} to {} of {}, counted from 0 below", first,
                                                                first + size - 1, count));
    QudaInvertParam part = param;
    invert(session, &x[first], &b[first], size, part);
    param.iter = std::max(param.iter, part.iter);
    std::copy_n(part.true_res, size, param.true_res + first);
    std::copy_n(part.true_res_hq, size, param.true_res_hq + first);
    if (first == 0) std::ranges::copy(part.action, param.action);
    std::ranges::copy(last_outcome().endings, std::back_inserter(endings));
  });
  last_outcome().endings = endings;
  meter.report(param);
}

} // namespace quiver::api
