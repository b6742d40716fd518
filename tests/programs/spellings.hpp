// How the test programs spell the values of enums.
#pragma once

#include <quda.h>

#include <string>
#include <utility>
#include <vector>

namespace quiver::programs {

template <class Value> using Spellings = std::vector<std::pair<std::string, Value>>;

template <class Value> std::string spell(const Spellings<Value>& spellings, Value value) {
  for (const auto& [word, meaning] : spellings)
    if (meaning == value) return word;
  return "default";
}

// What the dslash programs apply.
enum class Operation { dslash, mat_pc, mat, mat_pc_dag_mat_pc, mat_dag_mat };

inline const Spellings<Operation> operations{{"Dslash", Operation::dslash},
                                             {"MatPC", Operation::mat_pc},
                                             {"Mat", Operation::mat},
                                             {"MatPCDagMatPC", Operation::mat_pc_dag_mat_pc},
                                             {"MatDagMat", Operation::mat_dag_mat}};

inline const Spellings<QudaPrecision> precisions{{"double", QUDA_DOUBLE_PRECISION},
                                                 {"single", QUDA_SINGLE_PRECISION},
                                                 {"half", QUDA_HALF_PRECISION},
                                                 {"quarter", QUDA_QUARTER_PRECISION}};

inline const Spellings<QudaReconstructType> reconstructions{{"18", QUDA_RECONSTRUCT_NO},
                                                            {"13", QUDA_RECONSTRUCT_13},
                                                            {"12", QUDA_RECONSTRUCT_12},
                                                            {"9", QUDA_RECONSTRUCT_9},
                                                            {"8", QUDA_RECONSTRUCT_8}};

inline const Spellings<QudaDslashType> actions{{"wilson", QUDA_WILSON_DSLASH},
                                               {"clover", QUDA_CLOVER_WILSON_DSLASH},
                                               {"twisted-mass", QUDA_TWISTED_MASS_DSLASH},
                                               {"twisted-clover", QUDA_TWISTED_CLOVER_DSLASH},
                                               {"clover-hasenbusch-twist", QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH},
                                               {"domain-wall", QUDA_DOMAIN_WALL_DSLASH},
                                               {"domain-wall-4d", QUDA_DOMAIN_WALL_4D_DSLASH},
                                               {"mobius", QUDA_MOBIUS_DWF_DSLASH},
                                               {"mobius-eofa", QUDA_MOBIUS_DWF_EOFA_DSLASH},
                                               {"staggered", QUDA_STAGGERED_DSLASH},
                                               {"asqtad", QUDA_ASQTAD_DSLASH},
                                               {"hisq", QUDA_ASQTAD_DSLASH},
                                               {"laplace", QUDA_LAPLACE_DSLASH}};

inline const Spellings<QudaInverterType> solvers{{"cg", QUDA_CG_INVERTER},
                                                 {"bicgstab", QUDA_BICGSTAB_INVERTER},
                                                 {"bicgstab-l", QUDA_BICGSTABL_INVERTER},
                                                 {"gcr", QUDA_GCR_INVERTER},
                                                 {"mr", QUDA_MR_INVERTER},
                                                 {"sd", QUDA_SD_INVERTER},
                                                 {"pcg", QUDA_PCG_INVERTER},
                                                 {"cgne", QUDA_CGNE_INVERTER},
                                                 {"cgnr", QUDA_CGNR_INVERTER},
                                                 {"cg3", QUDA_CG3_INVERTER},
                                                 {"cg3ne", QUDA_CG3NE_INVERTER},
                                                 {"cg3nr", QUDA_CG3NR_INVERTER},
                                                 {"ca-cg", QUDA_CA_CG_INVERTER},
                                                 {"ca-cgne", QUDA_CA_CGNE_INVERTER},
                                                 {"ca-cgnr", QUDA_CA_CGNR_INVERTER},
                                                 {"ca-gcr", QUDA_CA_GCR_INVERTER},
                                                 {"eigcg", QUDA_EIGCG_INVERTER},
                                                 {"inc-eigcg", QUDA_INC_EIGCG_INVERTER},
                                                 {"gmresdr", QUDA_GMRESDR_INVERTER},
                                                 {"gmresdr-proj", QUDA_GMRESDR_PROJ_INVERTER},
                                                 {"gmresdr-sh", QUDA_GMRESDR_SH_INVERTER},
                                                 {"fgmresdr", QUDA_FGMRESDR_INVERTER},
                                                 {"mg", QUDA_MG_INVERTER},
                                                 {"invalid", QUDA_INVALID_INVERTER}};

inline const Spellings<QudaSolveType> solve_types{
    {"direct", QUDA_DIRECT_SOLVE},       {"direct-pc", QUDA_DIRECT_PC_SOLVE}, {"normop", QUDA_NORMOP_SOLVE},
    {"normop-pc", QUDA_NORMOP_PC_SOLVE}, {"normerr", QUDA_NORMERR_SOLVE},     {"normerr-pc", QUDA_NORMERR_PC_SOLVE}};

inline const Spellings<QudaSolutionType> solution_types{{"mat", QUDA_MAT_SOLUTION},
                                                        {"mat-dag-mat", QUDA_MATDAG_MAT_SOLUTION},
                                                        {"mat-pc", QUDA_MATPC_SOLUTION},
                                                        {"mat-pc-dag", QUDA_MATPC_DAG_SOLUTION},
                                                        {"mat-pc-dag-mat-pc", QUDA_MATPCDAG_MATPC_SOLUTION}};

inline const Spellings<QudaMatPCType> matpc_types{{"even-even", QUDA_MATPC_EVEN_EVEN},
                                                  {"odd-odd", QUDA_MATPC_ODD_ODD},
                                                  {"even-even-asym", QUDA_MATPC_EVEN_EVEN_ASYMMETRIC},
                                                  {"odd-odd-asym", QUDA_MATPC_ODD_ODD_ASYMMETRIC}};

inline const Spellings<QudaMassNormalization> normalizations{{"kappa", QUDA_KAPPA_NORMALIZATION},
                                                             {"mass", QUDA_MASS_NORMALIZATION},
                                                             {"asym-mass", QUDA_ASYMMETRIC_MASS_NORMALIZATION}};

inline const Spellings<QudaTboundary> boundaries{{"periodic", QUDA_PERIODIC_T},
                                                 {"anti-periodic", QUDA_ANTI_PERIODIC_T}};

inline const Spellings<QudaTwistFlavorType> flavors{
    {"singlet", QUDA_TWIST_SINGLET}, {"nondeg-doublet", QUDA_TWIST_NONDEG_DOUBLET}, {"no", QUDA_TWIST_NO}};

inline const Spellings<QudaVerbosity> verbosities{
    {"silent", QUDA_SILENT}, {"summarize", QUDA_SUMMARIZE}, {"verbose", QUDA_VERBOSE}, {"debug", QUDA_DEBUG_VERBOSE}};

inline const Spellings<QudaCABasis> ca_bases{{"power", QUDA_POWER_BASIS}, {"chebyshev", QUDA_CHEBYSHEV_BASIS}};

inline const Spellings<QudaSchwarzType> schwarz_types{{"invalid", QUDA_INVALID_SCHWARZ},
                                                      {"additive", QUDA_ADDITIVE_SCHWARZ},
                                                      {"multiplicative", QUDA_MULTIPLICATIVE_SCHWARZ}};

} // namespace quiver::programs
