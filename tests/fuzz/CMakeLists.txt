# For scripts/fuzz. The settings' parser is compiled by itself, since its layer would bring in every kernel.
add_executable(fuzz_readers readers.cpp ${PROJECT_SOURCE_DIR}/lib/multigrid/settings_text.cpp)
target_link_libraries(fuzz_readers PRIVATE quiver_io quiver_tune nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)

add_executable(fuzz_seeds seeds.cpp ../io/samples.cpp)
target_include_directories(fuzz_seeds PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_seeds PRIVATE quiver_io quiver_tune GTest::gmock ZLIB::ZLIB)
target_compile_options(fuzz_seeds PRIVATE -O0 -fno-sanitize=all)
