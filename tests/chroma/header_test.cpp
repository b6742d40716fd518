// What Chroma's sources take for granted about the headers.
#include <device.h>
#include <enum_quda.h>
#include <quda.h>
#include <quda_api.h>

#include <gtest/gtest.h>

#include <type_traits>

namespace {

static_assert(std::is_same_v<QudaPrecision_s, QudaPrecision>);
static_assert(QUDA_MAX_MULTI_SHIFT > 0 && QUDA_MAX_DWF_LS > 0 && QUDA_BOOLEAN_YES != QUDA_BOOLEAN_NO);
static_assert(std::is_array_v<decltype(QudaInvertParam::true_res)>);
static_assert(std::is_assignable_v<decltype(QudaInvertParam::b_5[0]), double>);
static_assert(std::is_trivially_copyable_v<QudaInvertParam> && std::is_trivially_copyable_v<QudaMultigridParam>);
// It overloads functions on these.
static_assert(std::is_enum_v<QudaEigType> && std::is_enum_v<QudaEigSpectrumType> && std::is_enum_v<QudaBoolean>);

// It binds references to the members, so their types must be exact.
TEST(ChromaHeaders, AnEigParamCanBeMadeWithoutTheLibraryRunning) {
  const QudaEigParam param = newQudaEigParam();
  static_assert(std::is_same_v<decltype(param.eig_type), QudaEigType>);
  static_assert(std::is_same_v<decltype(param.spectrum), QudaEigSpectrumType>);
  static_assert(std::is_same_v<decltype(param.use_poly_acc), QudaBoolean>);
  static_assert(std::is_same_v<decltype(param.n_conv), int> && std::is_same_v<decltype(param.tol), double>);
  EXPECT_EQ(param.invert_param, nullptr);
}

} // namespace
