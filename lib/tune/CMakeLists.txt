include(${PROJECT_SOURCE_DIR}/cmake/KernelFingerprint.cmake)
set(fingerprint ${CMAKE_CURRENT_BINARY_DIR}/fingerprint.cpp)
quiver_kernel_fingerprint(${fingerprint})

quiver_layer(tune
  SOURCES cache.cpp cache_format.cpp folder.cpp launch_rules.cpp profile.cpp search.cpp tuner.cpp ${fingerprint}
  USES core targets comm
  PRIVATE ZLIB::ZLIB)
set_source_files_properties(profile.cpp PROPERTIES COMPILE_DEFINITIONS QUIVER_PROJECT_VERSION="${PROJECT_VERSION}")
