quiver_layer(eigen
  SOURCES arnoldi.cpp chebyshev.cpp deflation.cpp density.cpp files.cpp krylov_space.cpp lanczos.cpp plan.cpp request.cpp
          rough_modes.cpp small_problems.cpp subspace.cpp tridiagonal.cpp
  USES dirac io)
# Eigen's decompositions take most of this layer's time to compile.
set_source_files_properties(small_problems.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
