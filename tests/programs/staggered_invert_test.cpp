#include "programs/session.hpp"

#pragma weak computeKSLinkQuda // null in a library without it

int main(int argc, char** argv) {
  using namespace quiver::programs;
  return run_program(argc, argv,
                     {"Solves staggered systems and checks the residuals on the host.", true, computeKSLinkQuda},
                     invert_program);
}
