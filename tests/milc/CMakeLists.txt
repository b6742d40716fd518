# The interface's objects, since libquda.so hides the error handler.
quiver_suite(milc_test SOURCES c_client.c clover_test.cpp deflation_test.cpp gauge_test.cpp staggered_test.cpp
             LINK quiver_interface quiver_reference)
set_target_properties(milc_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(c_client.c PROPERTIES COMPILE_OPTIONS -Wpedantic)
foreach(ranks 2 4)
  quiver_mpi_test(milc_test_${ranks}_ranks ${ranks} milc_test --gtest_filter=-MilcModes.*)
endforeach()
quiver_mpi_test(milc_modes_2_ranks 2 milc_test --gtest_filter=MilcModes.OfTheCaller*)
