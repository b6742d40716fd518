// Links, and what is made from them. None is changed once it exists.
#include "binding.hpp"
#include "gauge/flow.hpp"
#include "gauge/gauge_fixing.hpp"
#include "gauge/heatbath.hpp"
#include "gauge/link_smearing.hpp"
#include "gauge/observables.hpp"
#include "gauge/transform.hpp"
#include "measure/quark_smearing.hpp"
#include "quarks/link_files.hpp"

namespace quiver::python {
namespace {

using Links = Owned<GaugeField>;

LinkLayout layout_of(const In& array, const Lattice& lattice) {
  return {.location =
              checked_location(lattice.context(), array, std::size_t{link_reals_per_site} / 2 * lattice.volume())};
}

// Compression and smearing take links to be in SU(3), so single precision's rounding is projected away.
Links from_array(const Owned<Lattice>& on, const In& array) {
  return make(on.context, [&] {
    GaugeField links(on.object);
    links.upload(array.data(), layout_of(array, on.object));
    const std::int64_t outside = count_outside_su3(links, 1e-5);
    require(outside == 0,
            "{} of the links are not in SU(3); give them with no phases or boundary signs, on the axes (t, z, y, x, "
            "direction, row, column)",
            outside);
    if (count_outside_su3(links, 1e-14) > 0) reunitarise(links);
    return links;
  });
}

Links unit_links(const Owned<Lattice>& on) {
  return make(on.context, [&] {
    GaugeField links(on.object);
    set_to_identity(links);
    return links;
  });
}

Links from_file(const Owned<Lattice>& on, const std::string& path) {
  return make(on.context, [&] { return links_of_file(on.object, header_on_all_ranks(on.context->comm, path)); });
}

void to_file(const Links& self, const std::string& path) {
  call(*self.context, [&] {
    require_same(*self.context, path);
    write_links(path, format_named_by(path).value_or(OutputFormat::ildg), self.object);
  });
}

// A copy with that border, after so many steps on it.
Links stepped(const Links& self, int border, int steps, const std::function<void(GaugeField&, int)>& step) {
  return make(self.context, [&] {
    require_same(*self.context, border, steps);
    GaugeField links = with_border(self.object, border);
    for (int n = 0; n < steps; n++) {
      self.context->device.synchronize(); // or all steps would be queued before an interruption
      self.context->check_for_interruption();
      step(links, n);
    }
    return border == 1 ? links : with_border(links, 1);
  });
}

Links swept(const Links& self, double beta, std::uint64_t seed, int first, int sweeps, int overrelaxations) {
  return stepped(self, 1, sweeps, [&](GaugeField& links, int n) {
    if (n == 0) require_same(*self.context, beta, seed, first, overrelaxations);
    heatbath_sweep(links, beta, seed, first + n);
    for (int k = 0; k < overrelaxations; k++) overrelaxation_sweep(links);
  });
}

Links smeared_links(const Links& self, int kind, int steps, bool spatial, const std::array<double, 3>& weights) {
  const LinkSmearing how{static_cast<SmearingKind>(kind), spatial ? 3 : 4, weights[0], weights[0], weights[1], weights};
  return stepped(self, how.border(), steps, [&](GaugeField& links, int n) {
    if (n == 0) require_same(*self.context, kind, spatial, weights[0], weights[1], weights[2]);
    links = smeared(links, how);
  });
}

Links flowed(const Links& self, int kind, double time, double tolerance) {
  const FlowSpec spec{static_cast<FlowKind>(kind)};
  const int stretches = static_cast<int>(std::ceil(2 * time));
  AdaptiveFlow flow(spec, tolerance);
  return stepped(self, spec.border(), stretches, [&](GaugeField& links, int n) {
    if (n == 0) require_same(*self.context, kind, time, tolerance);
    flow.advance(links, time / stretches);
  });
}

Links gauge_fixed(const Links& self, int directions, double tolerance) {
  return make(self.context, [&] {
    require_same(*self.context, directions, tolerance);
    const FixedGauge fixed = fix_gauge(self.object, {.directions = directions, .tolerance = tolerance},
                                       [&](int, const GaugeQuality&) { self.context->check_for_interruption(); });
    require(fixed.converged, "the gauge is not fixed: theta is {:.2e} after {} steps, and should be below {}",
            fixed.quality.theta, fixed.steps, tolerance);
    return fixed.links;
  });
}

void smear_quarks(const Links& self, const Out& out, const In& in, int cell, double width,
                  const std::array<double, 3>& momentum) {
  call(*self.context, [&] {
    require_same(*self.context, width, momentum[0], momentum[1], momentum[2]);
    Field psi = vectors_of(in, self.object.lattice(), {cell, 2});
    QuarkSmearer(self.object, momentum).apply(psi, QuarkSmearing::gaussian(width), Format::f64);
    copy_out(out, psi);
  });
}

} // namespace

void bind_links(nb::module_& module) {
  nb::class_<Links>(module, "Links")
      .def_static("from_array", from_array)
      .def_static("unit", unit_links)
      .def_static("read", from_file)
      .def("write", to_file)
      .def("to_array",
           [](const Links& self, const Out& out) {
             call(*self.context, [&] { self.object.download(out.data(), layout_of(In(out), self.object.lattice())); });
           })
      .def("plaquette",
           [](const Links& self) { return make(self.context, [&] { return plaquette(self.object).all; }).object; })
      .def("energy_and_charge",
           [](const Links& self) {
             const FieldEnergy field = make(self.context, [&] { return energy_and_charge(self.object); }).object;
             return std::tuple{field.all(), field.charge};
           })
      .def("swept", swept)
      .def("smeared", smeared_links)
      .def("flowed", flowed)
      .def("gauge_fixed", gauge_fixed)
      .def("smear_quarks", smear_quarks);
}

} // namespace quiver::python
