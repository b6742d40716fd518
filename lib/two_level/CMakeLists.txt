quiver_layer(two_level
  SOURCES block_space.cpp cycle.cpp mode_space.cpp plan.cpp two_level.cpp
  KERNELS wide_operator.cpp
  USES multigrid)
