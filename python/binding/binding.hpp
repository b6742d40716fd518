// What the parts of quiver._core share. The package's Python code checks shapes and allocates the arrays; this only
// translates. Calls keep the interpreter's lock, since a context serves one thread at a time.
#pragma once

#include "core/error.hpp"
#include "quarks/solver.hpp"
#include "runtime/context.hpp"

#include <fmt/ranges.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace quiver::python {

namespace nb = nanobind;

// It keeps alive the context that it borrows.
template <class T> struct Owned {
  std::shared_ptr<Context> context;
  T object;
};

struct Ranks {
  std::shared_ptr<Context> context;
};

// Runs collective work. An error on one rank is raised on all, and an interruption as KeyboardInterrupt.
void call(Context& context, const std::function<void()>& work);

template <class Make> auto make(const std::shared_ptr<Context>& context, const Make& object) {
  std::optional<Owned<decltype(object())>> made;
  call(*context, [&] { made.emplace(context, object()); });
  return std::move(made).value();
}

// Collective. Throws unless the ranks have given the same values.
template <class... Values> void require_same(const Context& context, const Values&... values) {
  context.comm.require_agreement("the arguments", fmt::format("{}", fmt::join(std::tie(values...), " ")));
}

using In = nb::ndarray<const std::complex<double>, nb::c_contig>;
using Out = nb::ndarray<std::complex<double>, nb::c_contig>;

// Throws unless the array has so many numbers, in memory that the device can reach. Collective.
Location checked_location(const Context& context, const In& array, std::size_t numbers);
// The vectors of an array, which lie along its first axis. Both are collective.
Field vectors_of(const In& array, const Lattice& lattice, Shape shape);
void copy_out(const Out& array, const Field& vectors);

void bind_links(nb::module_& module);
void bind_quarks(nb::module_& module);

} // namespace quiver::python
