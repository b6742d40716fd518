quiver_layer(gauge KERNELS observables.cpp USES fields)
