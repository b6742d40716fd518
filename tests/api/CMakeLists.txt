quiver_suite(api_tests SOURCES c_client.c param_test.cpp LINK quda)
set_target_properties(api_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
set_source_files_properties(c_client.c param_test.cpp PROPERTIES COMPILE_OPTIONS -Wpedantic)
target_compile_definitions(api_tests PRIVATE QUIVER_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include")
