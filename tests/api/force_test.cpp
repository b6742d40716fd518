// The quarks' forces. At a solution x, a rational action changes as -residue <x, K^dagger K x> does at fixed x. So any
// x will do, and the plain reference needs no solver.
#include "api/dynamics_fixture.hpp"

namespace quiver::test::force_tests {
namespace {

constexpr double csw = 1.3;

class QuarkForce : public Dynamics {
protected:
  void start(QudaDslashType action, QudaMatPCType form, int count) {
    param.matpc_type = form;
    param.solution_type = QUDA_MATPCDAG_MATPC_SOLUTION;
    param.clover_coeff = csw * param.kappa;
    load(action, {4, 2, 2, 4});
    if (reference::has_clover(param)) loadCloverQuda(nullptr, nullptr, &param);
    x.clear(), mine.clear(), pointers.clear();
    for (int k = 0; k < count; k++)
      mine.push_back(ranks().local(x.emplace_back(source(reference::matpc_parity(param), k))));
    for (Spinor& vector : mine) pointers.push_back(vector.data());
  }

  [[nodiscard]] reference::Background fields_of(const HostLinks& links) const {
    reference::Background fields(links);
    if (reference::has_clover(param)) fields.set_clover(compute_clover(links, param.clover_coeff));
    return fields;
  }

  // The sum over the other parity of log det(C^2 + shift).
  [[nodiscard]] double log_det(const HostLinks& links, double shift) const {
    const Clover clover = compute_clover(links, param.clover_coeff);
    const reference::Index half = links.lattice.half_volume();
    const reference::Index first = reference::matpc_parity(param) == Sites::even ? half : 0;
    double sum = 0;
    for (reference::Index n = 2 * first; n < 2 * (first + half); n++) {
      const reference::Square<6> block = clover_block(clover, n / 2, static_cast<int>(n % 2));
      reference::Square<6> m = block * block + shift * reference::Square<6>::identity();
      for (int k = 0; k < 6; sum += std::log(std::abs(m(k, k))), k++)
        for (int row = k + 1; row < 6; row++)
          for (int column = 5; column >= k; column--) m(row, column) -= m(row, k) / m(k, k) * m(k, column);
    }
    return sum;
  }

  // tmLQCD's Q_- psi is gamma_5 times this, and its gamma_5 is minus ours.
  [[nodiscard]] Spinor turned(const reference::Background& fields, const Spinor& psi) const {
    QudaInvertParam adjoint = param;
    adjoint.dagger = QUDA_DAG_YES;
    return gamma_5(reference::Operator(fields, adjoint).mat(gamma_5(psi)));
  }
  [[nodiscard]] Spinor gamma_5(const Spinor& psi) const { return reference::gamma5(param.gamma_basis) * psi; }

