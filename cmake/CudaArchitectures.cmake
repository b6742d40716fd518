# Chooses CMAKE_CUDA_ARCHITECTURES: the user's, else that of the first GPU in this machine, else Hopper's.

find_package(CUDAToolkit 12.0 REQUIRED)
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE found ERROR_QUIET)
  if(found MATCHES "^([0-9]+)\\.([0-9])")
    set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  else()
    set(architecture 90)
    message(STATUS "No GPU found: building for sm_90. Set CMAKE_CUDA_ARCHITECTURES for another")
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architecture}-real CACHE STRING "GPU architectures to build for, 80 or later")
endif()

foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
  if(architecture MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 LESS 80)
    message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES holds ${architecture}; Quiver needs sm_80 (Ampere) or later")
  endif()
endforeach()
