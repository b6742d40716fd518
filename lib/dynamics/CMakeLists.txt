quiver_layer(dynamics KERNELS hmc.cpp wilson_gauge.cpp USES gauge)
