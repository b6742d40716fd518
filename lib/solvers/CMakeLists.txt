quiver_layer(solvers
  SOURCES batches.cpp bicgstab.cpp bicgstab_l.cpp block_cg.cpp block_choice.cpp cg.cpp cg_normal.cpp dense.cpp
          dirac_solve.cpp forecast.cpp gcr.cpp history.cpp indirect.cpp iteration_time.cpp mr.cpp multi_shift.cpp
          normalise.cpp pcg.cpp precision_watch.cpp preconditioner.cpp progress.cpp runs.cpp s_step.cpp solve.cpp
          methods.cpp deflated_solve.cpp announce.cpp inner.cpp least_residual.cpp
  KERNELS recurrences.cpp
  USES eigen)
# Eigen's decomposition is slow to compile, and would be compiled again with every change to a solver.
set_source_files_properties(least_residual.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
