// Enums of start-up and of fields. Clients include enum_quda.h.
#pragma once

#include "quda_constants.h"

// Status codes.
typedef enum qudaError_t { QUDA_SUCCESS = 0, QUDA_ERROR = 1, QUDA_ERROR_UNINITIALIZED = 2 } qudaError_t;

// A truth value that can also be unset.
typedef enum QudaBoolean_s {
  QUDA_BOOLEAN_FALSE = 0,
  QUDA_BOOLEAN_TRUE = 1,
  QUDA_BOOLEAN_INVALID = QUDA_INVALID_ENUM
} QudaBoolean;

// How much is printed, in rising order.
typedef enum QudaVerbosity_s {
  QUDA_SILENT,
  QUDA_SUMMARIZE,
  QUDA_VERBOSE,
  QUDA_DEBUG_VERBOSE,
  QUDA_INVALID_VERBOSITY = QUDA_INVALID_ENUM
} QudaVerbosity;

// Obsolete: QUDA_ENABLE_TUNING in the environment decides.
typedef enum QudaTune_s { QUDA_TUNE_NO, QUDA_TUNE_YES, QUDA_TUNE_INVALID = QUDA_INVALID_ENUM } QudaTune;

// Kinds of allocation.
typedef enum QudaMemoryType_s {
  QUDA_MEMORY_DEVICE,
  QUDA_MEMORY_DEVICE_PINNED,
  QUDA_MEMORY_HOST,
  QUDA_MEMORY_HOST_PINNED,
  QUDA_MEMORY_MAPPED,
  QUDA_MEMORY_MANAGED,
  QUDA_MEMORY_INVALID = QUDA_INVALID_ENUM
} QudaMemoryType;

// Whether a pointer addresses host or device memory.
typedef enum QudaFieldLocation_s {
  QUDA_CPU_FIELD_LOCATION = 1,
  QUDA_CUDA_FIELD_LOCATION = 2,
  QUDA_INVALID_FIELD_LOCATION = QUDA_INVALID_ENUM
} QudaFieldLocation;

// The value is the size of a real in bytes. Half and quarter are fixed point.
typedef enum QudaPrecision_s {
  QUDA_QUARTER_PRECISION = 1,
  QUDA_HALF_PRECISION = 2,
  QUDA_SINGLE_PRECISION = 4,
  QUDA_DOUBLE_PRECISION = 8,
  QUDA_INVALID_PRECISION = QUDA_INVALID_ENUM
} QudaPrecision;

// The sum of a site's coordinates, modulo 2.
typedef enum QudaParity_s { QUDA_EVEN_PARITY = 0, QUDA_ODD_PARITY, QUDA_INVALID_PARITY = QUDA_INVALID_ENUM } QudaParity;

// What a link field is, and so which resident slot it fills.
typedef enum QudaLinkType_s {
  QUDA_SU3_LINKS,
  QUDA_GENERAL_LINKS,
  QUDA_THREE_LINKS,
  QUDA_MOMENTUM_LINKS,
  QUDA_COARSE_LINKS,
  QUDA_SMEARED_LINKS,
  QUDA_TWOLINK_LINKS,
  QUDA_WILSON_LINKS = QUDA_SU3_LINKS,
  QUDA_ASQTAD_FAT_LINKS = QUDA_GENERAL_LINKS,
  QUDA_ASQTAD_LONG_LINKS = QUDA_THREE_LINKS,
  QUDA_ASQTAD_MOM_LINKS = QUDA_MOMENTUM_LINKS,
  QUDA_ASQTAD_GENERAL_LINKS = QUDA_GENERAL_LINKS,
  QUDA_INVALID_LINKS = QUDA_INVALID_ENUM
} QudaLinkType;

