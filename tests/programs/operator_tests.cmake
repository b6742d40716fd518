# The operators against the host's, on one rank and on split lattices. --dim gives local extents.
set(wilson dslash_test --enable-testing true --compute-clover true)
set(staggered staggered_dslash_test --enable-testing true)

add_test(NAME dslash_matrix COMMAND ${wilson} --dim 4 6 2 8)
add_test(NAME dslash_batch COMMAND dslash_test --dim 4 6 2 8 --dslash-type clover --nsrc 3 --niter 2)
add_test(NAME dslash_partition_15 COMMAND ${wilson} --dim 4 6 4 4 --partition 15)
add_test(NAME dslash_partition_15_extent_2 COMMAND ${wilson} --dim 2 2 2 2 --partition 15 --nsrc 3)
add_test(NAME staggered_dslash_matrix COMMAND ${staggered} --dim 4 6 2 8)
add_test(NAME staggered_dslash_partition_15 COMMAND ${staggered} --dim 4 6 4 8 --partition 15 --nsrc 3)
set(hisq ${staggered} --dslash-type asqtad --compute-fat-long true)
add_test(NAME hisq_dslash_matrix COMMAND ${hisq} --dim 4 6 2 8)
add_test(NAME hisq_dslash_partition_15 COMMAND ${hisq} --dim 4 6 4 8 --partition 15 --epsilon-naik -0.2)

# Two ranks each have an interior. With four, all sites are on the surface, and the two neighbours differ.
function(split_operator_tests axis ranks wilson_extent staggered_extent)
  string(FIND xyzt ${axis} mu)
  foreach(quarks wilson staggered)
    set(grid 1 1 1)
    set(dim 2 4 2)
    list(INSERT grid ${mu} ${ranks})
    list(INSERT dim ${mu} ${${quarks}_extent})
    quiver_mpi_test(${quarks}_dslash_${ranks}_ranks_along_${axis} ${ranks} ${${quarks}} --matpc odd-odd --dim ${dim}
                    --gridsize ${grid})
  endforeach()
endfunction()
foreach(axis x y z t)
  split_operator_tests(${axis} 2 4 8)
  split_operator_tests(${axis} 4 2 4)
endforeach()

quiver_mpi_test(wilson_dslash_16_ranks 16 ${wilson} --test Mat --recon 12 --dim 2 2 2 2 --gridsize 2 2 2 2)
quiver_mpi_test(hisq_dslash_16_ranks 16 ${hisq} --test Mat --prec double --recon 13 --dim 4 4 4 4 --gridsize 2 2 2 2)
quiver_mpi_test(wilson_dslash_batch_x_fastest 4 dslash_test --enable-testing true --test Dslash --nsrc 3 --anisotropy 2.38
                --dim 4 2 2 4 --gridsize 2 1 1 2 --rank-order row)

# Twisted, domain-wall and Laplace operators: the whole matrix on one rank, and the solvers' operator on four.
function(action_tests name)
  set(action --compute-clover true --mu 0.7 --epsilon 0.3 --Lsdim 4 --dslash-type ${ARGN})
  add_test(NAME ${name}_dslash_matrix COMMAND dslash_test --enable-testing true ${action} --dim 4 2 2 6)
  quiver_mpi_test(${name}_dslash_4_ranks 4 dslash_test --enable-testing true ${action} --dim 4 2 2 4 --gridsize 2 1 1 2
                  --recon 12 --nsrc 2 --gtest_filter=*_Dslash*:*_Mat:*MatPCDagMatPC_even_even:*MatPC_odd_odd_asym_dagger)
  add_test(NAME ${name}_invert_matrix COMMAND invert_test --enable-testing true ${action} --dim 4 2 2 2 --mass 0.5
                                              --inv-type cg --prec-sloppy half --nsrc 2 --nsrc-tile 2)
endfunction()
action_tests(twisted_mass twisted-mass)
action_tests(twisted_clover twisted-clover)
action_tests(twisted_doublet twisted-mass --flavor nondeg-doublet)
action_tests(twisted_clover_doublet twisted-clover --flavor nondeg-doublet)
action_tests(hasenbusch clover-hasenbusch-twist)
action_tests(domain_wall domain-wall)
action_tests(domain_wall_4d domain-wall-4d)
action_tests(mobius mobius)
action_tests(laplace laplace)
