#include "dirac/fifth_matrix.hpp"

#include "core/error.hpp"
#include "dirac/fifth_kernels.hpp"
#include "runtime/context.hpp"
#include "runtime/to_device.hpp"

namespace quiver {
namespace {

template <class T> Complex<T> for_kernels(std::complex<double> z) {
  return {static_cast<T>(z.real()), static_cast<T>(z.imag())};
}

} // namespace

bool fuses_slices(const Field& field) {
  const Context& context = field.context();
  const DeviceInfo& device = context.device.info();
  const int slices = field.shape().cells;
  const int bytes =
      field.format() == Format::f64 ? fifth_shared_bytes<double>(slices) : fifth_shared_bytes<float>(slices);
  return context.options.use.fuse && (!device.is_gpu || bytes <= device.shared_bytes_per_team);
}

FifthMatrix::FifthMatrix(double mass, const Diagonal& p, const Diagonal& q, const Diagonal& k) : steps_(p.size()) {
  constexpr double most_growth = 1e4;
  for (int chirality = 0; chirality < 2; chirality++) {
    std::complex<double> round_trip = 1;
    double growth = 1; // of a rounding error
    for (int j = 0; j < slices(); j++) {
      const int s = slice(chirality, j);
      const double wall = j == 0 ? -mass : 1;
      const Step& step = steps_[s][chirality] = {p[s], (q[s] - p[s] * k[s]) * wall, 1, -k[s] * wall};
      is_real_ = is_real_ && p[s].imag() == 0 && q[s].imag() == 0 && k[s].imag() == 0;
      is_banded_ = is_banded_ && k[s] == 0.0;
      round_trip *= step.rho;
      growth = std::max(1.0, growth * std::abs(step.rho));
      require(growth <= most_growth,
              "M5 is too far from diagonal to be inverted accurately: a product of |kappa_b / kappa_c| over slices "
              "reaches {:.3g}, and the limit is {}; check m5, b and c",
              growth, most_growth);
    }
    require(std::abs(1.0 - round_trip) > 8 * slices() * epsilon(Format::f64),
            "M5 is singular for the mass {}: 1 + mass * (product of -kappa_b / kappa_c) is 0", mass);
  }
}

FifthMatrix FifthMatrix::adjoint() const {
  if (!dense_.empty()) {
    Elements turned(dense_.size());
    for (int n = 0; n < std::ssize(dense_); n++)
      turned[n] = std::conj(dense_[2 * (n / 2 % slices() * slices() + n / 2 / slices()) + n % 2]);
    return {slices(), turned};
  }
  FifthMatrix result;
  result.steps_ = steps_;
  for (auto& pair : result.steps_)
    for (Step& step : pair)
      step = {std::conj(step.alpha), std::conj(step.gamma), std::conj(step.beta), std::conj(step.rho)};
  result.direction_ = -direction_;
  result.is_real_ = is_real_;
  result.is_banded_ = is_banded_;
  return result;
}

int FifthMatrix::slice(int chirality, int j) const {
  return FifthView{.slices = slices(), .direction = direction_}.turn(chirality, j);
}

FifthMatrix::Diagonal FifthMatrix::weights(int chirality) const {
  Diagonal result(steps_.size());
  std::complex<double> rest = 1;
  for (int j = slices() - 1; j >= 0; j--) {
    const int s = slice(chirality, j);
    result[s] = steps_[s][chirality].gamma * rest;
    rest *= steps_[s][chirality].rho;
  }
  for (auto& weight : result) weight /= 1.0 - rest;
  return result;
}

template <class T> std::vector<FifthStep<T>> FifthMatrix::step_table() const {
  std::vector<FifthStep<T>> table(2 * steps_.size());
  for (int chirality = 0; chirality < 2; chirality++) {
    const Diagonal weight = weights(chirality);
    for (int j = 0; j < slices(); j++) {
      const int s = slice(chirality, j);
      const Step& step = steps_[s][chirality];
      FifthStep<T>& entry = table[chirality * slices() + j];
      const std::array values{step.alpha / 2.0, (direction_ > 0 ? step.beta : step.gamma) / 2.0, step.rho,
                              direction_ > 0 ? weight[s] : weight[s] / 2.0};
      for (int i = 0; i < 4; i++) {
        entry.re[i] = static_cast<T>(values[i].real());
        entry.im[i] = static_cast<T>(values[i].imag());
      }
      entry.previous =
          for_kernels<T>(step.beta / 2.0 * steps_[slice(chirality, (j + slices() - 1) % slices())][chirality].gamma);
    }
  }
  return table;
}

FifthMatrix::Elements FifthMatrix::elements() const {
  if (!dense_.empty()) return dense_;
  Elements all(2 * steps_.size() * steps_.size());
  for (int chirality = 0; chirality < 2; chirality++) {
    const Diagonal weight = weights(chirality);
    for (int column = 0; column < slices(); column++) {
      std::complex<double> z = weight[column];
      for (int j = 0; j < slices(); j++) {
        const int s = slice(chirality, j);
        const Step& step = steps_[s][chirality];
        const double in = s == column ? 1 : 0;
        all[2 * (s * slices() + column) + chirality] = step.alpha * in + step.beta * z;
        z = step.gamma * in + step.rho * z;
      }
    }
  }
  return all;
}

template <class T> std::vector<Complex<T>> FifthMatrix::dense_table() const {
  const Elements all = elements();
  std::vector<Complex<T>> table(all.size());
  std::ranges::transform(all, table.begin(), for_kernels<T>);
  return table;
}

FifthView FifthMatrix::view(const Field& field) const {
  const bool doubles = field.format() == Format::f64;
  Device& device = field.context().device;
  Buffer& table = step_tables_[doubles];
  if (!table) table = doubles ? to_device(device, step_table<double>()) : to_device(device, step_table<float>());
  return {table.data(), slices(), direction_, is_real_, is_banded_};
}

void FifthMatrix::apply(Field& out, const Field& in, const Blend& with, const Live& live) const {
  require(in.shape().cells == slices(), "a field of {} slices for an operator with Ls = {}", in.shape().cells,
          slices());
  if (fuses_slices(in) && dense_.empty()) {
    CellLaunch kernel("fifth_pass", is_real_ ? 288 : 576, out, in, with, live);
    kernel.what.range.rows /= slices();
    return launch(in.context(), kernel.what, fifth_pass_kernel(in.format(), slices()), {kernel.operands, view(in)});
  }
  const bool doubles = in.format() == Format::f64;
  Device& device = in.context().device;
  Buffer& table = dense_tables_[doubles];
  if (!table) table = doubles ? to_device(device, dense_table<double>()) : to_device(device, dense_table<float>());
  const int columns = is_banded_ ? std::min(3, slices()) : slices();
  const CellLaunch kernel(is_banded_ ? "fifth_banded" : "fifth_dense", 96 * columns, out, in, with, live);
  launch(in.context(), kernel.what, dense_fifth_kernel(in.format()), {kernel.operands, table.data(), columns});
}

} // namespace quiver