// Link layouts. QDP: one array a direction. MILC: four links a site in one array.
typedef enum QudaGaugeFieldOrder_s {
  QUDA_FLOAT_GAUGE_ORDER = 1,
  QUDA_FLOAT2_GAUGE_ORDER = 2,
  QUDA_FLOAT4_GAUGE_ORDER = 4,
  QUDA_FLOAT8_GAUGE_ORDER = 8,
  QUDA_NATIVE_GAUGE_ORDER,
  QUDA_QDP_GAUGE_ORDER,
  QUDA_QDPJIT_GAUGE_ORDER,
  QUDA_CPS_WILSON_GAUGE_ORDER,
  QUDA_MILC_GAUGE_ORDER,
  QUDA_MILC_SITE_GAUGE_ORDER,
  QUDA_BQCD_GAUGE_ORDER,
  QUDA_TIFR_GAUGE_ORDER,
  QUDA_TIFR_PADDED_GAUGE_ORDER,
  QUDA_INVALID_GAUGE_ORDER = QUDA_INVALID_ENUM
} QudaGaugeFieldOrder;

// The value is the sign that the time links of the last slice carry.
typedef enum QudaTboundary_s {
  QUDA_ANTI_PERIODIC_T = -1,
  QUDA_PERIODIC_T = 1,
  QUDA_INVALID_T_BOUNDARY = QUDA_INVALID_ENUM
} QudaTboundary;

// The value is the number of reals stored for a link.
typedef enum QudaReconstructType_s {
  QUDA_RECONSTRUCT_NO = 18,
  QUDA_RECONSTRUCT_12 = 12,
  QUDA_RECONSTRUCT_8 = 8,
  QUDA_RECONSTRUCT_9 = 9,
  QUDA_RECONSTRUCT_13 = 13,
  QUDA_RECONSTRUCT_10 = 10,
  QUDA_RECONSTRUCT_INVALID = QUDA_INVALID_ENUM
} QudaReconstructType;

// Whether the links are in temporal gauge.
typedef enum QudaGaugeFixed_s {
  QUDA_GAUGE_FIXED_NO,
  QUDA_GAUGE_FIXED_YES,
  QUDA_GAUGE_FIXED_INVALID = QUDA_INVALID_ENUM
} QudaGaugeFixed;

// Conventions for the staggered signs.
typedef enum QudaStaggeredPhase_s {
  QUDA_STAGGERED_PHASE_NO = 0,
  QUDA_STAGGERED_PHASE_MILC = 1,
  QUDA_STAGGERED_PHASE_CHROMA = 2,
  QUDA_STAGGERED_PHASE_TIFR = 3,
  QUDA_STAGGERED_PHASE_INVALID = QUDA_INVALID_ENUM
} QudaStaggeredPhase;

// Spinor layouts. QUDA_DIRAC_ORDER: even sites then odd, colour inside spin.
typedef enum QudaDiracFieldOrder_s {
  QUDA_INTERNAL_DIRAC_ORDER,
  QUDA_DIRAC_ORDER,
  QUDA_QDP_DIRAC_ORDER,
  QUDA_QDPJIT_DIRAC_ORDER,
  QUDA_CPS_WILSON_DIRAC_ORDER,
  QUDA_LEX_DIRAC_ORDER,
  QUDA_TIFR_PADDED_DIRAC_ORDER,
  QUDA_INVALID_DIRAC_ORDER = QUDA_INVALID_ENUM
} QudaDiracFieldOrder;

// Spin bases.
typedef enum QudaGammaBasis_s {
  QUDA_DEGRAND_ROSSI_GAMMA_BASIS,
  QUDA_UKQCD_GAMMA_BASIS,
  QUDA_CHIRAL_GAMMA_BASIS,
  QUDA_DIRAC_PAULI_GAMMA_BASIS,
  QUDA_INVALID_GAMMA_BASIS = QUDA_INVALID_ENUM
} QudaGammaBasis;

