// Quiver's C API, which follows QUDA's. Valid C99 and C++.
//
// Outputs come before inputs. Arrays hold this rank's sites, the even ones first, and every call that touches a field
// is collective. An error prints its cause and ends the job on all ranks.
#pragma once

#include "enum_quda.h"
#include "quda_blas_param.h"
#include "quda_constants.h"
#include "quda_define.h"
#include "quda_eig_param.h"
#include "quda_gauge_param.h"
#include "quda_invert_param.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

// The library hides every symbol but these.
#pragma GCC visibility push(default)

// ---- Start and end

// Sets the level outside solves, a prefix for every line, and where lines go.
void setVerbosityQuda(QudaVerbosity verbosity, const char* prefix, FILE* stream);

// Takes the address of the MPI_Comm to run on. Call it before initCommsGridQuda.
void setMPICommHandleQuda(void* communicator);

// Gives the rank at a point of the grid.
typedef int (*QudaCommsMap)(const int* coords, void* user_data);

// Declares the grid of ranks; n_dim is 4. A null map means QMP's, if it has this grid, and else that t runs
// fastest. Only the first call counts.
void initCommsGridQuda(int n_dim, const int* grid, QudaCommsMap map, void* user_data);

// initQudaDevice, then initQudaMemory.
void initQuda(int device);
// With -1, the ranks on a host take its devices in turn. Only the first call counts.
void initQudaDevice(int device);
// Sets up buffers and reads the tunecache.
void initQudaMemory(void);
// Frees everything, and saves the tunecache and the profile. Does nothing if the library has not been started.
void endQuda(void);
// Brings halo depths up to date with the partitioning.
void updateR(void);

// ---- Parameters

// Each gives a struct with every member at its default, or unset.
QudaGaugeParam newQudaGaugeParam(void);
QudaInvertParam newQudaInvertParam(void);
QudaMultigridParam newQudaMultigridParam(void);
QudaEigParam newQudaEigParam(void);
QudaGaugeObservableParam newQudaGaugeObservableParam(void);
QudaGaugeSmearParam newQudaGaugeSmearParam(void);
QudaBLASParam newQudaBLASParam(void);

// Each prints one line a member, at any verbosity.
void printQudaGaugeParam(QudaGaugeParam* param);
void printQudaInvertParam(QudaInvertParam* param);
void printQudaMultigridParam(QudaMultigridParam* param); // and its invert_param
void printQudaEigParam(QudaEigParam* param);
void printQudaGaugeObservableParam(QudaGaugeObservableParam* param);
void printQudaBLASParam(QudaBLASParam* param);

// ---- Links

// Copies links into the resident slot that param->type names, in place of what was there. With
// use_resident_gauge, the Wilson slot keeps its links and takes the new parameters.
void loadGaugeQuda(void* links, QudaGaugeParam* param);
// Copies that slot to the caller.
void saveGaugeQuda(void* links, QudaGaugeParam* param);
// Empties every slot, and leaves the clover term.
void freeGaugeQuda(void);
// Each empties one slot.
void freeUniqueGaugeQuda(QudaLinkType type);
void freeGaugeSmearedQuda(void);
void freeGaugeTwoLinkQuda(void);

// The mean plaquette of the resident links: over all, spatial and temporal planes.
void plaqQuda(double plaquette[3]);

// Smears `links` for staggered quarks. An output may be null. The six coefficients are those of the one-link, Naik,
// 3-staple, 5-staple, 7-staple and Lepage paths.
void computeKSLinkQuda(void* fat_links, void* long_links, void* unitarized_links, void* links, double* coefficients,
                       QudaGaugeParam* param);
// U_mu(x) U_mu(x + mu), of `links` as they are, or of the resident ones if that is null.
void computeTwoLinkQuda(void* products, void* links, QudaGaugeParam* param);

