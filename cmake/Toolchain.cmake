# Languages, flags and output folders.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Most of the time for a file goes to its headers, so a target's files are compiled several at a time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>") # under a parent project that names no build type

# The compiler may not fuse multiplies and adds on its own: it would do so differently in each variant of a kernel.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off>")
if(QUIVER_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

# lib/ and tools/ take these. The tests' own code does not, which halves the build. Instrumented code draws false warnings.
if(QUIVER_SANITIZE)
  set(sanitizer_options -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -w)
  add_link_options(-fsanitize=address,undefined)
else()
  set(sanitizer_options "")
endif()

string(TOUPPER "${QUDA_TARGET_TYPE}" QUDA_TARGET_TYPE)
if(NOT QUDA_TARGET_TYPE STREQUAL "HOST" AND NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
endif()
if(QUDA_TARGET_TYPE STREQUAL "AUTO")
  execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE gpus ERROR_QUIET)
  if(gpus MATCHES "^GPU" AND (CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
    set(QUDA_TARGET_TYPE CUDA)
  else()
    set(QUDA_TARGET_TYPE HOST)
  endif()
  message(STATUS "Building for the ${QUDA_TARGET_TYPE} target")
endif()

if(QUDA_TARGET_TYPE STREQUAL "CUDA")
  include(${CMAKE_CURRENT_LIST_DIR}/CudaArchitectures.cmake)
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake knows this itself only from 3.25.2 on
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--fmad=false;-Xfatbin=-compress-all>")
  # nvcc cannot evaluate fmt's checks of format strings. The host target makes them for the same sources.
  add_compile_definitions("$<$<COMPILE_LANGUAGE:CUDA>:FMT_CONSTEVAL=;FMT_USE_CONSTEXPR=1>")
elseif(QUDA_TARGET_TYPE STREQUAL "HOST")
  include(CheckCXXSourceRuns)
  if(NOT CMAKE_CROSSCOMPILING)
    check_cxx_source_runs([[int main() { return !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"); }]]
                          processor_has_avx2)
  endif()
  option(QUIVER_AVX2 "Build the host target for processors with AVX2 and FMA" ${processor_has_avx2})
  if(QUIVER_AVX2)
    string(APPEND CMAKE_CXX_FLAGS " -mavx2 -mfma") # for all files, since it changes how Eigen aligns its types
    # GCC would copy vectors of 32 bytes in halves, and the loads that follow would stall. That costs a hop a seventh.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
      add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-mmove-max=256;-mstore-max=256>")
    endif()
  endif()
else()
  message(FATAL_ERROR "QUDA_TARGET_TYPE is '${QUDA_TARGET_TYPE}'; choose CUDA, HOST or AUTO")
endif()
