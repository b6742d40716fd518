// Parameters of link fields. Clients include quda.h.
#pragma once

#include "quda_types.h"

// Describes a link field: the caller's copy, and how the library stores its own.
typedef struct QudaGaugeParam_s {
  size_t struct_size;
  QudaFieldLocation location;      // of the caller's links
  int X[4];                        // extents on this rank
  QudaLinkType type;               // the resident slot
  QudaGaugeFieldOrder gauge_order; // layout of the caller's links
  QudaPrecision cpu_prec;          // precision of the caller's links

  // For QUDA_MILC_SITE_GAUGE_ORDER, in bytes.
  size_t gauge_offset;
  size_t mom_offset;
  size_t site_size;

  // What the caller has already put into the links. The library never applies these again.
  double anisotropy;        // spatial links are divided by it
  QudaTboundary t_boundary; // sign of the last time links
  double tadpole_coeff;     // u0
  double scale;             // factor of long links
  QudaStaggeredPhase staggered_phase_type;
  int staggered_phase_applied;
  double i_mu; // imaginary chemical potential
  QudaGaugeFixed gauge_fix;

  // Storage for each stage of a solve. An unset stage follows an earlier one.
  QudaPrecision cuda_prec;
  QudaPrecision cuda_prec_sloppy;
  QudaPrecision cuda_prec_refinement_sloppy;
  QudaPrecision cuda_prec_precondition;
  QudaPrecision cuda_prec_eigensolver;
  QudaReconstructType reconstruct;
  QudaReconstructType reconstruct_sloppy;
  QudaReconstructType reconstruct_refinement_sloppy;
  QudaReconstructType reconstruct_precondition;
  QudaReconstructType reconstruct_eigensolver;
  int overlap; // depth by which domains overlap

  // Padding hints, which have no effect.
  int ga_pad;
  int mom_ga_pad;
  int site_ga_pad;
  int staple_pad;
  int llfat_ga_pad;

  // Flags of the routines that change links or momenta: replace the output rather than add to it, take the input from
  // the device, leave the result there, copy the result to the caller.
  int overwrite_gauge;
  int overwrite_mom;
  int use_resident_gauge;
  int use_resident_mom;
  int make_resident_gauge;
  int make_resident_mom;
  int return_result_gauge;
  int return_result_mom;
} QudaGaugeParam;

// Chooses measurements on the resident links, and receives them.
typedef struct QudaGaugeObservableParam_s {
  size_t struct_size;
  QudaBoolean su_project; // project onto SU(3) first
  QudaBoolean remove_staggered_phase;

  // Means over all, spatial and temporal loops.
  QudaBoolean compute_plaquette;
  double plaquette[3];
  QudaBoolean compute_rectangle;
  double rectangle[3];

  // The Polyakov loop: real and imaginary part.
  QudaBoolean compute_polyakov_loop;
  double ploop[2];

  // Traces of arbitrary loops.
  QudaBoolean compute_gauge_loop_trace;
  int num_paths;
  int max_length;
  int** input_path_buff;
  int* path_length;
  double* loop_coeff;
  double factor;
  QuiverComplex* traces;

  // Topological charge, and the field energy: all, spatial, temporal.
  QudaBoolean compute_qcharge;
  double qcharge;
  double energy[3];
  QudaBoolean compute_qcharge_density;
  void* qcharge_density;
} QudaGaugeObservableParam;

// Describes a link smearing or a gradient flow.
typedef struct QudaGaugeSmearParam_s {
  size_t struct_size;
  QudaGaugeSmearType smear_type;
  unsigned n_steps;
  unsigned meas_interval; // steps between measurements
  double alpha;           // APE weight
  double rho;             // stout weight
  double alpha1;          // HYP weight
  double alpha2;          // HYP weight
  double alpha3;          // HYP weight
  double epsilon;         // flow step, or over-improvement
  unsigned rk_order;      // order of the flow's integrator
  double smear_anisotropy;
  double t0;           // flow time at the start
  QudaBoolean restart; // go on from the smeared links
  int dir_ignore;      // an axis to leave out
} QudaGaugeSmearParam;
