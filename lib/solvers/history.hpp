// The chronological guess (Brower, Ivanenko, Levi and Orginos, hep-lat/9509012): earlier solutions span a space in
// which the present system is solved first.
#pragma once

#include "dirac/linear_operator.hpp"

#include <deque>

namespace quiver {

class History {
public:
  // Sets x to the best combination for each source: of least residual, or for a Hermitian positive matrix of least
  // error. Returns false, and leaves x alone, if no vector that is kept has the lattice and shape of b. Collective.
  bool guess(const LinearOperator& matrix, bool hermitian, Field& x, const Field& b) const;

  [[nodiscard]] int size() const { return static_cast<int>(solutions_.size()); }
  [[nodiscard]] std::size_t bytes() const;

  struct Keep {
    int most; // the oldest beyond this many are dropped
    Format format;
    bool replace_newest = false;
  };
  // Copies the vectors of x in turn.
  void remember(const Field& x, const Keep& keep);

private:
  std::deque<Field> solutions_; // newest first
};

} // namespace quiver
