// Solves the clover Dirac equation for a point source, on the links of a gauge file. It runs under mpirun too.
//
//   c++ -std=c++20 solve.cpp $(pkg-config --cflags --libs quiver) && ./a.out FILE
#include <quiver/quiver.hpp>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("give the name of one gauge file");
  const quiver::Context context;
  const quiver::Links links(context, argv[1]);
  const auto dirac = quiver::Operator::clover(links, /*kappa=*/0.12, /*csw=*/1.0);

  quiver::Vectors b(dirac, 1);
  quiver::Vectors x(dirac, 1);
  std::vector<std::complex<double>> point(b.local_size());
  if (context.rank() == 0) point[0] = 1;
  b.set(0, point);

  const quiver::Report report = quiver::Solver(dirac, quiver::Method::bicgstab).solve(x, b, 1e-10);
  const double at_source = x.get(0)[0].real();
  if (context.rank() == 0)
    std::printf("%d iterations, residual %.1e, x(0) = %.8f\n", report.iterations(0), report.residual(0), at_source);
  return report.converged() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
