// computeKSLinkQuda, which reads and changes no resident field.
#include "gauge/smear_arrays.hpp"
#include "interface/guard.hpp"
#include "interface/translate.hpp"

using namespace quiver::api;

void computeKSLinkQuda(void* fat_links, void* long_links, void* unitarized_links, void* links, double* coefficients,
                       QudaGaugeParam* param) {
  in_session(__func__, param, [&](Session& session, QudaGaugeParam& p) {
    quiver::smear_arrays({fat_links, long_links, unitarized_links}, links, session.lattice_for(p), link_layout(p),
                         weights_of(coefficients));
  });
}
