// Calls that later versions of MILC link to even if a run never makes them. Other missing calls are left undefined, so
// that a build which would need them fails at once.
#include "interface/milc/params.hpp"

namespace {

void refuse(const char* function, const char* reason) {
  quiver::api::guarded(function, [&] { quiver::fail("{}", reason); });
}

constexpr const char* no_deflation =
    "eigenvectors and deflation are not supported; ask for no eigenpairs in MILC's input";

} // namespace

void qudaLoadDeflationSpace(int, int, const void*, const void*, double, QudaInvertArgs_t, QudaEigensolverArgs_t, void**,
                            QudaMilcEigLoad) {
  refuse(__func__, no_deflation);
}

void qudaGetDeflationSpace(void**, double*, QudaParity, int) { refuse(__func__, no_deflation); }
void qudaProject(int, void**, void**, int, int, QudaParity) { refuse(__func__, no_deflation); }

void qudaExactCurrent(int, int, const void*, const void*, const void*, int, void*, QudaInvertArgs_t,
                      QudaEigensolverArgs_t, void*, void*, int) {
  refuse(__func__, no_deflation);
}

void qudaExactSeaLoop(int, int, const void*, const void*, const void*, const void*, QudaEigensolverArgs_t, void*) {
  refuse(__func__, no_deflation);
}

void eigensolveQuda(void**, QuiverComplex*, QudaEigParam*) { refuse(__func__, no_deflation); }

void qudaGaugeFixingOVR(int, unsigned int, int, int, double, double, unsigned int, unsigned int, QudaMILCSiteArg_t*) {
  refuse(__func__,
         "gauge fixing is not supported; build MILC without USE_GAUGEFIX_OVR_GPU, so that it does this itself");
}
