// The --eig-* options that the library acts on.
#pragma once

#include <quda.h>

namespace CLI {
class App;
}

namespace quiver::programs {

// Gives `eig` its defaults too.
void add_eigensolver(CLI::App& app, QudaEigParam& eig, QudaInvertParam& solve, bool staggered);

} // namespace quiver::programs
