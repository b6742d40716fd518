# quiver_kernel_fingerprint(SOURCE)
#
# Makes the build write SOURCE, which defines kernel_fingerprint(): a hash of the toolchain and of all the library's
# sources, since any of them may hold a kernel or give its settings their meaning.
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
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/*.?pp)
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
