# The extension quiver._core, which holds the library's layers, and so needs no libquda.so.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS binding/arrays.cpp binding/links.cpp binding/module.cpp binding/quarks.cpp)
target_link_libraries(_core PRIVATE quiver_measure)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE QUIVER_PROJECT_VERSION="${PROJECT_VERSION}" QUIVER_TARGET_NAME="${QUDA_TARGET_TYPE}")
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_compile_options(nanobind-static PRIVATE -w)

install(TARGETS _core LIBRARY DESTINATION quiver COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY quiver DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
