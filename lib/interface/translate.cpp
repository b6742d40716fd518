#include "interface/translate.hpp"

#include "core/options.hpp"

#include <fmt/ranges.h>

namespace quiver::api {
namespace {

Format host_format(QudaPrecision precision, std::string_view member) {
  return choose<Format>(precision, member,
                        {{QUDA_DOUBLE_PRECISION, Format::f64}, {QUDA_SINGLE_PRECISION, Format::f32}});
}

Location location_of(QudaFieldLocation location, std::string_view member) {
  return choose<Location>(location, member,
                          {{QUDA_CPU_FIELD_LOCATION, Location::host}, {QUDA_CUDA_FIELD_LOCATION, Location::device}});
}

// QDP-JIT's fields live on the device.
Location location_for(bool planes, QudaFieldLocation location, std::string_view member) {
  require(!planes || location == QUDA_CUDA_FIELD_LOCATION,
          "{} is {}, but a QDPJIT order needs QUDA_CUDA_FIELD_LOCATION", member, text_of(location));
  return location_of(location, member);
}

SpinorLayout spinor_layout(const QudaInvertParam& param, QudaFieldLocation location, std::string_view member) {
  const bool planes = param.dirac_order == QUDA_QDPJIT_DIRAC_ORDER;
  require(!planes ||
              (param.matpc_type != QUDA_MATPC_EVEN_EVEN && param.matpc_type != QUDA_MATPC_EVEN_EVEN_ASYMMETRIC) ||
              (param.solution_type != QUDA_MATPC_SOLUTION && param.solution_type != QUDA_MATPCDAG_MATPC_SOLUTION),
          "matpc_type is {}, but in QUDA_QDPJIT_DIRAC_ORDER a vector of one parity is on the odd sites",
          text_of(param.matpc_type));
  SpinorLayout layout{.format = host_format(param.cpu_prec, "cpu_prec"),
                      .location = location_for(planes, location, member),
                      .planes = planes};
  layout.order = choose<SiteOrder>(param.dirac_order, "dirac_order",
                                   {{QUDA_DIRAC_ORDER, SiteOrder::even_odd},
                                    {QUDA_QDP_DIRAC_ORDER, SiteOrder::even_odd},
                                    {QUDA_QDPJIT_DIRAC_ORDER, SiteOrder::even_odd},
                                    {QUDA_CPS_WILSON_DIRAC_ORDER, SiteOrder::odd_even}});
  layout.spin_fastest = planes || param.dirac_order == QUDA_QDP_DIRAC_ORDER;
  if (!is_staggered(param) && family_of(param) != Family::laplace)
    layout.basis = choose<GammaBasis>(param.gamma_basis, "gamma_basis",
                                      {{QUDA_DEGRAND_ROSSI_GAMMA_BASIS, GammaBasis::degrand_rossi},
                                       {QUDA_UKQCD_GAMMA_BASIS, GammaBasis::ukqcd},
                                       {QUDA_CHIRAL_GAMMA_BASIS, GammaBasis::chiral},
                                       {QUDA_DIRAC_PAULI_GAMMA_BASIS, GammaBasis::dirac_pauli}});
  return layout;
}

} // namespace

void refuse_choice(std::string_view member, const std::string& value, const std::vector<std::string>& choices) {
  fail("{} is {}; choose one of {}", member, value.empty() ? "not set" : value + ", which is not supported",
       fmt::join(choices, ", "));
}

void require_pointer(const void* pointer, std::string_view what) {
  require(pointer != nullptr, "the pointer to {} is null", what);
}

std::span<void* const> pointers_of(void* const* array, int count, std::string_view what) {
  require(array != nullptr, "the array of pointers to each {} is null", what);
  for (int k = 0; k < count; k++) require_pointer(array[k], fmt::format("{} {}", what, k));
  return {array, static_cast<std::size_t>(count)};
}

std::string agreed_variable(const Communicator& comm, const char* name) {
  std::string value = environment_variable(name);
  if (comm.size() > 1)
    comm.require_agreement(fmt::format("{}, which the launcher must pass to every rank", name), "'" + value + "'");
  return value;
}

Verbosity verbosity_of(QudaVerbosity verbosity) {
  return choose<Verbosity>(verbosity, "verbosity",
                           {{QUDA_SILENT, Verbosity::silent},
                            {QUDA_SUMMARIZE, Verbosity::summarize},
                            {QUDA_VERBOSE, Verbosity::verbose},
                            {QUDA_DEBUG_VERBOSE, Verbosity::debug}});
}

Parity parity_of(QudaParity parity) {
  return choose<Parity>(parity, "the parity", {{QUDA_EVEN_PARITY, Parity::even}, {QUDA_ODD_PARITY, Parity::odd}});
}

Format device_format(QudaPrecision precision, std::string_view member) {
  return choose<Format>(precision, member,
                        {{QUDA_DOUBLE_PRECISION, Format::f64},
                         {QUDA_SINGLE_PRECISION, Format::f32},
                         {QUDA_HALF_PRECISION, Format::i16},
                         {QUDA_QUARTER_PRECISION, Format::i16}});
}

Recon recon_of(QudaReconstructType reconstruct, std::string_view member) {
  return choose<Recon>(reconstruct, member,
                       {{QUDA_RECONSTRUCT_NO, Recon::r18},
                        {QUDA_RECONSTRUCT_13, Recon::r13},
                        {QUDA_RECONSTRUCT_12, Recon::r12},
                        {QUDA_RECONSTRUCT_9, Recon::r9},
                        {QUDA_RECONSTRUCT_8, Recon::r8}});
}

std::string_view slot_name(QudaLinkType type) {
  return choose<std::string_view>(type, "type",
                                  {{QUDA_WILSON_LINKS, "QUDA_WILSON_LINKS"},
                                   {QUDA_ASQTAD_FAT_LINKS, "QUDA_ASQTAD_FAT_LINKS"},
                                   {QUDA_ASQTAD_LONG_LINKS, "QUDA_ASQTAD_LONG_LINKS"},
                                   {QUDA_SMEARED_LINKS, "QUDA_SMEARED_LINKS"}});
}

LinkLayout link_layout(const QudaGaugeParam& param) {
  LinkLayout layout{.order = choose<LinkOrder>(param.gauge_order, "gauge_order",
                                               {{QUDA_QDP_GAUGE_ORDER, LinkOrder::by_direction},
                                                {QUDA_QDPJIT_GAUGE_ORDER, LinkOrder::planes},
                                                {QUDA_MILC_GAUGE_ORDER, LinkOrder::by_site},
                                                {QUDA_MILC_SITE_GAUGE_ORDER, LinkOrder::by_site}}),
                    .format = host_format(param.cpu_prec, "cpu_prec"),
                    .location = location_for(param.gauge_order == QUDA_QDPJIT_GAUGE_ORDER, param.location, "location")};
  if (param.gauge_order == QUDA_MILC_SITE_GAUGE_ORDER) {
    require(param.site_size > 0, "site_size is 0; QUDA_MILC_SITE_GAUGE_ORDER needs the size of a site structure");
    layout.site_bytes = param.site_size;
    layout.offset = param.gauge_offset;
  }
  return layout;
}

CloverLayout clover_layout(const QudaInvertParam& param) {
  const bool planes = choose<bool>(param.clover_order, "clover_order",
                                   {{QUDA_PACKED_CLOVER_ORDER, false}, {QUDA_QDPJIT_CLOVER_ORDER, true}});
  return {host_format(param.clover_cpu_prec, "clover_cpu_prec"),
          location_for(planes, param.clover_location, "clover_location"), planes};
}

SpinorLayout input_layout(const QudaInvertParam& param) {
  return spinor_layout(param, param.input_location, "input_location");
}

SpinorLayout output_layout(const QudaInvertParam& param) {
  return spinor_layout(param, param.output_location, "output_location");
}

std::vector<double> agreed_numbers(const Communicator& comm, const double* values, int count, const char* name) {
  constexpr int most = 1 << 16;
  require(count >= 0 && count <= most, "there are {} {}; there must be from 0 to {}", count, name, most);
  if (count > 0) require_pointer(values, fmt::format("the {}", name));
  std::vector<double> numbers(values, values + count);
  for (int k = 0; k < count; k++) required(numbers[k], fmt::format("{}[{}]", name, k));
  if (comm.size() > 1)
    comm.require_agreement(fmt::format("the {}", name), fmt::format("values={}", fmt::join(numbers, ",")));
  return numbers;
}

double agreed_number(const Communicator& comm, double value, const char* name) {
  require(std::isfinite(value), "{} is {}; it must be finite", name, value);
  if (comm.size() > 1) comm.require_agreement(name, fmt::format("value={}", value));
  return value;
}

int agreed_integer(const Communicator& comm, std::int64_t value, int least, int most, const char* name) {
  require(value >= least && value <= most, "{} is {}; it must be from {} to {}", name, value, least, most);
  if (comm.size() > 1) comm.require_agreement(name, fmt::format("value={}", value));
  return static_cast<int>(value);
}

PathWeights weights_of(const double* coefficients) {
  require_pointer(coefficients, "the path coefficients");
  const auto weight = [&](int k) {
    require(std::isfinite(coefficients[k]), "path coefficient {} is {}; it must be finite", k, coefficients[k]);
    return coefficients[k];
  };
  return {weight(0), weight(1), weight(2), weight(3), weight(4), weight(5)};
}

Family family_of(const QudaInvertParam& param) {
  return choose<Family>(param.dslash_type, "dslash_type",
                        {{QUDA_WILSON_DSLASH, Family::wilson},
                         {QUDA_CLOVER_WILSON_DSLASH, Family::wilson},
                         {QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH, Family::hasenbusch},
                         {QUDA_TWISTED_MASS_DSLASH, Family::twisted},
                         {QUDA_TWISTED_CLOVER_DSLASH, Family::twisted},
                         {QUDA_DOMAIN_WALL_DSLASH, Family::domain_wall},
                         {QUDA_DOMAIN_WALL_4D_DSLASH, Family::domain_wall},
                         {QUDA_MOBIUS_DWF_DSLASH, Family::domain_wall},
                         {QUDA_MOBIUS_DWF_EOFA_DSLASH, Family::domain_wall},
                         {QUDA_STAGGERED_DSLASH, Family::staggered},
                         {QUDA_ASQTAD_DSLASH, Family::staggered},
                         {QUDA_LAPLACE_DSLASH, Family::laplace}});
}

bool is_staggered(const QudaInvertParam& param) { return family_of(param) == Family::staggered; }

void require_clover_type(const QudaInvertParam& param) {
  choose<bool>(param.dslash_type, "dslash_type",
               {{QUDA_CLOVER_WILSON_DSLASH, true},
                {QUDA_CLOVER_HASENBUSCH_TWIST_DSLASH, true},
                {QUDA_TWISTED_CLOVER_DSLASH, true}});
}

int source_count(const QudaInvertParam& param) {
  require(param.num_src >= 1 && param.num_src <= QUDA_MAX_MULTI_SRC, "num_src is {}; it must be from 1 to {}",
          text_of(param.num_src), QUDA_MAX_MULTI_SRC);
  return param.num_src;
}

} // namespace quiver::api
