quiver_layer(comm SOURCES communicator.cpp job.cpp rank_grid.cpp USES core PRIVATE MPI::MPI_CXX)
