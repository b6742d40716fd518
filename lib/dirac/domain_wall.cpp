#include "dirac/domain_wall.hpp"

#include "core/error.hpp"

namespace quiver {
namespace {

FifthMatrix twice_h(const DomainWallSettings& settings) {
  settings.check();
  require(settings.slices % 2 == 0, "Ls is {}; it must be even for a split by 5-d parity", settings.slices);
  require(std::isfinite(settings.kappa5()), "m5 is {}, and kappa_5 divides by 5 + m5", settings.m5);
  const FifthMatrix::Diagonal zero(settings.slices);
  return {settings.mass, zero, FifthMatrix::Diagonal(settings.slices, 2), zero};
}

} // namespace

void DomainWallSettings::check() const {
  require(slices >= 2 && slices <= most_slices, "Ls is {}; it must be 2 to {}", slices, most_slices);
  require(std::isfinite(mass) && std::isfinite(m5), "the mass is {} and m5 is {}; both must be finite", mass, m5);
}

DomainWall::DomainWall(const FermionLinks& links, const DomainWallSettings& settings)
    : hopping_(links, {.kappa = 0, .dagger = settings.dagger}), settings_(settings), twice_h_(twice_h(settings)),
      twice_h_adjoint_(twice_h_.adjoint()) {}

// H keeps the 4-d site, and so its index. D keeps the slice, and so takes the even and the odd ones in turn.
Products DomainWall::start(Field& out, const Field& in, Parity to, Epilogue epilogue, Apply how) const {
  require(in.shape() == shape(1) && in.lattice() == lattice(),
          "the field does not belong to this domain-wall operator");
  Field between = in.like();
  (how.dagger == settings_.dagger ? twice_h_ : twice_h_adjoint_)
      .apply(between, in, {epilogue.a, epilogue.x, epilogue.b}, how.live);
  Unfolded slices(out, in, {.a = epilogue.a, .x = &between}, how);
  const Mask all = members(slices.how.live, slices.in.size());
  for (const int odd : {0, 1}) {
    slices.how.live = all.where([&](int k) { return k % 2 == odd; });
    hopping_.start(slices.out, slices.in, odd == 0 ? to : opposite(to), slices.epilogue, slices.how);
  }
  return {};
}

} // namespace quiver
