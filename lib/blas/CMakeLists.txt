string(TOLOWER ${QUDA_TARGET_TYPE} target)
quiver_layer(blas
  SOURCES driver.cpp block.cpp
  KERNELS update.cpp reduce.cpp heavy_quark.cpp block_kernels.cpp ../targets/${target}/kernels/dot_block.cpp queued.cpp
  USES fields)
target_link_libraries(quiver_blas PUBLIC Eigen3::Eigen)
