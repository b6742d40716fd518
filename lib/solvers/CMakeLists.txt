quiver_layer(solvers
  SOURCES batches.cpp bicgstab.cpp bicgstab_l.cpp block_cg.cpp cg.cpp cg_normal.cpp dense.cpp dirac_solve.cpp gcr.cpp
          history.cpp mr.cpp multi_shift.cpp normalise.cpp pcg.cpp preconditioner.cpp progress.cpp runs.cpp s_step.cpp solve.cpp
  KERNELS recurrences.cpp
  USES eigen)
