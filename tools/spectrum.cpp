// spectrum: a propagator for each mass and source time, and its hadrons.
#include "blas/blas.hpp"
#include "campaign.hpp"
#include "core/error.hpp"
#include "measure/correlators.hpp"
#include "measure/quark_smearing.hpp"
#include "measure/site_vectors.hpp"
#include "member_options.hpp"
#include "report.hpp"
#include "solver_files.hpp"

namespace quiver::program {
namespace {

constexpr LinkSmearing ape_for_quarks{.kind = SmearingKind::ape, .left_out = 3, .alpha = 0.5};

bool is_boosted(const HadronRequest& asked) { return asked.smear_momentum != std::array<double, 3>{}; }

// For each momentum, the real parts and the imaginary parts.
Json correlator_json(const SliceSums& sums, int value, std::size_t momenta) {
  Json all = Json::array();
  for (std::size_t k = 0; k < momenta; k++) {
    Json& parts = all.emplace_back();
    for (int t = 0; t < sums.slices; t++) {
      parts["re"].push_back(sums(k, value, t).real());
      parts["im"].push_back(sums(k, value, t).imag());
    }
  }
  return all;
}

// The work on one configuration. Tasks go mass by mass.
class Spectroscopy {
public:
  Spectroscopy(Campaign& campaign, const HadronRequest& asked, int batch, const GaugeField& links)
      : campaign_(campaign), asked_(asked), batch_(batch), momenta_(momenta_up_to(asked.momentum_square)),
        links_(asked.source == SourceKind::wall ? campaign.fix_gauge(links, {.directions = 3}, "").links : links) {
    if (asked.source != SourceKind::smeared) return;
    GaugeField smooth = links_;
    for (int step = 0; step < asked.ape_steps; step++) smooth = smeared(smooth, ape_for_quarks);
    const auto& [x, y, z] = asked.smear_momentum;
    smearers_.emplace_back(smooth, asked.smear_momentum);
    if (is_boosted(asked)) smearers_.emplace_back(smooth, std::array{-x, -y, -z});
  }

  Json operator()(std::size_t task) {
    if (const std::size_t mass = task / asked_.times.size(); !solver_ || mass != mass_) {
      campaign_.show("setting up");
      if (solver_ && (solver_->bytes() == 0 || asked_.solver.deflation.modes > 0)) solver_.reset();
      const Quarks quarks(asked_.quarks[mass], links_);
      if (solver_)
        solver_->update(quarks);
      else
        solver_ = std::make_shared<Solver>(quarks, spec_from(task), option_name);
      mass_ = mass;
    }
    const Coords origin{asked_.position[0], asked_.position[1], asked_.position[2],
                        asked_.times[task % asked_.times.size()]};
    Json results{{"momenta", momenta_}};
    std::vector<Field> propagators; // the quark's, and the antiquark's if that differs
    for (std::size_t k = 0; k < std::max<std::size_t>(smearers_.size(), 1); k++)
      propagators.push_back(propagator(origin, smearers_.empty() ? nullptr : &smearers_[k], results));
    results["method"] = solver_->choice();
    results["point_sink"] = hadrons(propagators, origin);
    if (propagators[0].shape().cell == 12) results["pcac_mass"] = pcac_masses(propagators[0], origin);
    for (std::size_t k = 0; k < smearers_.size(); k++)
      for (int first = 0; first < propagators[k].size(); first += 3) {
        Field part = propagators[k].part(first, 3);
        smearers_[k].apply(part, QuarkSmearing::gaussian(asked_.width), Format::f64);
      }
    if (!smearers_.empty()) results["smeared_sink"] = hadrons(propagators, origin);
    return results;
  }

private:
  // Only the sources of this mass count: the others may be heavy.
  [[nodiscard]] SolverSpec spec_from(std::size_t task) const {
    SolverSpec spec = asked_.solver;
    const std::size_t propagators =
        (asked_.times.size() - task % asked_.times.size()) * std::max<std::size_t>(smearers_.size(), 1);
    spec.sources = static_cast<int>(propagators) * traits_of(asked_.quarks[0]).shape.cell;
    return spec;
  }

  Field propagator(const Coords& origin, const QuarkSmearer* smearer, Json& results) {
    const int cell = solver_->quarks().traits().shape.cell;
    const Support support = asked_.source == SourceKind::wall ? Support::wall : Support::point;
    Field all(links_.lattice(), Shape{cell, 2}, Format::f64, 0);
    for (int first = 0; first < cell; first += batch_) {
      Field b = unit_sources(links_.lattice(), cell, first, std::min(batch_, cell - first), support, origin);
      if (smearer != nullptr) smearer->apply(b, QuarkSmearing::gaussian(asked_.width), Format::f64);
      Field x = b.like();
      const SolveReport report = solver_->solve(x, b, [&](int iteration, double residual) {
        campaign_.show(fmt::format("{}, time {}: iteration {}, residual {:.1e}", describe(asked_.quarks[mass_]),
                                   origin[3], iteration, residual));
      });
      if (!report.converged())
        fail("{}, source time {}: {}", describe(asked_.quarks[mass_]), origin[3],
             describe_failure(report, asked_.solver.tolerance, "--tol"));
      for (const Ending& ending : report.endings) {
        results["iterations"].push_back(ending.iterations);
        results["true_residual"].push_back(ending.true_residual);
      }
      all.append(x);
    }
    return all;
  }

