quiver_layer(gauge KERNELS heatbath.cpp observables.cpp smearing.cpp transform.cpp USES fields)
