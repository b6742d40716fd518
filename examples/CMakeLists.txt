# This folder also builds by itself: cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(QuiverExamples LANGUAGES C CXX)

if(NOT TARGET Quiver::quiver)
  find_package(Quiver 0.1 REQUIRED)
endif()
find_package(MPI REQUIRED COMPONENTS C)

add_executable(example_solve solve.c)
target_link_libraries(example_solve PRIVATE QUDA::quda m)

add_executable(example_solve_mpi solve_mpi.c)
target_link_libraries(example_solve_mpi PRIVATE QUDA::quda MPI::MPI_C m)

add_executable(example_solve_cpp solve.cpp)
target_link_libraries(example_solve_cpp PRIVATE Quiver::quiver)
