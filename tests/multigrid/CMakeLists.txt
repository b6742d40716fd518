quiver_suite(multigrid_test
  SOURCES deflation_test.cpp fixture.cpp identity_test.cpp input_test.cpp laplace_test.cpp level_test.cpp
          memory_test.cpp product_test.cpp solve_test.cpp twist_test.cpp update_test.cpp
  LINK quiver_api_fixture)
# GoogleTest's macros are slow to optimise, and the time goes elsewhere.
target_compile_options(multigrid_test PRIVATE -O0)

set(with_halos Identities.*:MultigridSolves.AllFormsOfTheEquation:MultigridFiles.*:TwistedMultigrid.Identities*:CoarseDeflation.TheAdjoint*:CoarseDeflation.Lowers*:SmallDevice.C27*)
quiver_mpi_test(multigrid_2_ranks 2 multigrid_test --gtest_filter=*Anisotropic*:*Chroma*:*Refusals*)
quiver_mpi_test(multigrid_4_ranks 4 multigrid_test --gtest_filter=${with_halos} 2 1 1 2)
