quiver_suite(two_level_test SOURCES automatic_test.cpp space_test.cpp LINK quiver_quarks quiver_reference MPI::MPI_CXX)
quiver_mpi_test(two_level_4_ranks 4 two_level_test --gtest_filter=*OnAnyGrid*)