// ---- Molecular dynamics
//
// docs/dynamics.md has the conventions. The members use_resident_*, make_resident_*, return_result_* and overwrite_* of
// the gauge struct say where links and momenta come from and go to; a pointer that they make needless may be null. A
// step of a path is 0 to 3 forward in x, y, z and t, or 7 - mu backward. The longest length is not used.

// With make_resident_mom it uploads the momenta. With return_result_mom it downloads them, and drops them.
void momResidentQuda(void* momenta, QudaGaugeParam* param);
// Fills the resident momenta with the density exp(-tr P^dagger P / (2 width^2)).
void gaussMomQuda(unsigned long long seed, double width);
// Makes the resident links the exponentials of such matrices.
void gaussGaugeQuda(unsigned long long seed, double width);
// The sum over all links of tr P^dagger P / 2 - 4.
double momActionQuda(void* momenta, QudaGaugeParam* param);

// U = exp(step P) U, with P^dagger if `conjugate` is set. The exponential is always exact.
void updateGaugeFieldQuda(void* links, void* momenta, double step, int conjugate, int exact, QudaGaugeParam* param);
// Takes each link to its unitary factor, over the cube root of that factor's determinant. It is exact to rounding.
void projectSU3Quda(void* links, double tol, QudaGaugeParam* param);
// Puts in the phases of staggered_phase_type and t_boundary, or takes them out if staggered_phase_applied is set.
void staggeredPhaseQuda(void* links, QudaGaugeParam* param);

// P_mu(x) -= step TA(U_mu(x) S), where S sums coefficients[k] times the links along paths[mu][k] from x + mu. Returns
// 0.
int computeGaugeForceQuda(void* momenta, void* links, int*** paths, int* lengths, double* coefficients, int count,
                          int longest, double step, QudaGaugeParam* param);
// out_mu(x) += step U_mu(x) S. Returns 0.
int computeGaugePathQuda(void* out, void* links, int*** paths, int* lengths, double* coefficients, int count,
                         int longest, double step, QudaGaugeParam* param);
// factor times coefficients[k] times the sum over x of the trace of the resident links along paths[k] from x.
void computeGaugeLoopTraceQuda(QuiverComplex* traces, int** paths, int* lengths, double* coefficients, int count,
                               int longest, double factor);

// The force of HISQ quarks, from the three stages of their links, which hold the phases. Each of the `count` vectors
// has a solution on the even sites and its hop on the odd ones. `weights` has a pair, for one hop and three, for each;
// and then another for each of the last `naik_count`. Momenta that are not resident are overwritten.
void computeHISQForceQuda(void* momenta, double step, const double second_coefficients[6],
                          const double first_coefficients[6], const void* unitarized_links, const void* fat7_links,
                          const void* links, void** vectors, int count, int naik_count, double** weights,
                          QudaGaugeParam* param);
// The force of plain staggered quarks on the resident links, times step and factor. There are num_offset solutions on
// the even sites, with the weights `residue`. `links` is not used.
void computeStaggeredForceQuda(void* momenta, double step, double factor, void* links, void** solutions,
                               QudaGaugeParam* gauge_param, QudaInvertParam* param);
// The force of Wilson or clover quarks on the resident fields, from solutions for the asymmetric M_pc^dagger M_pc. The
// usual values of kappa2 and ck are -kappa^2 and -kappa c_sw / 8. `flavours` weighs the log-determinant of the other
// parity. `unused` and `links` are not used.
void computeCloverForceQuda(void* momenta, double step, void** solutions, void** unused, double* residues,
                            double kappa2, double ck, int count, double flavours, void* links,
                            QudaGaugeParam* gauge_param, QudaInvertParam* param);
// tmLQCD's derivative of its cloverdet, cloverdetratio and ndcloverrat monomials. With `is_ratio` there is no
// log-determinant, and a single flavour's numerator has the pseudofermions `fields`.
void computeTMCloverForceQuda(void* momenta, void** solutions, void** fields, double* coefficients, int count,
                              QudaGaugeParam* gauge_param, QudaInvertParam* param, int is_ratio);

