// The low modes themselves. Their number, and so the cost for each site, grows with the volume.
#pragma once

#include "eigen/rough_modes.hpp"
#include "two_level/coarse_space.hpp"

namespace quiver::two_level {

class ModeSpace final : public CoarseSpace {
public:
  explicit ModeSpace(eig::RoughModes modes) : modes_(std::move(modes)) {}

  void correct(Field& z, const Field& r) const override;
  void shift(double change) override;
  void recompute(const LinearOperator& matrix, double /*top*/) override {
    modes_ = eig::ritz_pairs(matrix, modes_.vectors);
  }

  [[nodiscard]] Interval covered() const override;
  [[nodiscard]] double slowness() const override { return 1; }
  [[nodiscard]] Field lowest() const override { return modes_.vectors[0]; }
  [[nodiscard]] Field vectors() const override { return modes_.vectors; }
  [[nodiscard]] std::size_t bytes() const override { return modes_.vectors.size() * modes_.vectors.vector_bytes(); }
  [[nodiscard]] std::string description() const override;

private:
  eig::RoughModes modes_;
};

} // namespace quiver::two_level
