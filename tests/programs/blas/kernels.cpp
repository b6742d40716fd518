#include "programs/blas/kernels.hpp"

#include "programs/blas/extra.hpp"

namespace quiver::programs {
namespace {

using D = DeviceCall;
using H = HostCall;

template <std::size_t n> std::array<double, n> over_ranks(const H& h, std::array<double, n> sums) {
  h.comm.sum(sums);
  return sums;
}

HostSum dot(const H& h, const HostVector& x, const HostVector& y) {
  std::complex<long double> xy = 0;
  long double xx = 0;
  long double yy = 0;
  for (std::size_t i = 0; i < x.size(); i++) {
    xy += std::conj(x[i]) * y[i];
    xx += std::norm(x[i]);
    yy += std::norm(y[i]);
  }
  const auto sums = over_ranks<4>(h, {double(xy.real()), double(xy.imag()), double(xx), double(yy)});
  return {{sums[0], sums[1]}, std::sqrt(sums[2] * sums[3])};
}

HostSum real_part(const HostSum& sum) { return {sum.value.real(), sum.scale}; }
HostSum re_dot(const H& h, const HostVector& x, const HostVector& y) { return real_part(dot(h, x, y)); }
HostSum norm2(const H& h, const HostVector& x) { return re_dot(h, x, x); }

void heavy_quark(H& h, const HostVector& x, const HostVector& r) {
  const std::size_t half_volume = x.size() / (h.shape.slices() * h.shape.cell);
  std::vector<double> xx(h.shape.parities * half_volume);
  std::vector<double> rr(xx.size());
  for (std::size_t i = 0; i < x.size(); i++) {
    const std::size_t cell = i / h.shape.cell;
    const std::size_t site = cell / (half_volume * h.shape.cells) * half_volume + cell % half_volume;
    xx[site] += std::norm(x[i]);
    rr[site] += std::norm(r[i]);
  }
  long double ratios = 0;
  for (std::size_t site = 0; site < xx.size(); site++) ratios += xx[site] == 0 ? 1 : rr[site] / xx[site];
  const auto [total, sites] = over_ranks<2>(h, {double(ratios), double(xx.size())});
  h.sums = {norm2(h, x), norm2(h, r), {total / sites, total / sites}};
}

void bicgstab_update(H& h) {
  h.z() += h.ca * h.x() + h.cb * h.y();
  h.y() -= h.cb * h.w();
}

void caxpy_xmaz(H& h, HostComplex a) {
  h.y() += a * h.x();
  h.x() -= a * h.z();
}

void update_block(H& h, char output, const blas::Matrix& a) {
  for (int j = 0; j < a.cols(); j++) {
    HostVector sum = h.all('y')[j];
    for (int i = 0; i < a.rows(); i++) sum += a(i, j) * h.all('x')[i];
    h.all(output)[j] = sum;
  }
}

void dot_block(H& h, char right, HostSum (*product)(const H&, const HostVector&, const HostVector&)) {
  for (const HostVector& x : h.all('x'))
    for (const HostVector& y : h.all(right)) h.sums.push_back(product(h, x, y));
}

blas::Matrices real_parts(blas::Matrices matrices) {
  for (blas::Matrix& matrix : matrices) matrix.imag().setZero();
  return matrices;
}

void keep(D& d, const blas::NormsAndValue& sums) { d.sums = {sums.x_norm2, sums.y_norm2, sums.value}; }

// What tells the coefficients of one shift from those of the next.
double weight(int shift) { return 1 / (1 + 0.125 * shift); }

// The library's batch is here the shifts of one right-hand side.
void multi_shift_step(D& d) {
  const int shifts = static_cast<int>(d.all('x').size());
  Scalars weights(shifts, 0);
  for (int i = 0; i < shifts; i++) weights[i] = weight(i);
  for (const int k : members(d.live, d.y().size())) {
    Field x = d.x()[k];
    Field z = d.z()[k];
    for (int i = 1; i < shifts; i++) x.append(d.all('x')[i][k]), z.append(d.all('z')[i][k]);
    blas::axpy_bzpcx_block(z, x, d.a[k] * weights, d.b[k] * weights, d.y()[k], d.c[k] * weights);
  }
}

void multi_shift_step(H& h) {
  for (int i = 0; i < std::ssize(h.all('x')); i++) {
    HostVector& x = h.all('x')[i];
    h.all('z')[i] += weight(i) * h.a * x;
    x = weight(i) * h.b * h.y() + weight(i) * h.c * x;
  }
}

std::vector<BlasKernel> updates() {
  return {
      {"copyHS", "x", "y", "x", 0, [](D& d) { blas::copy(d.y(), d.x(), d.live); }, [](H& h) { h.y() = h.x(); }},
      {"copyLS", "x", "y", "y", 0, [](D& d) { blas::copy(d.y(), d.x(), d.live); }, [](H& h) { h.y() = h.x(); }},
      {"axpbyz", "xy", "z", "yz", 3, [](D& d) { blas::axpbyz(d.z(), d.a, d.x(), d.b, d.y(), d.live); },
       [](H& h) { h.z() = h.a * h.x() + h.b * h.y(); }},
      {"axpbypczw", "xyz", "w", "zw", 5,
       [](D& d) { blas::axpbypczw(d.w(), d.a, d.x(), d.b, d.y(), d.c, d.z(), d.live); },
       [](H& h) { h.w() = h.a * h.x() + h.b * h.y() + h.c * h.z(); }},
      {"ax", "x", "x", "", 1, [](D& d) { blas::ax(d.x(), d.a, d.live); }, [](H& h) { h.x() *= h.a; }},
      {"caxpy", "xy", "y", "y", 4, [](D& d) { blas::caxpy(d.y(), d.ca, d.x(), d.live); },
       [](H& h) { h.y() += h.ca * h.x(); }},
      {"caxpby", "xy", "y", "y", 7, [](D& d) { blas::caxpby(d.y(), d.ca, d.x(), d.cb, d.live); },
       [](H& h) { h.y() = h.ca * h.x() + h.cb * h.y(); }},
      {"cxpaypbz", "xyz", "z", "z", 8, [](D& d) { blas::cxpaypbz(d.z(), d.x(), d.ca, d.y(), d.cb, d.live); },
       [](H& h) { h.z() = h.x() + h.ca * h.y() + h.cb * h.z(); }},
      {"axpyBzpcx", "xyz", "xy", "y", 5, [](D& d) { blas::axpy_bzpcx(d.y(), d.x(), d.a, d.b, d.z(), d.c, d.live); },
       [](H& h) { h.y() += h.a * h.x(), h.x() = h.b * h.z() + h.c * h.x(); }},
      {"axpyZpbx", "xyz", "xy", "y", 4, [](D& d) { blas::axpy_zpbx(d.y(), d.x(), d.a, d.z(), d.b, d.live); },
       [](H& h) { h.y() += h.a * h.x(), h.x() = h.z() + h.b * h.x(); }},
      {"caxpbypzYmbw", "xyzw", "yz", "z", 12,
       [](D& d) { blas::caxpbypz_ymbw(d.z(), d.y(), d.ca, d.x(), d.cb, d.w(), d.live); }, bicgstab_update},
      {"cabxpyAx", "xy", "xy", "y", 5, [](D& d) { blas::cabxpy_ax(d.y(), d.x(), d.a, d.cb, d.live); },
       [](H& h) { h.x() *= h.a, h.y() += h.cb * h.x(); }},
      {"caxpyXmaz", "xyz", "xy", "y", 8, [](D& d) { blas::caxpy_xmaz(d.y(), d.x(), d.ca, d.z(), d.live); },
       [](H& h) { caxpy_xmaz(h, h.ca); }},
  };
}

std::vector<BlasKernel> reductions() {
  return {
      {"norm2", "x", "", "", 2, [](D& d) { d.sums = {blas::norm2(d.x(), d.live)}; },
       [](H& h) { h.sums = {norm2(h, h.x())}; }},
      {"reDotProduct", "xy", "", "y", 2, [](D& d) { d.sums = {blas::re_dot(d.x(), d.y(), d.live)}; },
       [](H& h) { h.sums = {re_dot(h, h.x(), h.y())}; }},
      {"axpbyzNorm", "xy", "z", "yz", 5,
       [](D& d) { d.sums = {blas::axpbyz_norm(d.z(), d.a, d.x(), d.b, d.y(), d.live)}; },
       [](H& h) { h.z() = h.a * h.x() + h.b * h.y(), h.sums = {norm2(h, h.z())}; }},
      {"axpyCGNorm", "xy", "y", "y", 6,
       [](D& d) {
         const auto sums = blas::axpy_cg_norm(d.y(), d.a, d.x(), d.live);
         d.sums = {sums.norm2, sums.change};
       },
       [](H& h) {
         const HostVector before = h.y();
         h.y() += h.a * h.x();
         h.sums = {norm2(h, h.y()), re_dot(h, h.y(), h.y() - before)};
       }},
      {"caxpyNorm", "xy", "y", "y", 6, [](D& d) { d.sums = {blas::caxpy_norm(d.y(), d.ca, d.x(), d.live)}; },
       [](H& h) { h.y() += h.ca * h.x(), h.sums = {norm2(h, h.y())}; }},
      {"cabxpyzAxNorm", "xy", "xz", "yz", 7,
       [](D& d) { d.sums = {blas::cabxpyz_ax_norm(d.z(), d.x(), d.a, d.cb, d.y(), d.live)}; },
       [](H& h) { h.x() *= h.a, h.z() = h.y() + h.cb * h.x(), h.sums = {norm2(h, h.z())}; }},
      {"cDotProduct", "xy", "", "y", 4, [](D& d) { d.sums = {blas::dot(d.x(), d.y(), d.live)}; },
       [](H& h) { h.sums = {dot(h, h.x(), h.y())}; }},
      {"caxpyDotzy", "xyz", "y", "y", 8, [](D& d) { d.sums = {blas::caxpy_dot_zy(d.y(), d.ca, d.x(), d.z(), d.live)}; },
       [](H& h) { h.y() += h.ca * h.x(), h.sums = {dot(h, h.z(), h.y())}; }},
      {"cDotProductNormAB", "xy", "", "y", 8,
       [](D& d) {
         const auto sums = blas::dot_and_norms(d.x(), d.y(), d.live);
         d.sums = {sums.dot, sums.x_norm2, sums.y_norm2};
       },
       [](H& h) {
         h.sums = {dot(h, h.x(), h.y()), norm2(h, h.x()), norm2(h, h.y())};
       }},
      {"caxpbypzYmbwcDotProductUYNormY", "xyzwv", "yz", "z", 18,
       [](D& d) {
         const auto sums = blas::caxpbypz_ymbw_dot_norm(d.z(), d.y(), d.ca, d.x(), d.cb, d.w(), d.v(), d.live);
         d.sums = {sums.dot, sums.norm2};
       },
       [](H& h) {
         bicgstab_update(h), h.sums = {dot(h, h.v(), h.y()), norm2(h, h.y())};
       }},
      {"HeavyQuarkResidualNorm", "xy", "", "x", 4, [](D& d) { keep(d, blas::heavy_quark_norms(d.x(), d.y(), d.live)); },
       [](H& h) { heavy_quark(h, h.x(), h.y()); }},
      {"xpyHeavyQuarkResidualNorm", "xyz", "", "y", 5,
       [](D& d) { keep(d, blas::xpy_heavy_quark_norms(d.x(), d.y(), d.z(), d.live)); },
       [](H& h) { heavy_quark(h, h.x() + h.y(), h.z()); }},
      {"tripleCGReduction", "xyz", "", "x", 6,
       [](D& d) { keep(d, blas::triple_cg_reduction(d.x(), d.y(), d.z(), d.live)); },
       [](H& h) {
         h.sums = {norm2(h, h.x()), norm2(h, h.y()), re_dot(h, h.y(), h.z())};
       }},
  };
}

std::vector<BlasKernel> solver_steps() {
  return {
      {"tripleCGUpdate", "xyzw", "yzw", "y", 6,
       [](D& d) { blas::triple_cg_update(d.y(), d.z(), d.w(), d.a, d.x(), d.b, d.live); },
       [](H& h) { h.y() += h.a * h.w(), h.z() -= h.a * h.x(), h.w() = h.z() + h.b * h.w(); }},
      {"axpyReDot", "xy", "y", "y", 4, [](D& d) { d.sums = {blas::axpy_re_dot(d.y(), d.a, d.x(), d.live)}; },
       [](H& h) { h.y() += h.a * h.x(), h.sums = {re_dot(h, h.x(), h.y())}; }},
      {"caxpyBxpz", "xyz", "yz", "y", 8, [](D& d) { blas::caxpy_bxpz(d.y(), d.z(), d.ca, d.x(), d.cb, d.live); },
       [](H& h) { h.y() += h.ca * h.x(), h.z() += h.cb * h.x(); }},
      {"caxpyBzpx", "xyz", "xy", "y", 8, [](D& d) { blas::caxpy_bzpx(d.y(), d.x(), d.ca, d.cb, d.z(), d.live); },
       [](H& h) { h.y() += h.ca * h.x(), h.x() += h.cb * h.z(); }},
  };
}

BlasKernel gram_matrix(std::string_view name, int flops, void (*on_device)(D&), void (*on_host)(H&)) {
  return {name, "x", "", "", flops, on_device, on_host, "x", "", true};
}

std::vector<BlasKernel> blocks() {
  return {
      {"axpy_block", "xy", "y", "y", 2, [](D& d) { blas::caxpy_block(d.all('y'), d.real_matrix, d.all('x'), d.live); },
       [](H& h) { update_block(h, 'y', h.real_matrix); }, "x", "y"},
      {"caxpy_block", "xy", "y", "y", 4, [](D& d) { blas::caxpy_block(d.all('y'), d.matrix, d.all('x'), d.live); },
       [](H& h) { update_block(h, 'y', h.matrix); }, "x", "y"},
      {"axpyz_block", "xy", "w", "yw", 2,
       [](D& d) { blas::caxpyz_block(d.all('w'), d.real_matrix, d.all('x'), d.all('y'), d.live); },
       [](H& h) { update_block(h, 'w', h.real_matrix); }, "x", "yw"},
      {"caxpyz_block", "xy", "w", "yw", 4,
       [](D& d) { blas::caxpyz_block(d.all('w'), d.matrix, d.all('x'), d.all('y'), d.live); },
       [](H& h) { update_block(h, 'w', h.matrix); }, "x", "yw"},
      {"axpyBzpcx_block", "xyz", "xz", "z", 5, multi_shift_step, multi_shift_step, "xz"},
      gram_matrix(
          "reDotProductNorm_block", 2,
          [](D& d) { d.block_of_sums = real_parts(blas::hermitian_dot_block(d.all('x'), d.all('x'), d.live)); },
          [](H& h) { dot_block(h, 'x', re_dot); }),
      {"reDotProduct_block", "xy", "", "y", 2,
       [](D& d) { d.block_of_sums = real_parts(blas::dot_block(d.all('x'), d.all('y'), d.live)); },
       [](H& h) { dot_block(h, 'y', re_dot); }, "x", "y"},
      gram_matrix(
          "cDotProductNorm_block", 4, [](D& d) { d.block_of_sums = blas::dot_block(d.all('x'), d.all('x'), d.live); },
          [](H& h) { dot_block(h, 'x', dot); }),
      {"cDotProduct_block", "xy", "", "y", 4,
       [](D& d) { d.block_of_sums = blas::dot_block(d.all('x'), d.all('y'), d.live); },
       [](H& h) { dot_block(h, 'y', dot); }, "x", "y"},
      gram_matrix(
          "hDotProduct_block", 4,
          [](D& d) { d.block_of_sums = blas::hermitian_dot_block(d.all('x'), d.all('x'), d.live); },
          [](H& h) { dot_block(h, 'x', dot); }),
  };
}

BlasKernel minimal_residual_update() {
  return {.name = "caxpyXmazMR",
          .reads = "xyz",
          .writes = "xy",
          .precise = "y",
          .flops = 8,
          .on_device = [](D& d) { blas::caxpy_xmaz(d.y(), d.x(), d.a, d.step, d.z(), d.live); },
          .on_host = [](H& h) { caxpy_xmaz(h, h.a * dot(h, h.z(), h.x()).value / norm2(h, h.z()).value); },
          .follows_reduction = true};
}

} // namespace

const std::vector<BlasKernel>& blas_kernels() {
  static const std::vector<BlasKernel> table = [] {
    std::vector<BlasKernel> all;
    for (const auto& group : {updates(), reductions(), solver_steps(), blocks(), {minimal_residual_update()}})
      all.insert(all.end(), group.begin(), group.end());
    return all;
  }();
  return table;
}

} // namespace quiver::programs
