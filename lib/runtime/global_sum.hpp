#pragma once

#include "comm/communicator.hpp"

namespace quiver {

// Adds exact sums (targets/exact_sum.hpp) over all ranks as integers, and rounds only the totals. So those depend
// neither on the order of the ranks nor on which of them held a term. Collective.
//
// Sum v has the limbs from number v * limbs_per_sum on. Only those whose bit is set in occupied[v] are read.
std::vector<double> sum_over_ranks(const Communicator& comm, std::span<const std::uint64_t> occupied,
                                   const std::int64_t* limbs);

} // namespace quiver