// ---- Measurements on links
//
// docs/measurements.md has the formulas. Smearing and flow leave their result in the smeared slot, where it lasts until
// the resident links change. Their `observables` may be null, or are an array: one entry for the start, and one after
// every meas_interval steps.

// Of the smeared links if there are any, and else of the resident ones.
void gaugeObservablesQuda(QudaGaugeObservableParam* param);
// The mean trace of the resident links' line along a direction: real and imaginary part.
void polyakovLoopQuda(double loop[2], int direction);
void performGaugeSmearQuda(QudaGaugeSmearParam* param, QudaGaugeObservableParam* observables);
void performWFlowQuda(QudaGaugeSmearParam* param, QudaGaugeObservableParam* observables);

// Coulomb gauge for direction 3, and else Landau gauge. The caller's links are read and written; if they are null, the
// resident ones serve. The tolerance bounds theta, or else the functional's change in a step, and 0 runs all steps.
// Running out of steps is a warning. reunitarize_interval and autotune are not used. Both return 0.
int computeGaugeFixingOVRQuda(void* links, unsigned int direction, unsigned int steps, unsigned int print_interval,
                              double relaxation, double tol, unsigned int reunitarize_interval,
                              unsigned int stop_on_theta, QudaGaugeParam* param);
// By Fourier-accelerated CG, whose first line search starts at alpha.
int computeGaugeFixingFFTQuda(void* links, unsigned int direction, unsigned int steps, unsigned int print_interval,
                              double alpha, unsigned int autotune, double tol, unsigned int stop_on_theta,
                              QudaGaugeParam* param);

// ---- Measurements on quarks
//
// Vectors have both parities and four dimensions. They have one spin for staggered quarks and the Laplacian, and else
// four. An output may be the input.

// U_mu(x) in(x + mu) for directions 0 to 3, and U_mu(x - mu)^dagger in(x - mu) for mu + 4, on the resident links.
void covDevQuda(void* out, void* in, int direction, QudaInvertParam* param);
// As qudaShift and qudaSpinTaste, on colour vectors and the resident links.
void shiftQuda(void* out, void* in, int direction, int mode, QudaInvertParam* param);
void spinTasteQuda(void* out, void* in, int spin, int taste, QudaInvertParam* param);

// These three take the smeared links if there are any. In the third, the coefficient is alpha or the width.
void performWuppertalnStep(void* out, void* in, QudaInvertParam* param, unsigned int steps, double alpha);
void performGaussianSmearNStep(void* out, void* in, QudaInvertParam* param, int steps, double width);
void performFermionSmearQuda(void* out, void* in, QudaInvertParam* param, int steps, double coefficient,
                             QudaFermionSmearType type);
// As qudaTwoLinkGaussianSmear, on the resident links, in laplace3D directions.
void performTwoLinkGaussianSmearNStep(void* vector, QudaQuarkSmearParam* param);
// performWFlowQuda, with a vector that flows too.
void performGFlowQuda(void* out, void* in, QudaInvertParam* param, QudaGaugeSmearParam* flow,
                      QudaGaugeObservableParam* observables);

// In these three, `extents` are those of a rank, and the type sets the spins.

// 16 complex numbers for each site, or one for QUDA_CONTRACT_TYPE_STAGGERED.
void contractQuda(const void* x, const void* y, void* result, QudaContractType type, QudaInvertParam* param,
                  const int* extents);
// Sums over slices, into the complex doubles at *result: [momentum][global slice][16 or 1]. Each side has a vector for
// every source spin and colour. `param` is a QudaInvertParam. The last two arrays have four entries for each momentum.
void contractFTQuda(void** first, void** second, void** result, QudaContractType type, void* param, int source_colours,
                    const int* extents, const int* source_position, int momenta, const int* modes,
                    const QudaFFTSymmType* symmetries);
