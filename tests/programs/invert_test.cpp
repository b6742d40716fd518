#include "programs/session.hpp"

int main(int argc, char** argv) {
  using namespace quiver::programs;
  return run_program(argc, argv, {"Solves Wilson-type systems and checks the residuals on the host."}, invert_program);
}
