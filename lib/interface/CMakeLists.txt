include(${PROJECT_SOURCE_DIR}/cmake/PublicHeaders.cmake)

# An object library, so that the test programs can reach what libquda.so hides.
add_library(
  quiver_interface OBJECT
  additions.cpp
  benchmark.cpp
  caller_vectors.cpp
  client_memory.cpp
  clover.cpp
  contractions.cpp
  dense.cpp
  dynamics.cpp
  eigensolve.cpp
  file_links.cpp
  forces.cpp
  gauge.cpp
  gauge_call.cpp
  guard.cpp
  invert.cpp
  link_measurements.cpp
  measured_links.cpp
  member_names.cpp
  multigrid.cpp
  normalisation.cpp
  operators.cpp
  param_defaults.cpp
  param_log.cpp
  param_names.cpp
  param_print.cpp
  quark_forces.cpp
  quark_measurements.cpp
  resident.cpp
  session.cpp
  smearing.cpp
  start.cpp
  to_eigenproblem.cpp
  to_operator.cpp
  to_solver.cpp
  translate.cpp)
target_sources(quiver_interface PRIVATE milc/clover.cpp milc/currents.cpp milc/dynamics.cpp milc/forces.cpp
                                        milc/link_cache.cpp milc/measure.cpp milc/multigrid.cpp
                                        milc/multigrid_file.cpp milc/params.cpp milc/quark_measurements.cpp
                                        milc/site_fields.cpp milc/spaces.cpp milc/staggered.cpp milc/start.cpp)
target_link_libraries(quiver_interface PUBLIC quiver_headers quiver_dynamics quiver_measure)
set_target_properties(quiver_interface PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(quiver_interface PRIVATE QUIVER_PROJECT_VERSION="${PROJECT_VERSION}")

add_library(quda SHARED cxx/fields.cpp cxx/solver.cpp cxx/spectrum.cpp)
target_link_libraries(quda PUBLIC $<BUILD_INTERFACE:quiver_headers> PRIVATE quiver_interface)
# The public C++ classes have the names of internal ones, so the files that define them are compiled apart.
set_target_properties(quda PROPERTIES UNITY_BUILD OFF VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Only the public API is exported, so a client's own CUDA runtime or fmt cannot clash with ours.
target_link_options(quda PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined
                                 LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The same library, for clients of the C++ API.
add_library(quiver_library INTERFACE)
target_link_libraries(quiver_library INTERFACE quda)
target_compile_features(quiver_library INTERFACE cxx_std_20)
set_target_properties(quiver_library PROPERTIES EXPORT_NAME quiver)

# The names that the installed packages give them.
add_library(QUDA::quda ALIAS quda)
add_library(Quiver::quiver ALIAS quiver_library)