// The sums of mode^dagger quark over each time slice: [quark][mode][global time][spin]. The tiles are not used.
void laphSinkProject(QuiverComplex* result, void** quarks, int quark_count, int quark_tile, void** modes,
                     int mode_count, int mode_tile, QudaInvertParam* param, const int extents[4]);

// ---- The clover term

// Loads the term, or computes it from the resident links if `clover` is null or param->compute_clover is set.
// A computed term follows later loads of links. `inverse` may be null.
void loadCloverQuda(void* clover, void* inverse, QudaInvertParam* param);
// Computes the resident term from the resident links.
void createCloverQuda(QudaInvertParam* param);
void freeCloverQuda(void);

// ---- Operators

// The hop D onto the sites of `parity`, without kappa; for clover quarks, A^-1 D. Vectors hold one parity.
void dslashQuda(void* out, void* in, QudaInvertParam* param, QudaParity parity);
// As dslashQuda, on param->num_src vectors.
void dslashMultiSrcQuda(void** out, void** in, QudaInvertParam* param, QudaParity parity);
// The clover term, or its inverse, on one parity.
void cloverQuda(void* out, void* in, QudaInvertParam* param, QudaParity parity, int inverse);
// M and M^dagger M. If param->solution_type is a MATPC type, the even-odd operator on vectors of one parity. With
// QUDA_COVDEV_DSLASH, M is covDevQuda's shift in the direction covdev_mu.
void MatQuda(void* out, void* in, QudaInvertParam* param);
void MatDagMatQuda(void* out, void* in, QudaInvertParam* param);

// ---- Solvers

// Solves the equation that param->solution_type names. Running out of iterations is a warning: see param->true_res.
void invertQuda(void* solution, void* source, QudaInvertParam* param);
// As invertQuda, for param->num_src sources.
void invertMultiSrcQuda(void** solutions, void** sources, QudaInvertParam* param);
// One solution for each of the param->num_offset shifts.
void invertMultiShiftQuda(void** solutions, void* source, QudaInvertParam* param);
// Forgets one history of solutions, or all of them if the index is negative.
void flushChronoQuda(int index);

// ---- Eigensolvers

// Finds param->n_conv eigenpairs, in the order of param->spectrum. With compute_svd the values are singular values, and
// there must be twice as many vectors: the right ones, and then the left. QUDA_EIG_TR_LANCZOS_3D gives n_conv values
// for each global time.
void eigensolveQuda(void** vectors, QuiverComplex* eigenvalues, QudaEigParam* param);

// An empty space for eigCG, which goes into QudaInvertParam's `deflation_op`. Solves fill it once that pays.
void* newDeflationQuda(QudaEigParam* param);
void destroyDeflationQuda(void* space);

// ---- Multigrid

// Builds a hierarchy on the resident fields. The result goes into QudaInvertParam's `preconditioner`. Members that are
// left unset are chosen by the library.
void* newMultigridQuda(QudaMultigridParam* param);
// Follows the fields that are resident now. With setup_maxiter_refresh[0] > 0 it improves the null vectors too.
void updateMultigridQuda(void* hierarchy, QudaMultigridParam* param);
void destroyMultigridQuda(void* hierarchy);
// Writes the null vectors of all levels to the first name in vec_outfile.
void dumpMultigridQuda(void* hierarchy, QudaMultigridParam* param);

// ---- Dense algebra
//
// Each rank works by itself, on arrays in host or device memory. `native` and blas_type are not used.

// C = alpha op(A) op(B) + beta C. Offsets count elements, and strides whole matrices. The array with the largest stride
// has batch_count matrices, so there are batch_count / stride products.
void blasGEMMQuda(void* a, void* b, void* c, QudaBoolean native, QudaBLASParam* param);
// Inverts batch_count matrices of order inv_mat_size, which have no gaps.
void blasLUInvQuda(void* inverses, void* matrices, QudaBoolean native, QudaBLASParam* param);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
