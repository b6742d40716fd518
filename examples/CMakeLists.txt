foreach(example solve solve_mpi)
  add_executable(example_${example} ${example}.c)
  target_link_libraries(example_${example} PRIVATE quda m)
endforeach()
target_link_libraries(example_solve_mpi PRIVATE MPI::MPI_CXX) # which holds the C API too
