# The interface's objects, since libquda.so hides the error handler.
quiver_suite(milc_test SOURCES c_client.c clover_test.cpp deflation_test.cpp dynamics_test.cpp gauge_test.cpp
                     measure_test.cpp multigrid_test.cpp staggered_test.cpp LINK quiver_interface quiver_reference)
set_target_properties(milc_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(c_client.c PROPERTIES COMPILE_OPTIONS -Wpedantic SKIP_PRECOMPILE_HEADERS ON)
foreach(ranks 2 4)
  quiver_mpi_test(milc_test_${ranks}_ranks ${ranks} milc_test --gtest_filter=-MilcModes.*)
endforeach()
quiver_mpi_test(milc_modes_2_ranks 2 milc_test --gtest_filter=MilcModes.OfTheCaller*)

add_executable(milc_qmp_job qmp_job.cpp)
target_link_libraries(milc_qmp_job PRIVATE quda quiver_reference MPI::MPI_CXX)
foreach(scene with-communicator without)
  quiver_mpi_test(milc_qmp_${scene} 4 milc_qmp_job ${scene})
endforeach()

add_executable(milc_repeat_bench repeat_bench.cpp)
target_link_libraries(milc_repeat_bench PRIVATE quda)
