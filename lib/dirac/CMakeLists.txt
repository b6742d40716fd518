quiver_layer(dirac
  SOURCES linear_operator.cpp stencil.cpp schur.cpp wilson.cpp staggered.cpp
  KERNELS wilson_double.cpp wilson_single.cpp wilson_half.cpp staggered_double.cpp staggered_single.cpp staggered_half.cpp
  USES blas)
