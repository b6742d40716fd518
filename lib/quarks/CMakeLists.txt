quiver_layer(quarks
  SOURCES arrays.cpp kept_modes.cpp members.cpp memory.cpp operator_spec.cpp passes.cpp quarks.cpp remainder.cpp
          solver.cpp solver_spec.cpp spectrum.cpp to_settings.cpp walls.cpp
  KERNELS time_slices.cpp
  USES gauge multigrid)
