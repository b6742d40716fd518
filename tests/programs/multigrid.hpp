// The --mg-* options that the library acts on, and the hierarchy that they describe.
#pragma once

#include <quda.h>

namespace CLI {
class App;
}

namespace quiver::programs {

class Session;

struct MultigridOptions {
  QudaMultigridParam given = newQudaMultigridParam();
  int n_conv[QUDA_MAX_MG_LEVEL] = {};
  int n_ev[QUDA_MAX_MG_LEVEL] = {};
  int n_ev_deflate[QUDA_MAX_MG_LEVEL] = {};
  double omega = 0.85;
  bool automatic = false;
};

void add_multigrid(CLI::App& app, MultigridOptions& options);

class Hierarchy {
public:
  // Sets up on the resident fields, and makes that the preconditioner of `solve`.
  Hierarchy(const Session& session, QudaInvertParam& solve);
  Hierarchy(const Hierarchy&) = delete;
  Hierarchy& operator=(const Hierarchy&) = delete;
  ~Hierarchy() { destroyMultigridQuda(handle_); }

private:
  void* handle_ = nullptr;
};

} // namespace quiver::programs
