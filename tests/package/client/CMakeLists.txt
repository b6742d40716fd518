# A C project that asks for QUDA and has never heard of Quiver.
cmake_minimum_required(VERSION 3.22)
project(Client LANGUAGES C)

find_package(QUDA 1.1 REQUIRED)
if(NOT DEFINED QUDA_TARGET_CUDA OR QUDA_TARGET_HIP)
  message(FATAL_ERROR "The package does not say which target it was built for")
endif()
add_executable(milc_client milc_client.c)
target_link_libraries(milc_client PRIVATE QUDA::quda)