  [[nodiscard]] Json hadrons(const std::vector<Field>& propagators, const Coords& origin) const {
    Json json;
    const SliceSums mesons = meson_correlators(propagators.back(), propagators[0], momenta_, origin);
    for (int n = 0; n < gamma_count; n++) json[gamma_names.at(n)] = correlator_json(mesons, n, momenta_.size());
    if (propagators[0].shape().cell != 12) return json;
    const SliceSums nucleons =
        nucleon_correlators(propagators[0], momenta_, origin, asked_.quarks[mass_].time_boundary);
    json["nucleon"] = correlator_json(nucleons, 0, momenta_.size());
    json["nucleon_negative_parity"] = correlator_json(nucleons, 1, momenta_.size());
    return json;
  }

  Campaign& campaign_;
  const HadronRequest& asked_;
  int batch_;
  std::vector<SpatialMomentum> momenta_;
  GaugeField links_;
  std::vector<QuarkSmearer> smearers_;
  std::shared_ptr<Solver> solver_;
  std::size_t mass_ = 0;
};

std::vector<Task> tasks_of(HadronRequest asked) {
  std::vector<Task> tasks;
  for (OperatorSpec& quarks : asked.quarks)
    for (const int time : asked.times) {
      Json parameters;
      put_members(parameters, members_of(quarks));
      parameters.update({{"tolerance", asked.solver.tolerance},
                         {"source", source_names.at(static_cast<int>(asked.source))},
                         {"position", asked.position},
                         {"time", time},
                         {"momenta", asked.momentum_square}});
      if (asked.source == SourceKind::smeared)
        parameters.update(
            {{"width", asked.width}, {"ape_steps", asked.ape_steps}, {"smear_momentum", asked.smear_momentum}});
      const char* varied = parameters.contains("kappa") ? "kappa" : "mass";
      tasks.push_back({fmt::format("{}-{}{}-t{}", source_names.at(static_cast<int>(asked.source)), varied,
                                   double{parameters.at(varied)}, time),
                       parameters});
    }
  return tasks;
}

// At rest, with a point sink.
std::string hadron_table(const Json& record) {
  const Json& parameters = record.at("parameters");
  const Json& results = record.at("results");
  const char* varied = parameters.contains("kappa") ? "kappa" : "mass";
  const bool has_spin = results.contains("pcac_mass");
  const auto at_rest = [&](const char* name, std::size_t t) {
    return double{results.at("point_sink").at(name).at(0).at("re").at(t)};
  };
  std::string text =
      fmt::format("{}: {} {}, source time {}\n{:>6}{:>20}{:>20}", one_line(record.at("gauge").at("path")), varied,
                  double{parameters.at(varied)}, int{parameters.at("time")}, "t", "pion", "rho");
  if (has_spin) text += fmt::format("{:>20}{:>12}", "nucleon", "PCAC mass");
  for (std::size_t t = 0; t < record.at("gauge").at("dims").at(3); t++) {
    text += fmt::format("\n{:>6}{:>20.11e}{:>20.11e}", t, at_rest("g5", t),
                        (at_rest("gx", t) + at_rest("gy", t) + at_rest("gz", t)) / 3);
    if (!has_spin) continue;
    const Json& mass = results.at("pcac_mass").at(t);
    text += fmt::format("{:>20.11e}{:>12.6f}", at_rest("nucleon", t), mass.is_null() ? NAN : double{mass});
  }
  return text + "\n";
}

} // namespace

int run_spectrum(const JobRequest& request, const GaugeFiles& files, HadronRequest asked) {
  const OperatorTraits traits = traits_of(asked.quarks.at(0));
  require(asked.quarks[0].kind != QuarkKind::laplace && asked.quarks[0].kind != QuarkKind::twisted_mass,
          "--action {} has no spectrum here; choose wilson, clover, mobius, staggered or hisq", traits.name);
  require(traits.shape.cell == 12 || asked.source == SourceKind::point,
          "--source {} would mix the tastes of --action {}; choose point",
          source_names.at(static_cast<int>(asked.source)), traits.name);
  check(asked.solver, asked.quarks[0], option_name);
  Campaign campaign(request, files, tasks_of(asked), traits.reach);
  const Job& job = campaign.job();
  const Extents& extents = job.lattice.global();
  const Coords latest{asked.position[0], asked.position[1], asked.position[2], std::ranges::max(asked.times)};
  for (int mu = 0; mu < 4; mu++)
    require(latest[mu] < extents[mu], "{} has {} = {}, but the lattice is {}", mu < 3 ? "--position" : "--times",
            axis_name(mu), latest[mu], to_string(extents));
  if (asked.solver.deflation.modes > 0) use_deflation(asked.solver, job.context, asked.solver.deflation.modes, "");
  const double propagator_bytes = sizeof(std::complex<double>) * traits.shape.cell * traits.shape.cell;
  const double smearing_bytes = asked.source == SourceKind::smeared ? 2 * (link_bytes_per_site + propagator_bytes) : 0;
  const int batch = batch_size(job, asked.quarks[0], asked.solver,
                               (is_boosted(asked) ? 2 : 1) * (propagator_bytes + smearing_bytes) + link_bytes_per_site);
  campaign.run([&](const GaugeField& links) { return Spectroscopy(campaign, asked, batch, links); }, hadron_table);
  return campaign.conclude();
}

} // namespace quiver::program
