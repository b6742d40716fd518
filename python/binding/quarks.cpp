// Operators, solvers, eigenpairs and correlators.
#include "binding.hpp"
#include "eigen/subspace.hpp"
#include "fields/field_transfer.hpp"
#include "measure/correlators.hpp"
#include "quarks/spectrum.hpp"

namespace quiver::python {
namespace {

using Operator = Owned<Quarks>;

std::string python_name(std::string_view member) {
  return std::string(member == "solver" ? "method" : member == "action" ? "the operator" : member);
}

struct Assign {
  std::string_view name;
  nb::handle value;

  template <class T> void operator()(T* target) const {
    if (!nb::try_cast(value, *target))
      throw nb::type_error(
          fmt::format("{} is {}, which is not of its type", python_name(name), nb::repr(value).c_str()).c_str());
  }
  void operator()(const Choice& choice) const {
    const auto found = std::ranges::find(choice.offered, std::string(nb::str(value).c_str()));
    require(found != choice.offered.end(), "{} is {}; choose one of {}", python_name(name), nb::repr(value).c_str(),
            fmt::join(choice.offered, ", "));
    choice.choose(found - choice.offered.begin());
  }
};

template <class Spec> Spec with_values(Spec spec, const nb::dict& values) {
  for (const Member& member : members_of(spec))
    if (const std::string name(member.name); values.contains(name.c_str()))
      std::visit(Assign{member.name, values[name.c_str()]}, member.value);
  return spec;
}

Operator new_operator(const Owned<GaugeField>& links, const nb::dict& values) {
  const OperatorSpec spec = with_values(OperatorSpec{}, values);
  return make(links.context, [&] {
    check(spec, links.context->comm, python_name);
    return Quarks(spec, links.object);
  });
}

void apply(const Operator& self, const Out& out, const In& in, bool adjoint) {
  call(*self.context, [&] {
    require_same(*self.context, adjoint);
    const Field v = vectors_of(in, self.object.lattice(), self.object.traits().shape);
    Field image = v.like();
    self.object.dirac().full(image, v, {.dagger = adjoint ? Dagger::yes : Dagger::no});
    copy_out(out, image);
  });
}

Owned<Eigenpairs> eigenpairs_of(const Operator& self, int count, double tolerance, bool even_odd) {
  return make(self.context, [&] {
    const EigenSpec spec = usual_eigen_spec(self.object, even_odd, count, tolerance);
    check(spec, self.context->comm, python_name);
    return find_eigenpairs(self.object, spec);
  });
}

Owned<Solver> new_solver(const Operator& matrix, const nb::dict& values, const std::string& vector_file) {
  SolverSpec spec = with_values(SolverSpec{}, values);
  return make(matrix.context, [&] {
    use_vector_file(spec, matrix.object.traits(), vector_file, "load");
    Solver solver(matrix.object, spec, python_name);
    solver.set_up();
    return solver;
  });
}

// The iterations and true residuals, the largest residual after each iteration, and what failed.
using Solved = std::tuple<std::vector<int>, std::vector<double>, std::vector<double>, std::string>;

Solved solve(Owned<Solver>& self, const Out& out, const In& sources, const std::optional<In>& guesses, bool on_walls,
             const nb::dict& values) {
  const Quarks& quarks = self.object.quarks();
  SolverSpec spec = with_values(self.object.spec(), values);
  spec.guess = guesses ? Guess::given : Guess::zero;
  Solved result;
  call(*self.context, [&] {
    self.object.respecify(spec, python_name);
    const Field b = vectors_of(sources, quarks.lattice(), on_walls ? Shape::wilson(2) : quarks.traits().shape);
    Field x = guesses ? vectors_of(*guesses, quarks.lattice(), b.shape()) : b.like();
    const SolveReport report = self.object.solve(x, b, recording_in(std::get<2>(result)));
    copy_out(out, x);
    for (const Ending& ending : report.endings) {
      std::get<0>(result).push_back(ending.iterations);
      std::get<1>(result).push_back(ending.true_residual);
    }
    if (!report.converged()) std::get<3>(result) = describe_failure(report, spec.tolerance, "tolerance");
  });
  return result;
}

// The sources' spins change to the library's basis, as the solutions' have.
Field propagator_of(const In& array, const Lattice& lattice) {
  const int cell = static_cast<int>(array.shape(0));
  Field solutions = vectors_of(array, lattice, {cell, 2});
  if (cell == 3) return solutions;
  const BasisChange basis = into_our_basis(GammaBasis::degrand_rossi);
  blas::Matrix weights = blas::Matrix::Zero(cell, cell);
  for (int theirs = 0; theirs < cell; theirs++)
    for (int ours = theirs % 3; ours < cell; ours += 3) weights(theirs, ours) = basis[ours / 3][theirs / 3];
  eig::rotate(solutions, weights);
  return solutions;
}

// By momentum, channel and time. With a boundary's sign they are the nucleon's.
std::vector<std::complex<double>> correlators(const Owned<Lattice>& on, const In& quark,
                                              const std::optional<In>& antiquark,
                                              const std::vector<SpatialMomentum>& momenta, const Coords& origin,
                                              int time_boundary) {
  return make(on.context,
              [&] {
                require_same(*on.context, antiquark.has_value(), fmt::format("{}", momenta), to_string(origin),
                             time_boundary);
                const Field q = propagator_of(quark, on.object);
                if (time_boundary != 0) return nucleon_correlators(q, momenta, origin, time_boundary);
                return meson_correlators(antiquark ? propagator_of(*antiquark, on.object) : q, q, momenta, origin);
              })
      .object.entries;
}

} // namespace

void bind_quarks(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Operator>(module, "Operator")
      .def(nb::new_(&new_operator))
      .def_prop_ro("site",
                   [](const Operator& self) {
                     const Shape shape = self.object.traits().shape;
                     return std::tuple{shape.cells, shape.cell};
                   })
      .def("apply", apply)
      .def("eigenpairs", eigenpairs_of);

  using Pairs = Owned<Eigenpairs>;
  nb::class_<Pairs>(module, "Eigenpairs")
      .def_prop_ro("values", [](const Pairs& self) { return self.object.values; })
      .def_prop_ro("failure", [](const Pairs& self) { return self.object.converged ? "" : self.object.ending; })
      .def("to_array",
           [](const Pairs& self, const Out& out) { call(*self.context, [&] { copy_out(out, self.object.vectors); }); });

  nb::class_<Owned<Solver>>(module, "Solver")
      .def(nb::new_(&new_solver))
      .def("solve", solve, "out"_a, "sources"_a, "guesses"_a.none(), "on_walls"_a, "values"_a)
      .def("update", [](Owned<Solver>& self,
                        const Operator& matrix) { call(*self.context, [&] { self.object.update(matrix.object); }); })
      .def("save", [](const Owned<Solver>& self,
                      const std::string& path) { call(*self.context, [&] { self.object.save_vectors(path); }); })
      .def_prop_ro("choice", [](const Owned<Solver>& self) { return self.object.choice(); })
      .def_prop_ro("bytes", [](const Owned<Solver>& self) { return self.object.bytes(); });

  module.def("correlators", correlators, "lattice"_a, "quark"_a, "antiquark"_a.none(), "momenta"_a, "origin"_a,
             "time_boundary"_a);
}

} // namespace quiver::python
