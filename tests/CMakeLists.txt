# quiver_suite(NAME SOURCES ... LINK ...) builds a GoogleTest program, which ctest runs as one test.
function(quiver_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LINK")
  add_executable(${name} ${suite_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${suite_LINK} GTest::gmock GTest::gtest_main)
  quiver_compile_as_suite(${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# GoogleTest's headers are slow to read and its macros to optimise, and a suite spends its time in the library.
function(quiver_compile_as_suite name)
  target_compile_options(${name} PRIVATE -O0 -Wno-error=invalid-pch)
  target_precompile_headers(${name} REUSE_FROM quiver_filter_check)
endfunction()

# quiver_mpi_test(NAME RANKS COMMAND...) runs a command, which may start with a target's name, on several ranks of this
# machine: as any user, and with more ranks than cores. Tests that launch jobs themselves use the two variables.
set(QUIVER_MPI_ENVIRONMENT
    OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_osc=sm)
set(QUIVER_MPIRUN ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
function(quiver_mpi_test name ranks)
  set(arguments ${ARGN})
  list(POP_FRONT arguments program)
  if(program STREQUAL "COMMAND")
    list(POP_FRONT arguments program)
  endif()
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  add_test(NAME ${name} COMMAND ${QUIVER_MPIRUN} ${ranks} ${program} ${arguments})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${QUIVER_MPI_ENVIRONMENT}" PROCESSORS ${ranks} TIMEOUT 900)
endfunction()

add_compile_definitions(QUIVER_DATA_FOLDER="${PROJECT_SOURCE_DIR}/tests/data")

if(QUIVER_SANITIZE) # Eigen chooses this allocator in instrumented code, whose matrices the tests free
  add_compile_definitions(EIGEN_MALLOC_ALREADY_ALIGNED=0)
endif()

set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # a precompiled header serves only files that are compiled alike
add_library(quiver_filter_check OBJECT support/filter_check.cpp)
target_include_directories(quiver_filter_check SYSTEM PRIVATE $<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(quiver_filter_check PRIVATE -O0 $<TARGET_PROPERTY:GTest::gtest,INTERFACE_COMPILE_OPTIONS>)
target_compile_definitions(quiver_filter_check PRIVATE $<TARGET_PROPERTY:GTest::gtest,INTERFACE_COMPILE_DEFINITIONS>)
target_precompile_headers(quiver_filter_check PRIVATE <complex> <filesystem> <fstream> <random> <span> <gmock/gmock.h>)
target_sources(GTest::gtest INTERFACE $<TARGET_OBJECTS:quiver_filter_check>)

foreach(folder reference programs comm tune io gauge library dirac api multigrid two_level solvers eigen milc chroma cli)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(cxx)
add_subdirectory(package)
if(CMAKE_BUILD_TYPE STREQUAL "Fuzz")
  add_subdirectory(fuzz)
endif()

# scripts/test gives each test one thread. These few run the kernels on two.
add_test(NAME threaded_library_tests COMMAND library_tests)
add_test(NAME threaded_operators COMMAND invert_test --dim 8 8 8 8 --dslash-type clover --compute-clover true --partition 9)
set_tests_properties(threaded_library_tests threaded_operators PROPERTIES ENVIRONMENT OMP_NUM_THREADS=2 PROCESSORS 2)
