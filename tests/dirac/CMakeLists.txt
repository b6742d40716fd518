quiver_suite(dirac_tests SOURCES fused_test.cpp versions_test.cpp LINK quiver_dirac quiver_gauge)
