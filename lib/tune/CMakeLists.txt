include(${PROJECT_SOURCE_DIR}/cmake/KernelFingerprint.cmake)
set(fingerprint ${CMAKE_CURRENT_BINARY_DIR}/fingerprint.cpp)
quiver_kernel_fingerprint(${fingerprint})

quiver_layer(tune
  SOURCES cache.cpp cache_format.cpp folder.cpp launch_rules.cpp profile.cpp search.cpp tuner.cpp ${fingerprint}
  USES core targets comm
  PRIVATE ZLIB::ZLIB)
target_compile_definitions(quiver_tune PRIVATE QUIVER_PROJECT_VERSION="${PROJECT_VERSION}")
# It changes with every source of the library.
set_source_files_properties(${fingerprint} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
