# The target quiver_headers: the headers in include/, and the generated quda_define.h.

add_library(quiver_headers INTERFACE)
target_include_directories(quiver_headers INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)
configure_file(${PROJECT_SOURCE_DIR}/cmake/quda_define.h.in ${PROJECT_BINARY_DIR}/include/quda_define.h @ONLY)

# With these copies the build folder serves as an install prefix. Editing a header makes CMake run again.
configure_file(${PROJECT_SOURCE_DIR}/include/quiver/quiver.hpp ${PROJECT_BINARY_DIR}/include/quiver/quiver.hpp COPYONLY)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
set(enums "")
foreach(header IN LISTS headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include COPYONLY)
  if(header MATCHES "(milc_interface|/quiver).h$") # quda.h does not include them
    continue()
  endif()
  file(READ ${header} text)
  string(REGEX REPLACE "//[^\n]*" "" text "${text}")
  string(REGEX MATCHALL "typedef enum [^}]*} [A-Za-z0-9_]+" found "${text}")
  list(APPEND enums ${found})
endforeach()

# The names of the enumerators, for lib/interface/param_names.hpp.
set(tables "")
foreach(enum IN LISTS enums)
  string(REGEX MATCH "{(.*)} (.*)" enum "${enum}")
  set(type ${CMAKE_MATCH_2})
  string(REGEX REPLACE "=[^,]*" "" names "${CMAKE_MATCH_1}")
  string(REGEX REPLACE "([A-Za-z0-9_]+)" "{\\1, \"\\1\"}" entries "${names}")
  string(APPEND tables "template <> struct Enumerators<${type}> {\n"
                       "  static constexpr std::string_view type = \"${type}\";\n"
                       "  static constexpr Enumerator all[] = {${entries}};\n};\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/internal/enumerators.inc CONTENT "${tables}")
