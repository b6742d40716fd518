#include "programs/session.hpp"

#pragma weak computeKSLinkQuda // null in a library without it

int main(int argc, char** argv) {
  using namespace quiver::programs;
  return run_program(argc, argv,
                     {"Times the staggered operators and checks them against the host.", true, computeKSLinkQuda},
                     dslash_program);
}
