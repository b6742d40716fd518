# quiver_suite(NAME SOURCES ... LINK ...) builds a GoogleTest program, which ctest runs as one test.
function(quiver_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LINK")
  add_executable(${name} ${suite_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${suite_LINK} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

foreach(folder reference programs comm tune io library api cli)
  add_subdirectory(${folder})
endforeach()
