// The actions that the shared suites run on. A new one is a row here.
#pragma once

#include "api/fixture.hpp"

namespace quiver::test {

struct ActionCase {
  const char* name;
  QudaDslashType type;
  void (*adjust)(QudaInvertParam&) = [](QudaInvertParam&) {};
};

inline void as_doublet(QudaInvertParam& param) { param.twist_flavor = QUDA_TWIST_NONDEG_DOUBLET; }

// Complex, different on every slice, and on an odd number of slices.
inline void as_zmobius(QudaInvertParam& param) {
  param.Ls = 3;
  for (int s = 0; s < param.Ls; s++)
    set_mobius_slice(param, s, {1.2 + 0.3 * s, 0.3 - 0.25 * s}, {0.2 + 0.2 * s, 0.1 * s - 0.15});
}

inline const std::array action_cases{
    ActionCase{"wilson", QUDA_WILSON_DSLASH},
    ActionCase{"clover", QUDA_CLOVER_WILSON_DSLASH},
    ActionCase{"staggered", QUDA_STAGGERED_DSLASH},
    ActionCase{"asqtad", QUDA_ASQTAD_DSLASH},
    ActionCase{"twisted_mass", QUDA_TWISTED_MASS_DSLASH},
    ActionCase{"twisted_clover", QUDA_TWISTED_CLOVER_DSLASH, [](QudaInvertParam& param) { param.tm_rho = 0.4; }},
    ActionCase{"twisted_doublet", QUDA_TWISTED_MASS_DSLASH, as_doublet},
    ActionCase{"twisted_clover_doublet", QUDA_TWISTED_CLOVER_DSLASH, as_doublet},
    ActionCase{"hasenbusch", QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH},
    ActionCase{"domain_wall", QUDA_DOMAIN_WALL_DSLASH},
    ActionCase{"domain_wall_4d", QUDA_DOMAIN_WALL_4D_DSLASH, [](QudaInvertParam& param) { param.Ls = 2; }},
    ActionCase{"mobius", QUDA_MOBIUS_DWF_DSLASH},
    ActionCase{"zmobius", QUDA_MOBIUS_DWF_DSLASH, as_zmobius},
    ActionCase{"laplace", QUDA_LAPLACE_DSLASH},
    ActionCase{"laplace_3d", QUDA_LAPLACE_DSLASH, [](QudaInvertParam& param) { param.laplace3D = 3; }}};

inline std::string name_of_action(const testing::TestParamInfo<ActionCase>& info) { return info.param.name; }
inline void PrintTo(const ActionCase& action, std::ostream* out) { *out << action.name; }

} // namespace quiver::test
