include(${PROJECT_SOURCE_DIR}/cmake/PublicHeaders.cmake)

# An object library, so that the test programs can reach what libquda.so hides.
add_library(
  quiver_interface OBJECT
  action.cpp
  benchmark.cpp
  chrono.cpp
  clover.cpp
  gauge.cpp
  guard.cpp
  invert.cpp
  multi_shift.cpp
  multi_source.cpp
  operators.cpp
  param_defaults.cpp
  param_log.cpp
  param_names.cpp
  param_print.cpp
  session.cpp
  smearing.cpp
  solver_settings.cpp
  start.cpp
  translate.cpp)
target_sources(quiver_interface PRIVATE milc/clover.cpp milc/link_cache.cpp milc/measure.cpp milc/params.cpp
                                        milc/staggered.cpp milc/start.cpp milc/unsupported.cpp)
target_link_libraries(quiver_interface PUBLIC quiver_headers quiver_gauge quiver_solvers)
set_target_properties(quiver_interface PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(quda SHARED)
target_link_libraries(quda PUBLIC quiver_headers PRIVATE quiver_interface)
set_target_properties(quda PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# Only the C API is exported, so a client's own CUDA runtime or fmt cannot clash with ours. The standard library's
# templates ignore hidden visibility; the version script hides them with every other C++ name.
file(CONFIGURE OUTPUT exports.map CONTENT "{ local: _Z*; };\n")
target_link_options(quda PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined
                                 LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
