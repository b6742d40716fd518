quiver_layer(dirac
  SOURCES linear_operator.cpp dirac_operator.cpp stencil.cpp hop_launch.cpp hop_exchange.cpp schur.cpp wilson.cpp
          staggered.cpp cells.cpp fifth_matrix.cpp domain_wall.cpp mobius.cpp coarsenable.cpp
  KERNELS wilson_double.cpp wilson_single.cpp wilson_half.cpp staggered_double.cpp staggered_single.cpp staggered_half.cpp
          site_term.cpp twisted_hop.cpp doublet.cpp hasenbusch.cpp fifth_kernels.cpp fused_hop.cpp laplace.cpp shift.cpp
          gamma_5.cpp
  USES blas)