  std::vector<double> residues{0.7, -0.4, 1.1, 0.2, 0.5};
  std::vector<Spinor> x;
  std::vector<Spinor> mine;
  std::vector<void*> pointers;
};

TEST_F(QuarkForce, OfWilsonAndCloverQuarks) {
  for (const auto action : {QUDA_WILSON_DSLASH, QUDA_CLOVER_WILSON_DSLASH})
    for (const auto form : {QUDA_MATPC_EVEN_EVEN_ASYMMETRIC, QUDA_MATPC_ODD_ODD_ASYMMETRIC}) {
      const int count = form == QUDA_MATPC_ODD_ODD_ASYMMETRIC ? 1 : 5;
      start(action, form, count);
      const auto total = [&](const HostLinks& links) {
        const reference::Background fields = fields_of(links);
        double sum = fields.clover ? -1.5 * log_det(links, 0) : 0;
        for (int k = 0; k < count; k++) sum -= residues[k] * norm2(reference::Operator(fields, param).mat(x[k]));
        return sum;
      };
      QudaInvertParam as_pyquda = param;
      as_pyquda.dagger = QUDA_DAG_YES;
      expect_force(background->links, total, 0.3, [&](void* momenta) {
        computeCloverForceQuda(momenta, 0.3, pointers.data(), nullptr, residues.data(), -param.kappa * param.kappa,
                               -param.kappa * csw / 8, count, 3, nullptr, &gauge, &as_pyquda);
      });
    }
}

TEST_F(QuarkForce, TakesTheSolutionsThatASolveHasLeftOnTheDevice) {
  start(QUDA_CLOVER_WILSON_DSLASH, QUDA_MATPC_ODD_ODD_ASYMMETRIC, 1);
  param.inv_type = QUDA_CG_INVERTER;
  param.solve_type = QUDA_NORMOP_PC_SOLVE;
  const Spinor solution = invert(x[0]);
  const auto kick = [&](void* momenta) {
    computeCloverForceQuda(momenta, 0.3, nullptr, nullptr, residues.data(), -param.kappa * param.kappa,
                           -param.kappa * csw / 8, 1, 0, nullptr, &gauge, &param);
  };
  param.use_resident_solution = 1;
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  EXPECT_TRUE(refused([&] { invert(x[0]); }, {"use_resident_solution", "make_resident_solution"}));
  param.use_init_guess = QUDA_USE_INIT_GUESS_NO;
  param.make_resident_solution = 1;
  invertQuda(nullptr, mine[0].data(), &param);
  expect_force(
      background->links,
      [&](const HostLinks& links) {
        const reference::Background fields = fields_of(links);
        return -residues[0] * norm2(reference::Operator(fields, param).mat(solution));
      },
      0.3, kick);

  param.make_resident_solution = 0;
  param.use_init_guess = QUDA_USE_INIT_GUESS_YES;
  EXPECT_TRUE(same_bits(invert(x[0]).values, solution.values));
  EXPECT_EQ(param.iter, 0);
}

TEST_F(QuarkForce, OfTmlqcdsDeterminantRatioAndDoublet) {
  param.gamma_basis = QUDA_CHIRAL_GAMMA_BASIS;
  param.evmax = 1.7;
  for (const auto flavour : {QUDA_TWIST_SINGLET, QUDA_TWIST_NONDEG_DOUBLET})
    for (int is_ratio : {0, 1}) {
      const bool doublet = flavour == QUDA_TWIST_NONDEG_DOUBLET;
      param.twist_flavor = flavour;
      param.tm_rho = doublet ? 0 : 0.3;
      param.epsilon = 0.9;
      const int count = doublet ? 3 : 1;
      start(QUDA_TWISTED_CLOVER_DSLASH, QUDA_MATPC_ODD_ODD_ASYMMETRIC, count);
      const Spinor phi = source(Sites::odd, 9);
      const double k2 = 4 * param.kappa * param.kappa;
      const double shift = k2 * (param.mu * param.mu - (doublet ? param.epsilon * param.epsilon : 0));
      const double scale = doublet ? 1 / param.evmax : 1;
      const auto total = [&](const HostLinks& links) {
        const reference::Background fields = fields_of(links);
        double sum = is_ratio != 0 ? 0 : -log_det(links, shift);
        for (int k = 0; k < count; k++) sum -= residues[k] * scale * scale * norm2(turned(fields, x[k]));
        return sum + (is_ratio != 0 && !doublet
                          ? 2 * residues[0] * dot(phi, -1.0 * gamma_5(turned(fields, x[0]))).real()
                          : 0);
      };
      expect_force(background->links, total, -2, [&](void* momenta) {
        std::vector<double> coefficients = residues;
        for (double& c : coefficients) c *= k2 * scale;
        Spinor my_phi = ranks().local(phi);
        void* field = my_phi.data();
        QudaInvertParam adjoint = param;
        adjoint.dagger = QUDA_DAG_YES;
        computeTMCloverForceQuda(momenta, pointers.data(), &field, coefficients.data(), count, &gauge, &adjoint,
                                 is_ratio);
      });
    }
}

TEST_F(QuarkForce, OfPlainStaggeredQuarks) {
  start(QUDA_STAGGERED_DSLASH, QUDA_MATPC_EVEN_EVEN, 2);
  param.num_offset = 2;
  std::copy_n(residues.begin(), 2, param.residue);
  const auto total = [&](const HostLinks& links) {
    return -residues[0] * norm2(staggered_hop(links, x[0])) - residues[1] * norm2(staggered_hop(links, x[1]));
  };
  expect_force(background->links, total, 0.6, [&](void* momenta) {
    computeStaggeredForceQuda(momenta, 0.3, 2, nullptr, pointers.data(), &gauge, &param);
  });
}

TEST_F(QuarkForce, NamesWhatItCannotDo) {
  start(QUDA_CLOVER_WILSON_DSLASH, QUDA_MATPC_EVEN_EVEN, 1);
  std::vector<double> momenta = my_momenta(background->links);
  const auto call = [&] {
    computeCloverForceQuda(momenta.data(), 1, pointers.data(), nullptr, residues.data(), -1, -1, 1, 2, nullptr, &gauge,
                           &param);
  };
  EXPECT_TRUE(refused(call, {"QUDA_MATPC_EVEN_EVEN", "asymmetric"}));
  param.matpc_type = QUDA_MATPC_EVEN_EVEN_ASYMMETRIC;
  freeCloverQuda();
  EXPECT_TRUE(refused(call, {"loadCloverQuda"}));
  gauge.anisotropy = 2;
  start(QUDA_CLOVER_WILSON_DSLASH, QUDA_MATPC_EVEN_EVEN_ASYMMETRIC, 1);
  EXPECT_TRUE(refused(call, {"anisotropy 2"}));
}

} // namespace
} // namespace quiver::test::force_tests
