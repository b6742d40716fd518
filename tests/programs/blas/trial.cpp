#include "programs/blas/trial.hpp"

#include "fields/cell.hpp"
#include "fields/field_transfer.hpp"
#include "runtime/context.hpp"
#include "runtime/timing.hpp"

#include <cstring>
#include <random>

namespace quiver::programs {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr auto among = BlasKernel::among;

// Uniform in (-1, 1).
class Dice {
public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}
  double real() { return static_cast<double>(static_cast<std::int64_t>(engine_())) * 0x1p-63; }
  HostComplex complex() { return {real(), real()}; }

private:
  std::mt19937_64 engine_;
};

int set_size(const Trial& t, char name) {
  if (among(t.kernel.first_sets, name)) return t.counts.first_set;
  if (among(t.kernel.second_sets, name)) return t.counts.second_set;
  return among(t.kernel.reads, name) || among(t.kernel.writes, name) ? 1 : 0;
}

// Coefficients differ between right-hand sides. All but the matrices have a modulus from the given one to 1.
// At exactly 1, repeated calls neither overflow nor fade to zero.
DeviceCall make_call(const Trial& t, double least_modulus) {
  const int batch = t.counts.batch;
  DeviceCall call;
  for (const char name : operand_names)
    for (int i = 0; i < set_size(t, name); i++)
      call.all(name).emplace_back(t.lattice, t.kind.shape(), among(t.kernel.precise, name) ? t.second : t.first, batch);

  Dice dice(1);
  const auto modulus = [&] { return least_modulus + (1 - least_modulus) * std::abs(dice.real()); };
  for (Scalars* s : {&call.a, &call.b, &call.c})
    *s = Scalars(batch, 0).map([&](double) { return std::copysign(modulus(), dice.real()); });
  for (Complexes* c : {&call.ca, &call.cb})
    *c = Scalars(batch, 0).map([&](double) { return std::polar(modulus(), std::numbers::pi * dice.real()); });
  for (int k = 0; k < batch; k++) {
    blas::Matrix& matrix = call.matrix.emplace_back(t.counts.first_set, t.counts.second_set);
    std::generate_n(matrix.data(), matrix.size(), [&] { return dice.complex(); });
    call.real_matrix.push_back(matrix);
    call.real_matrix.back().imag().setZero();
  }
  return call;
}

void prepare(const Trial& t, DeviceCall& call) {
  if (t.kernel.follows_reduction) call.step = blas::minimal_residual_step(call.z(), call.x(), call.live);
}

std::size_t numbers_in(const Field& field) {
  return std::size_t{1} * field.shape().slices() * field.shape().cell * field.lattice().half_volume();
}

HostVector fetch(const Field& field, int k) {
  HostVector values(numbers_in(field));
  download(&values[0], field, k, {});
  return values;
}

// Random, but zero on the first site and beyond the last colour. Padding holds NaNs, which no result may pick up.
void fill(Field& field, const FieldKind& kind, Dice& dice) {
  Device& device = field.context().device;
  const Buffer nans = device.allocate(field.vector_bytes(), Memory::pinned);
  std::memset(nans.data(), 0xff, nans.size());
  const Shape shape = field.shape();
  HostVector values(numbers_in(field));
  for (int k = 0; k < field.size(); k++) {
    HostComplex* next = &values[0];
    for (int slice = 0; slice < shape.slices(); slice++)
      for (int site = 0; site < field.lattice().half_volume(); site++)
        for (int i = 0; i < shape.cell; i++)
          *next++ = site > 0 && slice % shape.cells * shape.cell + i < kind.spins * kind.colours ? dice.complex() : 0;
    device.copy(field.data(k), nans.data(), nans.size());
    upload(field, k, &values[0], {});
  }
  device.synchronize();
}

// Inputs are read back, so that the host starts from the rounded values.
HostCall host_call(const Trial& t, DeviceCall& call, int k) {
  HostCall h{{},         t.lattice.context().comm, t.kind.shape(),      call.a[k], call.b[k], call.c[k], call.ca[k],
             call.cb[k], call.matrix[k],           call.real_matrix[k], {}};
  for (const char name : operand_names)
    for (const Field& field : call.all(name)) h.all(name).push_back(fetch(field, k));
  return h;
}

double relative(double error, double scale) {
  if (error == 0) return 0;
  return std::isfinite(error) && scale > 0 ? error / scale : infinity;
}

