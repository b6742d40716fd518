# cpack: a tarball and a .deb of the library and the quiver program.

string(TOLOWER ${QUDA_TARGET_TYPE} target)
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME quiver)
set(CPACK_PACKAGE_FILE_NAME quiver-${PROJECT_VERSION}-${target}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Quiver authors")
set(CPACK_PACKAGE_DESCRIPTION "The library libquda, its C and C++ headers and the quiver program, for the ${target} target.")
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Quiver library / ${PROJECT_BINARY_DIR} Quiver programs /)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/build/" "/\\.git(/|$)")

set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