// Clover layouts. Packed: two Hermitian 6x6 blocks of 36 reals a site.
typedef enum QudaCloverFieldOrder_s {
  QUDA_FLOAT_CLOVER_ORDER = 1,
  QUDA_FLOAT2_CLOVER_ORDER = 2,
  QUDA_FLOAT4_CLOVER_ORDER = 4,
  QUDA_FLOAT8_CLOVER_ORDER = 8,
  QUDA_PACKED_CLOVER_ORDER,
  QUDA_QDPJIT_CLOVER_ORDER,
  QUDA_BQCD_CLOVER_ORDER,
  QUDA_INVALID_CLOVER_ORDER = QUDA_INVALID_ENUM
} QudaCloverFieldOrder;

// The value is the number of parities in a field.
typedef enum QudaSiteSubset_s {
  QUDA_PARITY_SITE_SUBSET = 1,
  QUDA_FULL_SITE_SUBSET = 2,
  QUDA_INVALID_SITE_SUBSET = QUDA_INVALID_ENUM
} QudaSiteSubset;

// Orders of sites.
typedef enum QudaSiteOrder_s {
  QUDA_LEXICOGRAPHIC_SITE_ORDER,
  QUDA_EVEN_ODD_SITE_ORDER,
  QUDA_ODD_EVEN_SITE_ORDER,
  QUDA_INVALID_SITE_ORDER = QUDA_INVALID_ENUM
} QudaSiteOrder;

// Orders of the components at a site.
typedef enum QudaFieldOrder_s {
  QUDA_FLOAT_FIELD_ORDER = 1,
  QUDA_FLOAT2_FIELD_ORDER = 2,
  QUDA_FLOAT4_FIELD_ORDER = 4,
  QUDA_FLOAT8_FIELD_ORDER = 8,
  QUDA_SPACE_SPIN_COLOR_FIELD_ORDER,
  QUDA_SPACE_COLOR_SPIN_FIELD_ORDER,
  QUDA_QDPJIT_FIELD_ORDER,
  QUDA_QOP_DOMAIN_WALL_FIELD_ORDER,
  QUDA_PADDED_SPACE_SPIN_COLOR_FIELD_ORDER,
  QUDA_INVALID_FIELD_ORDER = QUDA_INVALID_ENUM
} QudaFieldOrder;

// How a new field gets its contents.
typedef enum QudaFieldCreate_s {
  QUDA_NULL_FIELD_CREATE,
  QUDA_ZERO_FIELD_CREATE,
  QUDA_COPY_FIELD_CREATE,
  QUDA_REFERENCE_FIELD_CREATE,
  QUDA_GHOST_FIELD_CREATE,
  QUDA_INVALID_FIELD_CREATE = QUDA_INVALID_ENUM
} QudaFieldCreate;

// The value is the number of matrices at a site.
typedef enum QudaFieldGeometry_s {
  QUDA_SCALAR_GEOMETRY = 1,
  QUDA_VECTOR_GEOMETRY = 4,
  QUDA_TENSOR_GEOMETRY = 6,
  QUDA_COARSE_GEOMETRY = 8,
  QUDA_KDINVERSE_GEOMETRY = 16,
  QUDA_INVALID_GEOMETRY = QUDA_INVALID_ENUM
} QudaFieldGeometry;

// Where a field keeps its halo.
typedef enum QudaGhostExchange_s {
  QUDA_GHOST_EXCHANGE_NO,
  QUDA_GHOST_EXCHANGE_PAD,
  QUDA_GHOST_EXCHANGE_EXTENDED,
  QUDA_GHOST_EXCHANGE_INVALID = QUDA_INVALID_ENUM
} QudaGhostExchange;

// Steps along an axis.
typedef enum QudaDirection_s {
  QUDA_BACKWARDS = -1,
  QUDA_IN_PLACE = 0,
  QUDA_FORWARDS = 1,
  QUDA_BOTH_DIRS = 2
} QudaDirection;

// Which links of a site are meant.
typedef enum QudaLinkDirection_s { QUDA_LINK_BACKWARDS, QUDA_LINK_FORWARDS, QUDA_LINK_BIDIRECTIONAL } QudaLinkDirection;
