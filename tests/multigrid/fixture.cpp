#include "multigrid/fixture.hpp"

#include "interface/handle.hpp"
#include "interface/to_operator.hpp"

namespace quiver::test {
namespace {

bool has_clover(QudaDslashType action) {
  return action == QUDA_CLOVER_WILSON_DSLASH || action == QUDA_TWISTED_CLOVER_DSLASH;
}

} // namespace

Context& library_context() { return api::current_session()->context; }

WithMultigrid::WithMultigrid() {
  restart();
  gauge.t_boundary = QUDA_PERIODIC_T;
  gauge.cuda_prec_sloppy = param.cuda_prec_sloppy = param.clover_cuda_prec_sloppy = QUDA_SINGLE_PRECISION;
  param.cuda_prec_precondition = QUDA_HALF_PRECISION;
  param.inv_type = QUDA_GCR_INVERTER;
  param.gcrNkrylov = 12;
  param.reliable_delta = 1e-5;
  param.tol = 1e-8;
  param.maxiter = 1000;
  settings.invert_param = &fine;
}

HostLinks WithMultigrid::smooth_links(int seed) const {
  const reference::Lattice lattice = ranks().global_lattice({gauge.X[0], gauge.X[1], gauge.X[2], gauge.X[3]});
  constexpr double disorder = 0.25;
  const HostLinks links = rotate(random_rotation(lattice, seed), reference::random_links(lattice, seed, disorder));
  return with_anisotropy(with_time_boundary(links, gauge.t_boundary), gauge.anisotropy);
}

HostLinks WithMultigrid::moved_links(int seed, double step) const {
  return reunitarise(with_noise(background->links, seed, step));
}

void WithMultigrid::load_light(QudaDslashType action, const LocalExtents& local) {
  std::ranges::copy(local, gauge.X);
  param.dslash_type = action;
  param.kappa = has_clover(action) ? 0.1340 : 0.1355; // 0.5% below the critical values
  load_links(smooth_links(1));
}

void WithMultigrid::load_links(HostLinks links) {
  background.emplace(std::move(links));
  if (has_clover(param.dslash_type)) background->set_clover(compute_clover(background->links, 0.1));
  reload();
}

void WithMultigrid::set_shape(const std::vector<StageShape>& stages) {
  settings.n_level = static_cast<int>(stages.size()) + 1;
  for (std::size_t l = 0; l < stages.size(); l++) {
    std::ranges::copy(stages[l].block, settings.geo_block_size[l]);
    settings.n_vec[l] = stages[l].vectors;
  }
}

void WithMultigrid::set_up() {
  destroyMultigridQuda(std::exchange(param.preconditioner, nullptr));
  param.inv_type_precondition = QUDA_MG_INVERTER;
  fine = param;
  param.preconditioner = newMultigridQuda(&settings);
}

void WithMultigrid::update() {
  fine = param;
  updateMultigridQuda(param.preconditioner, &settings);
}

mg::Multigrid& WithMultigrid::multigrid() const {
  return *api::current_session()->state<api::KeptByHandle>().hierarchy(param.preconditioner, "the handle");
}

Quarks WithMultigrid::quarks() const { return api::quarks_of(*api::current_session(), param); }

Wilson WithMultigrid::action() const { return dynamic_cast<const Wilson&>(quarks().dirac()); }

int WithMultigrid::iterations() {
  EXPECT_TRUE(solves());
  return param.iter;
}

int WithMultigrid::plain_iterations() {
  const QudaInverterType before = std::exchange(param.inv_type_precondition, QUDA_INVALID_INVERTER);
  const int count = iterations();
  param.inv_type_precondition = before;
  return count;
}

} // namespace quiver::test
