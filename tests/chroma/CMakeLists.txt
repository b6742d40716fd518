quiver_suite(chroma_tests SOURCES header_test.cpp solver_test.cpp ../api/fixture.cpp
             LINK quiver_interface quiver_reference MPI::MPI_CXX)
set_source_files_properties(header_test.cpp solver_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
quiver_mpi_test(chroma_tests_2_ranks 2 chroma_tests)

add_executable(chroma_qmp_job qmp_job.cpp)
target_link_libraries(chroma_qmp_job PRIVATE quda quiver_reference MPI::MPI_CXX)
quiver_mpi_test(chroma_qmp_one_rank 1 chroma_qmp_job undeclared)
quiver_mpi_test(chroma_qmp_grid 2 chroma_qmp_job whole)
quiver_mpi_test(chroma_qmp_two_jobs 4 chroma_qmp_job halves)
quiver_mpi_test(chroma_qmp_no_topology 2 chroma_qmp_job undeclared)
set_tests_properties(chroma_qmp_no_topology PROPERTIES PASS_REGULAR_EXPRESSION "QMP has 2 ranks.*-geom X Y Z T")
