// The calls that the MILC code makes. Valid C99 and C++. docs/milc.md says how to build MILC against them.
//
// A precision is 1 for single and 2 for double: first that of the caller's arrays, then that to work in. Arrays hold
// this rank's sites, the even ones first, and links lie four to a site. A pointer to a vector addresses the full field
// even if a call uses one parity; the other is neither read nor written. Tolerances and residuals are norms, not their
// squares. Struct members that a call does not use may be uninitialised.
#pragma once

#include "enum_quda.h"
#include "quda.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const int* latsize;  // the four global extents
  const int* machsize; // ranks in each direction; their order is QMP's, or else x runs fastest
  int device;          // for a job of one rank. With 0, or several ranks, those of a host take its devices in turn
} QudaLayout_t;

typedef struct {
  QudaVerbosity verbosity;
  QudaLayout_t layout;
} QudaInitArgs_t;

typedef struct {
  int max_iter;
  QudaParity evenodd;           // staggered calls
  int mixed_precision;          // 0, 1, 2: iterate in the requested precision, in single, or in half
  double boundary_phase[4];     // clover calls: the phases that the links hold, in units of pi
  int make_resident_solution;   // not used
  int use_resident_solution;    // not used
  QudaInverterType solver_type; // qudaCloverInvert: BiCGstab or CG
  double tadpole;               // not used: the scale of the long links is measured
  double naik_epsilon;          // not used, likewise
} QudaInvertArgs_t;

// Links and momenta as members of an array of site structures or, if `site` is null, as the arrays `link` and `mom`.
typedef struct {
  void* site;
  void* link;
  size_t link_offset;
  void* mom;
  size_t mom_offset;
  size_t size; // of one structure
} QudaMILCSiteArg_t;

// Only the filter is used: the projection to U(3) always goes by a singular value decomposition.
typedef struct {
  int reunit_allow_svd;
  int reunit_svd_only;
  double reunit_svd_abs_error;
  double reunit_svd_rel_error;
  double force_filter;
} QudaHisqParams_t;

// Neither member is used.
typedef struct {
  int su3_source;
  int use_pinned_memory;
} QudaFatLinkArgs_t;

// The members mean what they do in QudaEigParam. A solve reads no others unless n_ev_deflate is positive.
typedef struct {
  size_t struct_size;
  int block_size;
  int n_conv;
  int n_ev_deflate;
  int n_ev;
  int n_kr;
  int max_restarts;
  int poly_deg;
  int batched_rotate;
  int check_interval;
  int compute_evals_batch_size;
  double tol;
  double qr_tol;
  double a_min;
  double a_max;
  double tol_restart;
  QudaBoolean preserve_deflation;
  QudaBoolean preserve_evals;
  QudaBoolean use_poly_acc;
  QudaBoolean use_pc;
  QudaBoolean use_norm_op;
  QudaBoolean use_dagger;
  QudaBoolean use_eigen_qr;
  QudaBoolean compute_svd;
  QudaBoolean compute_gamma5;
  QudaBoolean require_convergence;
  QudaBoolean arpack_check;
  QudaBoolean partfile;
  QudaBoolean io_parity_inflate;
  QudaPrecision prec_eigensolver;
  QudaPrecision save_prec;
  QudaEigType eig_type;
  QudaEigSpectrumType spectrum;
  QudaParity vec_in_parity;
  char vec_infile[512];
  char vec_outfile[512];
} QudaEigensolverArgs_t;

// Each momentum has four entries in both arrays.
typedef struct {
  int n_mom;
  int* mom_modes;
  QudaFFTSymmType* fft_type;
  int* source_position;
  double flops; // these two are outputs
  double dtime;
} QudaContractArgs_t;

typedef struct {
  int n_steps;
  double width;
  int compute_2link; // not used: a change of the links is noticed
  int delete_2link;  // frees the links afterwards
  int t0;            // the one time slice that changes, or -1 for all
  int laplaceDim;    // 3, or 4 for all slices and directions
} QudaTwoLinkQuarkSmearArgs_t;

typedef enum QudaMilcEigLoad_s {
  QUDA_MILC_EIG_COMPUTE,
  QUDA_MILC_EIG_LOAD,
  QUDA_MILC_EIG_FROM_OTHER_PARITY
} QudaMilcEigLoad;

#pragma GCC visibility push(default)

// ---- Start and end

