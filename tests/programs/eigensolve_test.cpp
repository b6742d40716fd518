#include "programs/session.hpp"

int main(int argc, char** argv) {
  using namespace quiver::programs;
  return run_program(argc, argv,
                     {.description = "Finds eigenpairs of Wilson-type operators and checks them on the host.",
                      .finds_eigenpairs = true},
                     eigen_program);
}
