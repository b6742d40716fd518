quiver_suite(api_param_tests SOURCES c_client.c param_test.cpp LINK quda)
set_target_properties(api_param_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(c_client.c param_test.cpp PROPERTIES COMPILE_OPTIONS -Wpedantic)
target_compile_definitions(api_param_tests PRIVATE QUIVER_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")

# The interface's objects, since libquda.so hides the error handler.
quiver_suite(api_tests
  SOURCES field_test.cpp fixture.cpp layout_test.cpp lifetime_test.cpp operator_test.cpp plane_wave_test.cpp
          refusal_test.cpp solve_test.cpp
  LINK quiver_interface quiver_reference MPI::MPI_CXX)
# GoogleTest's macros are slow to optimise, and the time goes elsewhere.
set_source_files_properties(field_test.cpp layout_test.cpp lifetime_test.cpp operator_test.cpp refusal_test.cpp
                            solve_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