// Takes the address of the MPI_Comm to run on, or null. Call it before qudaInit.
void qudaSetMPICommHandle(void* communicator);
// Sets the verbosity, then calls qudaSetLayout.
void qudaInit(QudaInitArgs_t args);
// Starts the library. A later call may change the extents, but not the ranks.
void qudaSetLayout(QudaLayout_t layout);
void qudaFinalize(void);

// Page-locked host memory. It lasts until it is freed, which may be after qudaFinalize.
void* qudaAllocatePinned(size_t bytes);
void qudaFreePinned(void* memory);
// The same two.
void* qudaAllocateManaged(size_t bytes);
void qudaFreeManaged(void* memory);

// ---- Staggered quarks
//
// The links hold all phases and coefficients; null long links mean plain staggered quarks. They stay on the device
// between calls, and any change to them is noticed. `iterations` is also an input: -1 says that they have changed.

// result = D source, on args.evenodd. It leaves *reload as it is.
void qudaDslash(int host_precision, int precision, QudaInvertArgs_t args, const void* fat_links, const void* long_links,
                void* source, void* result, int* reload);

// Solves (4 mass^2 - D^2) x = b on args.evenodd, starting from `solution`. A tolerance of 0 turns its test off.
void qudaInvert(int host_precision, int precision, double mass, QudaInvertArgs_t args, double tol, double tol_hq,
                const void* fat_links, const void* long_links, void* source, void* solution, double* residual,
                double* residual_hq, int* iterations);
// The same for `count` sources. It reports the residuals of the last one, and the iterations of the slowest.
void qudaInvertMsrc(int host_precision, int precision, double mass, QudaInvertArgs_t args, double tol, double tol_hq,
                    const void* fat_links, const void* long_links, void** sources, void** solutions, double* residual,
                    double* residual_hq, int* iterations, int count);
// Solves (offsets[i] - D^2) x_i = b, starting from zero. After the first, a tolerance of 0 means "as far as the others
// go".
void qudaMultishiftInvert(int host_precision, int precision, int count, double* offsets, QudaInvertArgs_t args,
                          const double* tols, const double* tols_hq, const void* fat_links, const void* long_links,
                          void* source, void** solutions, double* residuals, double* residuals_hq, int* iterations);

// As qudaInvert and qudaInvertMsrc, deflating n_ev_deflate modes of the space of args.evenodd. If that is missing, or
// belongs to other links, it comes from the other parity's, or from vec_infile, or is computed.
void qudaInvertDeflatable(int host_precision, int precision, double mass, QudaInvertArgs_t args,
                          QudaEigensolverArgs_t deflation, double tol, double tol_hq, const void* fat_links,
                          const void* long_links, void* source, void* solution, double* residual, double* residual_hq,
                          int* iterations);
void qudaInvertMsrcDeflatable(int host_precision, int precision, double mass, QudaInvertArgs_t args,
                              QudaEigensolverArgs_t deflation, double tol, double tol_hq, const void* fat_links,
                              const void* long_links, void** sources, void** solutions, double* residual,
                              double* residual_hq, int* iterations, int count);

// Sets up for light quarks on these links, by whichever method is fastest. The file may name vectors to read or write.
void* qudaMultigridCreate(int host_precision, int precision, double mass, QudaInvertArgs_t args, const void* fat_links,
                          const void* long_links, const char* parameter_file);
// Solves (2 mass + D) x = b on all sites. The set-up follows the mass and the links, whatever `rebuild` says.
void qudaInvertMG(int host_precision, int precision, double mass, QudaInvertArgs_t args, double tol, double tol_hq,
                  const void* fat_links, const void* long_links, void* multigrid, int rebuild, void* source,
                  void* solution, double* residual, double* residual_hq, int* iterations);
void qudaInvertMsrcMG(int host_precision, int precision, double mass, QudaInvertArgs_t args, double tol, double tol_hq,
                      const void* fat_links, const void* long_links, void* multigrid, int rebuild, void** sources,
                      void** solutions, double* residual, double* residual_hq, int* iterations, int count);
void qudaMultigridDestroy(void* multigrid);
// Fills the space of args.evenodd with n_conv modes. `vectors` is read only for QUDA_MILC_EIG_LOAD.
void qudaLoadDeflationSpace(int host_precision, int precision, const void* fat_links, const void* long_links,
                            double mass, QudaInvertArgs_t args, QudaEigensolverArgs_t deflation, void** vectors,
                            QudaMilcEigLoad how);
