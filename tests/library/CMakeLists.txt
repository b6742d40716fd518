quiver_suite(library_tests
  SOURCES blas_guard_test.cpp codec_test.cpp geometry_test.cpp options_test.cpp pool_test.cpp random_test.cpp
          sum_test.cpp transfer_test.cpp
  LINK quiver_blas)
