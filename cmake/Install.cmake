# cmake --install: include/, lib/, bin/ and share/ under a prefix that can be moved afterwards. MILC's makefile wants
# lib, never lib64. The components are library, programs and benchmarks.

include(CMakePackageConfigHelpers)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/include/quda_define.h DESTINATION include COMPONENT library)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION share/doc/quiver COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/quiver COMPONENT library)

# The library remembers where MPI and the CUDA libraries were found, since clients link with -lquda alone.
set_target_properties(quda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS quda EXPORT QUDA LIBRARY DESTINATION lib COMPONENT library INCLUDES DESTINATION include)
install(TARGETS quiver_library EXPORT Quiver)

function(quiver_install_package name version)
  set(stem ${PROJECT_BINARY_DIR}/package/${name}Config)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/${name}Config.cmake.in ${stem}.cmake @ONLY)
  write_basic_package_version_file(${stem}Version.cmake VERSION ${version} COMPATIBILITY SameMajorVersion)
  install(FILES ${stem}.cmake ${stem}Version.cmake DESTINATION lib/cmake/${name} COMPONENT library)
  install(EXPORT ${name} NAMESPACE ${name}:: FILE ${name}Targets.cmake DESTINATION lib/cmake/${name} COMPONENT library)
endfunction()
quiver_install_package(QUDA 1.1.0) # the version whose API this is
quiver_install_package(Quiver ${PROJECT_VERSION})

configure_file(${PROJECT_SOURCE_DIR}/cmake/quiver.pc.in ${PROJECT_BINARY_DIR}/package/quiver.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/quiver.pc DESTINATION lib/pkgconfig COMPONENT library)

# Every program that the folder declares.
function(quiver_install_programs folder component)
  get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} RUNTIME DESTINATION bin COMPONENT ${component})
    endif()
  endforeach()
endfunction()
quiver_install_programs(tools programs)
if(QUIVER_BUILD_TESTS)
  quiver_install_programs(tests/programs benchmarks)
endif()
