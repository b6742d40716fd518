#include "programs/problem.hpp"

#include "programs/link_files.hpp"
#include "reference/reference.hpp"

#include <unistd.h>

#include <cmath>

namespace quiver::programs {
namespace {

using namespace reference;

constexpr std::uint64_t field_seed = 1;
constexpr std::uint64_t first_source_seed = 100;

// Every rank holds the global fields, and the host's checks need several more vectors.
void require_host_memory(const Session& session) {
  const QudaInvertParam& p = session.options.parameters.invert;
  const double bytes_per_site = 4000 + 600.0 * slices_of(p) * (session.options.nsrc + p.num_offset);
  const double needed = bytes_per_site * static_cast<double>(session.lattice.volume());
  const double present = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (needed > present)
    throw std::runtime_error(fmt::format("a global lattice of {} sites needs about {:.1f} GB of host memory on each "
                                         "rank, and this machine has {:.1f} GB; choose a smaller --dim",
                                         session.lattice.volume(), needed / 1e9, present / 1e9));
}

Links starting_links(const Session& session) {
  require_host_memory(session);
  const Options& options = session.options;
  if (!options.load_gauge.empty()) return read_link_file(options.load_gauge, session.lattice);
  return options.unit_gauge ? Links(session.lattice) : random_links(session.lattice, field_seed);
}

// Links and the clover term are stored like the vectors.
void share_precisions(Parameters& parameters) {
  QudaGaugeParam& g = parameters.gauge;
  QudaInvertParam& p = parameters.invert;
  g.cuda_prec = p.clover_cuda_prec = p.cuda_prec;
  g.cuda_prec_sloppy = p.clover_cuda_prec_sloppy = p.cuda_prec_sloppy;
  g.cuda_prec_refinement_sloppy = p.clover_cuda_prec_refinement_sloppy = p.cuda_prec_refinement_sloppy;
  g.cuda_prec_precondition = p.clover_cuda_prec_precondition = p.cuda_prec_precondition;
  g.cuda_prec_eigensolver = p.clover_cuda_prec_eigensolver = p.cuda_prec_eigensolver;
}

QudaGaugeParam uncompressed(QudaGaugeParam g) {
  g.reconstruct = g.reconstruct_sloppy = g.reconstruct_precondition = g.reconstruct_eigensolver = QUDA_RECONSTRUCT_NO;
  return g;
}

void load_links(const Ranks& ranks, const Links& links, QudaLinkType type, QudaGaugeParam gauge) {
  gauge.type = type;
  loadGaugeQuda(ranks.local(links).data(), &gauge);
}

// A site's four links have as many numbers as a spinor with 12 spins.
Links gather(const Ranks& ranks, const Links& local) {
  Spinor numbers(local.lattice, Sites::all, 12);
  for (std::size_t k = 0; k < numbers.values.size(); k++) numbers.values[k] = local.values[k / 9].entries[k % 9];
  numbers = ranks.gather(std::move(numbers));
  Links global(numbers.lattice);
  for (std::size_t k = 0; k < numbers.values.size(); k++) global.values[k / 9].entries[k % 9] = numbers.values[k];
  return global;
}

} // namespace

Problem::Problem(const Session& session) : session_(session), links_(starting_links(session)) {
  if (!session.options.save_gauge.empty() && session.ranks.rank() == 0)
    write_link_file(session.options.save_gauge, links_);
}

void Problem::load(Parameters& parameters) {
  share_precisions(parameters);
  freeCloverQuda();
  freeGaugeQuda();
  if (parameters.invert.dslash_type != action_) build(parameters);
  if (is_staggered(parameters.invert)) return load_staggered(parameters.gauge);
  load_links(session_.ranks, background_->links, QUDA_WILSON_LINKS, parameters.gauge);
  if (has_clover(parameters.invert)) load_clover(parameters.invert);
}

Spinor Problem::source(const QudaInvertParam& param, Sites sites, int k) const {
  return random_spinor(session_.lattice, first_source_seed + k, sites, spins_of(param), slices_of(param));
}

void Problem::build(const Parameters& parameters) {
  const QudaInvertParam& p = parameters.invert;
  Links links = with_time_boundary(links_, parameters.gauge.t_boundary);
  links = is_staggered(p) ? with_staggered_phases(std::move(links))
                          : with_anisotropy(std::move(links), parameters.gauge.anisotropy);

  if (p.dslash_type != QUDA_ASQTAD_DSLASH) {
    background_.emplace(std::move(links));
  } else if (session_.options.compute_fat_long) {
    background_.emplace(smear(links));
  } else {
    if (!session_.options.load_gauge.empty())
      throw std::invalid_argument("asqtad on the links of --load-gauge needs --compute-fat-long true");
    background_.emplace(with_noise(links, field_seed, session_.options.unit_gauge ? 0 : 0.1));
    background_->long_links = long_links(links, naik_coefficient());
  }

  const bool host_needs_it = session_.options.verify || session_.options.enable_testing || p.compute_clover == 0;
  if (has_clover(p) && host_needs_it) {
    const double coefficient = p.clover_coeff != 0 ? p.clover_coeff : p.kappa * p.clover_csw;
    background_->set_clover(p.compute_clover != 0 ? compute_clover(background_->links, coefficient)
                                                  : random_clover(session_.lattice, field_seed));
  }
  action_ = p.dslash_type;
}

void Problem::load_staggered(QudaGaugeParam gauge) const {
  gauge.anisotropy = 1;
  gauge.staggered_phase_type = QUDA_STAGGERED_PHASE_MILC;
  gauge.staggered_phase_applied = 1;
  if (action_ == QUDA_STAGGERED_DSLASH) return load_links(session_.ranks, background_->links, QUDA_WILSON_LINKS, gauge);
  load_links(session_.ranks, background_->links, QUDA_ASQTAD_FAT_LINKS, uncompressed(gauge));
  gauge.scale = naik_coefficient();
  load_links(session_.ranks, *background_->long_links, QUDA_ASQTAD_LONG_LINKS, gauge);
}

void Problem::load_clover(QudaInvertParam& param) const {
  param.compute_clover_inverse = param.compute_clover;
  if (param.compute_clover != 0) return loadCloverQuda(nullptr, nullptr, &param);
  loadCloverQuda(session_.ranks.local(*background_->clover).data(),
                 session_.ranks.local(*background_->clover_inverse).data(), &param);
}

// HISQ builds its long links from unitarised ones, which need no tadpole factor.
double Problem::naik_coefficient() const {
  const Options& options = session_.options;
  const double u0 = options.compute_fat_long ? 1 : options.parameters.gauge.tadpole_coeff;
  return -(1 + options.epsilon_naik) / (24 * u0 * u0);
}

// HISQ (Follana et al., hep-lat/0610092): Fat7, a projection to U(3), then asqtad with twice the Lepage term. The host
// takes the smeared links from the library, so this checks the operator and not the smearing.
Background Problem::smear(const Links& thin) const {
  const Options& options = session_.options;
  if (options.program.smear_links == nullptr)
    throw std::invalid_argument("--compute-fat-long works only in staggered_dslash_test and staggered_invert_test");
  const double w = std::pow(options.parameters.gauge.tadpole_coeff, -2);
  std::array fat7{1.0 / 8, 0.0, -w / 16, w * w / 64, -w * w * w / 384, 0.0};
  std::array asqtad{1 + options.epsilon_naik / 8, naik_coefficient(), -1.0 / 16, 1.0 / 64, -1.0 / 384, -1.0 / 8};

  QudaGaugeParam gauge = uncompressed(options.parameters.gauge);
  gauge.type = QUDA_GENERAL_LINKS;
  gauge.cuda_prec = QUDA_DOUBLE_PRECISION;
  gauge.anisotropy = 1;
  gauge.t_boundary = QUDA_PERIODIC_T;
  Links input = session_.ranks.local(thin);
  Links unitary = input;
  Links fat = input;
  Links naik = input;
  options.program.smear_links(nullptr, nullptr, unitary.data(), input.data(), fat7.data(), &gauge);
  options.program.smear_links(fat.data(), naik.data(), nullptr, unitary.data(), asqtad.data(), &gauge);

  Background background(gather(session_.ranks, fat));
  background.long_links = gather(session_.ranks, naik);
  return background;
}

std::vector<void*> addresses(std::vector<Spinor>& fields) {
  std::vector<void*> result(fields.size());
  std::transform(fields.begin(), fields.end(), result.begin(), [](Spinor& field) { return field.data(); });
  return result;
}

} // namespace quiver::programs
