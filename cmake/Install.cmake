# cmake --install: include/, lib/ and bin/ under a prefix that can be moved afterwards. MILC's makefile wants lib, never
# lib64.

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include COMPONENT library FILES_MATCHING PATTERN "*.h")
install(FILES ${PROJECT_BINARY_DIR}/include/quda_define.h DESTINATION include COMPONENT library)

# The library remembers where MPI and the CUDA libraries were found, since clients link with -lquda alone.
set_target_properties(quda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS quda LIBRARY DESTINATION lib COMPONENT library)

# Every program that one of these folders declares.
set(folders tools)
if(QUIVER_BUILD_TESTS)
  list(APPEND folders tests/programs)
endif()
foreach(folder IN LISTS folders)
  get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} RUNTIME DESTINATION bin COMPONENT programs)
    endif()
  endforeach()
endforeach()