// Copies out the first modes: vectors of one parity in the precision of the space, single or double, and eigenvalues at
// the last mass. Either pointer may be null.
void qudaGetDeflationSpace(void** vectors, double* eigenvalues, QudaParity parity, int count);
// Takes the first modes out of each source.
void qudaProject(int precision, void** sources, void** results, int count, int modes, QudaParity parity);
// Frees the spaces of both parities.
void qudaCleanUpDeflationSpace(void);

// Smear links that hold their phases. The coefficients are those of computeKSLinkQuda. The long links may be null in
// the first call, and the fat ones in the second, which also projects to U(3).
void qudaLoadKSLink(int precision, QudaFatLinkArgs_t args, const double coefficients[6], void* links, void* fat_links,
                    void* long_links);
void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t args, const double coefficients[6], void* links,
                            void* fat_links, void* unitarized_links);

// ---- Clover quarks
//
// Vectors are in the DeGrand-Rossi basis, and the clover term C is in QUDA_PACKED_CLOVER_ORDER. Its inverse is always
// computed anew.

// Solves (C - kappa D) x = b on both parities, starting from zero. The links and the term are loaded for this call
// alone, and leave the resident ones as they are; for a null pointer the resident field serves.
void qudaCloverInvert(int host_precision, int precision, double kappa, double clover_coefficient, QudaInvertArgs_t args,
                      double tol, double tol_hq, const void* links, void* clover, void* clover_inverse, void* source,
                      void* solution, double* residual, double* residual_hq, int* iterations);
// Solves (M^dagger M + offsets[i]) x_i = b on the even sites, with the asymmetric even-odd M of the resident fields.
void qudaCloverMultishiftInvert(int host_precision, int precision, int count, double* offsets, double kappa,
                                double clover_coefficient, QudaInvertArgs_t args, const double* tols, void* source,
                                void** solutions, double* residuals, int* iterations);

void qudaLoadGaugeField(int host_precision, int precision, QudaInvertArgs_t args, const void* links);
void qudaFreeGaugeField(void);
// Computes the term from the resident links if `clover` is null; the coefficient is kappa times c_sw. `trace_log`
// takes the sums of log det C over the even and the odd sites. Any solution and solve type can follow.
void qudaLoadCloverField(int host_precision, int precision, QudaInvertArgs_t args, void* clover, void* clover_inverse,
                         QudaSolutionType solution_type, QudaSolveType solve_type, double clover_coefficient,
                         int compute_trace_log, double* trace_log);
void qudaFreeCloverField(void);

// ---- Measurements
//
// With `phases_in` the links hold the staggered phases and an antiperiodic time boundary. Results are those of the
// links without them.

// The mean of Re tr / 3 over all, spatial and temporal plaquettes.
void qudaPlaquettePhased(int precision, double plaquette[3], QudaMILCSiteArg_t* fields, int phases_in);
// The real and imaginary part of the mean trace of the loop around time. The direction must be 3.
void qudaPolyakovLoopPhased(int precision, double loop[2], int direction, QudaMILCSiteArg_t* fields, int phases_in);
// As computeGaugeLoopTraceQuda. `traces` takes a real and an imaginary part for each path.
void qudaGaugeLoopTracePhased(int precision, double* traces, int** paths, int* lengths, double* coefficients, int count,
                              int longest, double factor, QudaMILCSiteArg_t* fields, int phases_in);
// Those three in one call.
void qudaGaugeMeasurementsPhased(int precision, double plaquette[3], double loop[2], int direction, double* traces,
                                 int** paths, int* lengths, double* coefficients, int count, int longest, double factor,
                                 QudaMILCSiteArg_t* fields, int phases_in);

// As computeGaugeFixingOVRQuda and computeGaugeFixingFFTQuda, on links without phases.
void qudaGaugeFixingOVR(int precision, unsigned int direction, int steps, int print_interval, double relaxation,
                        double tol, unsigned int reunitarize_interval, unsigned int stop_on_theta,
                        QudaMILCSiteArg_t* fields);
void qudaGaugeFixingFFT(int precision, unsigned int direction, int steps, int print_interval, double alpha,
                        unsigned int autotune, double tol, unsigned int stop_on_theta, void* links);

// ---- Colour vectors
//
// These work in double precision. Their links stay on the device, and any change is noticed, whatever `reload` says.

// Mode 1 is U_mu(x) source(x + mu), 2 is U_mu(x - mu)^dagger source(x - mu), and 3 is their mean.
void qudaShift(int host_precision, int precision, const void* links, const void* source, void* result, int direction,
               int mode, int reload);
// The operator of two QudaSpinTasteGamma, times (-1)^(x+y+z+t). The links hold the phases, and may be null if the two
// are equal.
void qudaSpinTaste(int host_precision, int precision, const void* links, const void* source, void* result, int spin,
                   int taste, int reload);
