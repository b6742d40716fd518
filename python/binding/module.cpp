// The module, its errors, and ranks and lattices.
#include "binding.hpp"
#include "comm/grid_choice.hpp"
#include "io/gauge_file.hpp"
#include "measure/gamma.hpp"

namespace quiver::python {
namespace {

const void* communicator_at(std::uintptr_t address) { return reinterpret_cast<const void*>(address); }

Ranks start(std::uintptr_t communicator, const Extents& grid, int device) {
  Log log;
  log.verbosity = Verbosity::silent;
  log.stream = stderr;
  const Communicator comm =
      communicator == 0 ? Communicator() : Communicator(GridRequest{grid, {}, communicator_at(communicator)});
  Ranks ranks;
  comm.call("Lattice",
            [&] { ranks.context = std::make_shared<Context>(Options::from_environment(), comm, device, log); });
  ranks.context->wants_to_stop = [] { return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0; };
  return ranks;
}

// With room for HISQ's long links, if any grid has that.
Extents usual_grid(const Extents& extents, int ranks) {
  try {
    return choose_grid_for_reach(extents, ranks, 3);
  } catch (const Error&) {
    return choose_grid(extents, ranks);
  }
}

Extents file_extents(std::uintptr_t communicator, const std::string& path) {
  Extents extents{};
  const auto read = [&] { extents = read_gauge_header(path).extents; };
  communicator == 0 ? read() : fail_together_among(communicator_at(communicator), read);
  return extents;
}

} // namespace

void call(Context& context, const std::function<void()>& work) {
  try {
    context.comm.call("quiver", [&] {
      context.device.select();
      work();
      context.tuner.save();
    });
  } catch (const Error& error) {
    if (PyErr_Occurred() == nullptr && std::string_view(error.what()).ends_with("interrupted"))
      PyErr_SetNone(PyExc_KeyboardInterrupt); // on another rank
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    throw;
  }
}

} // namespace quiver::python

NB_MODULE(_core, module) {
  using namespace quiver;
  using namespace quiver::python;
  nb::set_leak_warnings(false); // a communicator keeps its contexts until MPI ends
  module.attr("version") = QUIVER_PROJECT_VERSION;
  module.attr("target") = QUIVER_TARGET_NAME;
  module.attr("gamma_names") = std::vector<std::string>(gamma_names.begin(), gamma_names.end());
  const nb::exception<Error> error(module, "Error", PyExc_RuntimeError);

  module.def("usual_grid", usual_grid).def("file_extents", file_extents);
  nb::class_<Ranks>(module, "Ranks").def(nb::new_(&start));
  using Sites = Owned<Lattice>;
  nb::class_<Sites>(module, "Lattice")
      .def(nb::new_([](const Ranks& ranks, const Extents& extents) {
        return make(ranks.context, [&] {
          require_same(*ranks.context, to_string(extents));
          return Lattice(*ranks.context, extents);
        });
      }))
      .def_prop_ro("local", [](const Sites& self) { return self.object.local(); })
      .def_prop_ro("origin", [](const Sites& self) { return self.object.geometry().origin; })
      .def_prop_ro("device", [](const Sites& self) { return self.context->device.info().name; });
  bind_links(module);
  bind_quarks(module);
}
