quiver_layer(quarks SOURCES inverse.cpp quarks.cpp walls.cpp USES gauge multigrid)
