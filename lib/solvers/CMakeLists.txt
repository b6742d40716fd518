quiver_layer(solvers SOURCES solve.cpp dirac_solve.cpp progress.cpp cg.cpp bicgstab.cpp USES dirac)
