quiver_layer(gauge SOURCES smear_arrays.cpp KERNELS heatbath.cpp observables.cpp smearing.cpp transform.cpp USES fields)