// The larger of the L2 and the maximum measure.
double vector_deviation(const HostVector& result, const HostVector& expected) {
  double error2 = 0, size2 = 0, worst2 = 0, largest2 = 0;
  for (std::size_t i = 0; i < result.size(); i++) {
    const double error = std::norm(result[i] - expected[i]);
    const double size = std::norm(expected[i]);
    error2 += error, size2 += size;
    worst2 = std::max(worst2, error), largest2 = std::max(largest2, size);
  }
  return std::sqrt(std::max(relative(error2, size2), relative(worst2, largest2)));
}

double sums_deviation(const DeviceCall& call, int k, bool live, const std::vector<HostSum>& expected) {
  std::vector<HostComplex> results;
  for (const Complexes& sum : call.sums) results.push_back(sum[k]);
  if (!live && std::any_of(results.begin(), results.end(), [](HostComplex sum) { return sum != 0.0; })) return infinity;
  if (!live) results.clear();
  if (!call.block_of_sums.empty()) {
    const blas::Matrix& block = call.block_of_sums[k];
    for (int i = 0; i < block.rows(); i++)
      for (int j = 0; j < block.cols(); j++) results.push_back(block(i, j));
  }
  if (results.size() != expected.size()) return infinity;
  double worst = 0;
  for (std::size_t i = 0; i < results.size(); i++)
    worst = std::max(worst, relative(std::abs(results[i] - expected[i].value), expected[i].scale));
  return worst;
}

} // namespace

Shape FieldKind::shape() const {
  if (spins == 2) return {12, parities, (2 * colours + 11) / 12}; // padded to whole cells
  return spins == 4 ? Shape::wilson(parities) : Shape::staggered(parities);
}

double deviation_from_host(const Trial& t) {
  const Communicator& comm = t.lattice.context().comm;
  DeviceCall call = make_call(t, 0.5);
  Dice dice(2 + comm.rank());
  for (blas::Set& set : call.sets)
    for (Field& field : set) fill(field, t.kind, dice);
  const Mask live = Mask::first(t.counts.batch).where([](int k) { return k % 7 != 1; });
  if (t.counts.batch > 1) call.live = live;

  std::vector<HostCall> expected;
  for (int k = 0; k < t.counts.batch; k++) {
    expected.push_back(host_call(t, call, k));
    if (live.has(k)) t.kernel.on_host(expected.back());
  }
  prepare(t, call);
  t.kernel.on_device(call);

  double worst = 0;
  for (int k = 0; k < t.counts.batch; k++) {
    worst = std::max(worst, sums_deviation(call, k, live.has(k), expected[k].sums));
    for (const char name : operand_names)
      for (int i = 0; i < set_size(t, name); i++) {
        const double deviation = vector_deviation(fetch(call.all(name)[i], k), expected[k].all(name)[i]);
        const bool may_change = live.has(k) && among(t.kernel.writes, name);
        worst = std::max(worst, may_change || deviation == 0 ? deviation : infinity);
      }
  }
  comm.max({&worst, 1});
  return worst;
}

Measurement measure(const Trial& t, int repeats) {
  const BlasKernel& kernel = t.kernel;
  DeviceCall call = make_call(t, 1);
  const double cells = 1.0 * t.kind.shape().slices() * t.lattice.half_volume() * t.counts.batch;
  const int columns = kernel.square ? t.counts.first_set : kernel.second_sets.empty() ? 1 : t.counts.second_set;
  Measurement result{0, 2 * cells * t.kind.shape().cell * kernel.flops * set_size(t, 'x') * columns, 0, true};
  std::uint64_t seed = 1;
  for (const char name : operand_names)
    for (Field& field : call.all(name)) {
      fill_with_noise(field, seed++);
      const int passes = int{among(kernel.reads, name)} + int{among(kernel.writes, name)};
      result.bytes += passes * cells * cell_bytes(field.format(), field.shape().cell);
    }

  prepare(t, call);
  result.seconds = seconds_a_call(t.lattice.context().device, repeats, [&] { kernel.on_device(call); });
  for (const char name : kernel.writes)
    for (const Field& field : call.all(name))
      for (const double norm : blas::norm2(field)) result.stayed_finite &= std::isfinite(norm);
  return result;
}

} // namespace quiver::programs