// n_steps times, vector += width^2 / (16 n_steps) times its Laplacian with hops of two links.
void qudaTwoLinkGaussianSmear(int host_precision, int precision, void* links, void* vector,
                              QudaTwoLinkQuarkSmearArgs_t args);
void qudaFreeTwoLink(void);
// Adds the sums of exp(i p (x - source_position)) antiquark^dagger quark over each time slice and all ranks to the
// complex doubles correlator[momentum][time].
void qudaContractFT(int precision, QudaContractArgs_t* args, void* antiquark, void* quark, double* correlator);
// The part of the one-link current that comes from n_conv modes of the even deflation space: four reals for each site.
// With 2 or 3 masses the results are that of the first mass less that of the second, and of the third.
void qudaExactCurrent(int host_precision, int precision, const void* fat_links, const void* long_links,
                      const void* ape_links, int mass_count, void* masses, QudaInvertArgs_t args,
                      QudaEigensolverArgs_t deflation, void* first_result, void* second_result, int reload);
// Always an error, since the loop depends on a mass that is not among the arguments. MILC needs it in order to link.
void qudaExactSeaLoop(int host_precision, int precision, const void* derived_fat_links, const void* derived_long_links,
                      const void* fat_links, const void* long_links, QudaEigensolverArgs_t deflation, void* result);

// ---- Molecular dynamics
//
// From qudaMomLoad to qudaMomSave the momenta live on the device, and no other call reads or writes the caller's. The
// calls without `phases_in` take links without phases.

void qudaMomLoad(int precision, QudaMILCSiteArg_t* fields);
void qudaMomSave(int precision, QudaMILCSiteArg_t* fields);
// The sum over all links of tr P^dagger P / 2 - 4.
double qudaMomAction(int precision, QudaMILCSiteArg_t* fields);

// U = exp(step P) U, exactly. The caller's links are always read and written.
void qudaUpdateU(int precision, double step, QudaMILCSiteArg_t* fields);
void qudaUpdateUPhased(int precision, double step, QudaMILCSiteArg_t* fields, int phases_in);
void qudaUpdateUPhasedPipeline(int precision, double step, QudaMILCSiteArg_t* fields, int phases_in, int keep_resident);
// Removes rounding errors, as MILC does. More than 100 links further than `tol` from SU(3) are an error.
void qudaUnitarizeSU3(int precision, double tol, QudaMILCSiteArg_t* fields);
void qudaUnitarizeSU3Phased(int precision, double tol, QudaMILCSiteArg_t* fields, int phases_in);
// Puts the phases into an array of links, or takes them out. The imaginary chemical potential must be 0.
void qudaRephase(int precision, void* links, int put_in, double i_mu);

// P -= eb3 TA(U staples), with coefficients for the first `kinds` of plaquette, rectangle and parallelogram.
void qudaGaugeForce(int precision, int kinds, double coefficients[3], double eb3, QudaMILCSiteArg_t* fields);
void qudaGaugeForcePhased(int precision, int kinds, double coefficients[3], double eb3, QudaMILCSiteArg_t* fields,
                          int phases_in);

void qudaHisqParamsInit(QudaHisqParams_t params);

// The quarks' forces add to resident momenta, and otherwise overwrite the array `momenta`.

// As computeHISQForceQuda.
void qudaHisqForce(int precision, int count, int naik_count, double step, double** weights, void** vectors,
                   const double second_coefficients[6], const double first_coefficients[6],
                   const void* unitarized_links, const void* fat7_links, const void* links, void* momenta);
// The force of asqtad quarks, from the first and third result of qudaComputeOprod. It applies the Naik coefficient.
void qudaAsqtadForce(int precision, const double coefficients[6], const void* const one_hop[4],
                     const void* const three_hops[4], const void* links, void* momenta);
// As computeCloverForceQuda, for solutions on the even sites. `unused` and `links` are not used.
void qudaCloverForce(void* momenta, double step, void** solutions, void** unused, double* residues, double kappa,
                     double ck, int count, double flavours, void* links, int precision, QudaInvertArgs_t args);

// Sums of weight psi(x + n mu) psi(x)^dagger, for vectors and weights as in qudaHisqForce. Each result is four arrays,
// one for each mu: one hop; `scale` times that, plus one hop of the Naik terms; and three hops.
void qudaComputeOprod(int precision, int count, int naik_count, double** weights, double scale, void** vectors,
                      void* results[3]);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
