quiver_layer(io
  SOURCES checksum.cpp gauge_file.cpp ildg.cpp lime.cpp link_check.cpp milc.cpp nersc.cpp openqcd.cpp propagator_file.cpp
          scidac_vectors.cpp site_data.cpp text.cpp vector_file.cpp
  USES comm
  PRIVATE ZLIB::ZLIB)
