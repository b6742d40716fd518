// Calls that later versions of MILC link to even if a run never makes them. Other missing calls are left undefined, so
// that a build which would need them fails at once.
#include "interface/milc/params.hpp"

namespace {

void refuse(const char* function, const char* reason) {
  quiver::api::guarded(function, [&] { quiver::fail("{}", reason); });
}

constexpr const char* no_currents =
    "low-mode currents are not supported; build MILC without WANT_CURRENT_GPU, so that it computes them itself";

} // namespace

void qudaExactCurrent(int, int, const void*, const void*, const void*, int, void*, QudaInvertArgs_t,
                      QudaEigensolverArgs_t, void*, void*, int) {
  refuse(__func__, no_currents);
}

void qudaExactSeaLoop(int, int, const void*, const void*, const void*, const void*, QudaEigensolverArgs_t, void*) {
  refuse(__func__, no_currents);
}

void qudaGaugeFixingOVR(int, unsigned int, int, int, double, double, unsigned int, unsigned int, QudaMILCSiteArg_t*) {
  refuse(__func__,
         "gauge fixing is not supported; build MILC without USE_GAUGEFIX_OVR_GPU, so that it does this itself");
}
