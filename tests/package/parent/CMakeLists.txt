# A project that builds Quiver as a part of itself: from -DQUIVER_FOLDER=CHECKOUT, or from -DQUIVER_URL=GIT_URL.
# Configuring fails if something of Quiver's leaks into it.
cmake_minimum_required(VERSION 3.22)
project(Parent LANGUAGES C CXX)

function(describe_settings result)
  get_directory_property(text COMPILE_OPTIONS)
  foreach(name BUILD_TYPE C_FLAGS CXX_FLAGS CXX_FLAGS_RELEASE CXX_STANDARD POSITION_INDEPENDENT_CODE
               RUNTIME_OUTPUT_DIRECTORY LIBRARY_OUTPUT_DIRECTORY)
    string(APPEND text " ${name}=${CMAKE_${name}}")
  endforeach()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

describe_settings(before)
if(QUIVER_URL)
  include(FetchContent)
  FetchContent_Declare(Quiver GIT_REPOSITORY ${QUIVER_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Quiver)
else()
  add_subdirectory(${QUIVER_FOLDER} quiver)
endif()
describe_settings(after)

if(NOT before STREQUAL after)
  message(FATAL_ERROR "The parent's settings were\n${before}\nand are now\n${after}")
endif()
if(TARGET example_solve OR TARGET quiver_reference OR EXISTS ${CMAKE_BINARY_DIR}/CPackConfig.cmake)
  message(FATAL_ERROR "The parent has got Quiver's examples, tests or packaging")
endif()

add_executable(c_client ${Quiver_SOURCE_DIR}/examples/solve.c)
target_link_libraries(c_client PRIVATE QUDA::quda m)
add_executable(cxx_client ${Quiver_SOURCE_DIR}/examples/solve.cpp)
target_link_libraries(cxx_client PRIVATE Quiver::quiver)
