add_compile_options(${sanitizer_options})

# From the bottom up: each layer includes only those before it.
foreach(layer core targets comm tune runtime fields blas gauge io dirac eigen solvers multigrid two_level quarks dynamics measure interface)
  add_subdirectory(${layer})
endforeach()
