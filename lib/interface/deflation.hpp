// The deflation spaces that last between calls. The session owns them, and an eig struct holds the handle of one.
#pragma once

#include "eigen/deflation.hpp"
#include "interface/session.hpp"
#include "solvers/settings.hpp"

namespace quiver::api {

class KeptSpaces {
public:
  void* keep(Deflation space);
  // Throws if the handle is not a living one.
  Deflation& at(const void* handle);
  // Makes the handle null. It may be null already.
  void drop(void*& handle);

private:
  std::map<const void*, std::unique_ptr<Deflation>> by_handle_;
};

// The lowest modes of a solver's matrix, computed or read as `eig` says, for vectors like these. Collective.
Deflation new_space(const LinearOperator& matrix, const Field& like, const QudaEigParam& eig,
                    const QudaInvertParam& param);

// What param.eig_param asks of a solve with this method. It borrows the session and both structs. The space is found,
// and its handle written, when the solver first asks for it. Collective.
std::optional<Deflating> deflation_of(Session& session, const QudaInvertParam& param, Method method);

} // namespace quiver::api
