// Compiled as strict C99, as MILC is.
#include <quda_milc_interface.h>

double plaquette_from_c(void* links) {
  QudaMILCSiteArg_t fields;
  fields.site = NULL;
  fields.link = links;
  double plaquette[3];
  qudaPlaquettePhased(2, plaquette, &fields, 0);
  return plaquette[0];
}
