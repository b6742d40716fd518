quiver_layer(program
  SOURCES bench.cpp bench_calls.cpp command_line.cpp eigen.cpp gauge_commands.cpp job.cpp member_options.cpp outputs.cpp
          pion.cpp progress_line.cpp report.cpp solver_files.cpp
  USES gauge io quarks
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
# CLI11 and nlohmann-json are slow to optimise, and run once.
set_source_files_properties(command_line.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_compile_definitions(quiver_program PRIVATE
                            QUIVER_PROJECT_VERSION="${PROJECT_VERSION}" QUIVER_TARGET_NAME="${QUDA_TARGET_TYPE}")

add_executable(quiver main.cpp)
target_link_libraries(quiver PRIVATE quiver_program)
target_compile_options(quiver_program PRIVATE ${sanitizer_options})
