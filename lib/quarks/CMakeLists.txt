quiver_layer(quarks SOURCES inverse.cpp quarks.cpp USES gauge multigrid)
