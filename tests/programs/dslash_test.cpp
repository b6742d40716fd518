#include "programs/session.hpp"

int main(int argc, char** argv) {
  using namespace quiver::programs;
  return run_program(argc, argv, {"Times the Wilson-type operators and checks them against the host."}, dslash_program);
}
