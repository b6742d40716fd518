quiver_suite(library_tests
  SOURCES blas_guard_test.cpp codec_test.cpp ends_within_test.cpp geometry_test.cpp options_test.cpp pool_test.cpp
          random_test.cpp reduction_test.cpp sharing_test.cpp sum_test.cpp transfer_test.cpp transport_test.cpp
  LINK quiver_blas MPI::MPI_CXX)
quiver_mpi_test(library_tests_4_ranks 4 library_tests --gtest_filter=LentMemory.*:HaloBuffers.*:DeviceMemory.*:*/SumsOverRanks.*:*Transport.*)
quiver_mpi_test(library_tests_2_ranks 2 library_tests --gtest_filter=*Transport.*)
add_test(NAME empty_filter_fails COMMAND library_tests --gtest_filter=Use.*:NoSuchSuite.*)
set_tests_properties(empty_filter_fails PROPERTIES PASS_REGULAR_EXPRESSION "'NoSuchSuite.\\*' .* selects no test")
