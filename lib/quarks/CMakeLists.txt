quiver_layer(quarks SOURCES inverse.cpp quarks.cpp remainder.cpp walls.cpp KERNELS time_slices.cpp USES gauge multigrid)
