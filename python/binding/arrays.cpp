// DLPack arrays, in and out.
#include "quarks/arrays.hpp"
#include "binding.hpp"

namespace quiver::python {
namespace {

std::size_t numbers_in(const Field& like) {
  return std::size_t{1} * like.lattice().volume() * like.shape().cell * like.shape().cells;
}

} // namespace

Location checked_location(const Context& context, const In& array, std::size_t numbers) {
  const int kind = array.device_type();
  const bool on_host = kind == nb::device::cpu::value || kind == nb::device::cuda_host::value;
  context.comm.fail_together([&] {
    require(array.size() == numbers, "the array has {} numbers, and should have {}", array.size(), numbers);
    if (on_host) return;
    require(context.device.info().is_gpu,
            "the array is on a GPU, and this package was built for the host; install it with QUIVER_TARGET=cuda");
    require(kind == nb::device::cuda_managed::value ||
                (kind == nb::device::cuda::value && array.device_id() == *context.device_number),
            "the array is on device {} of DLPack type {}, and the library works on CUDA device {}", array.device_id(),
            kind, *context.device_number);
  });
  return on_host ? Location::host : Location::device;
}

Field vectors_of(const In& array, const Lattice& lattice, Shape shape) {
  require_same(lattice.context(), array.shape(0), shape.cell, shape.cells);
  Field vectors(lattice, shape, Format::f64, static_cast<int>(array.shape(0)));
  const std::size_t each = numbers_in(vectors);
  const Location location = checked_location(lattice.context(), array, each * vectors.size());
  for (int k = 0; k < vectors.size(); k++)
    upload(vectors, k, array.data() + k * each, {.location = location, .order = SiteOrder::natural});
  return vectors;
}

void copy_out(const Out& array, const Field& vectors) {
  const std::size_t each = numbers_in(vectors);
  const Location location = checked_location(vectors.context(), In(array), each * vectors.size());
  for (int k = 0; k < vectors.size(); k++)
    download(array.data() + k * each, with_odd_zeros(vectors[k]), 0,
             {.location = location, .order = SiteOrder::natural});
}

} // namespace quiver::python
