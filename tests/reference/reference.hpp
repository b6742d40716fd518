// A plain implementation of the operators in double precision, which shares no code with the library.
//
// Fields are host arrays in the C API's layouts. They always cover the global lattice, on every rank: local_part cuts
// out what a rank hands to the library, and programs/ranks.hpp puts results together again.
#pragma once

#include "reference/clover.hpp"
#include "reference/fields.hpp"
#include "reference/fifth.hpp"
#include "reference/gamma.hpp"
#include "reference/gauge.hpp"
#include "reference/hop.hpp"
#include "reference/operator.hpp"
#include "reference/random.hpp"
#include "reference/twist.hpp"
