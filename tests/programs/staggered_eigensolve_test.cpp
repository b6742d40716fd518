#include "programs/session.hpp"

#pragma weak computeKSLinkQuda // null in a library without it

int main(int argc, char** argv) {
  using namespace quiver::programs;
  return run_program(argc, argv,
                     {.description = "Finds eigenpairs of staggered operators and checks them on the host.",
                      .staggered = true,
                      .smear_links = computeKSLinkQuda,
                      .finds_eigenpairs = true},
                     eigen_program);
}
