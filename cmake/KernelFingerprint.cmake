# quiver_kernel_fingerprint(SOURCE)
#
# Makes the build write SOURCE, which defines kernel_fingerprint(): a hash of the kernels' sources and of the toolchain.
# The build runs this same file as a script whenever one of those changes.

if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${MANIFEST} sources ENCODING UTF-8)
  list(POP_FRONT sources hashed)
  foreach(source IN LISTS sources)
    file(SHA256 ${ROOT}/${source} hash)
    string(APPEND hashed " ${source} ${hash}")
  endforeach()
  string(SHA256 hash "${hashed}")
  string(SUBSTRING ${hash} 0 16 hash)
  file(WRITE ${OUTPUT} "#include \"tune/fingerprint.hpp\"\n\nconst char* quiver::kernel_fingerprint() { return \"${hash}\"; }\n")
  return()
endif()

function(quiver_kernel_fingerprint output)
  set(patterns)
  foreach(layer core targets runtime fields blas gauge dirac multigrid)
    foreach(extension cpp hpp cu cuh)
      list(APPEND patterns ${PROJECT_SOURCE_DIR}/lib/${layer}/*.${extension})
    endforeach()
  endforeach()
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
  list(SORT sources)

  # The manifest is rewritten only when it differs, so it also notices a removed source or another compiler.
  string(JOIN " " toolchain ${QUDA_TARGET_TYPE} ${CMAKE_BUILD_TYPE} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}
              ${CMAKE_CXX_FLAGS} ${CMAKE_CUDA_COMPILER_VERSION} ${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_ARCHITECTURES})
  string(JOIN "\n" lines "${toolchain}" ${sources})
  set(manifest ${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.txt)
  file(CONFIGURE OUTPUT ${manifest} CONTENT "@lines@\n" @ONLY)

  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DMANIFEST=${manifest} -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${sources} ${manifest} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Hashing the kernel sources"
    VERBATIM)
endfunction()
