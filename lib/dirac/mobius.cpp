#include "dirac/mobius.hpp"

#include "core/error.hpp"
#include "dirac/fused_hop.hpp"

#include <Eigen/Core>

namespace quiver {

// The hop is L D R times `scale`. In M, L = 1 and R = kappa_b B; in its adjoint they trade places.
struct Mobius::Matrices {
  enum { term, inverse, b, b_inverse }; // M5, M5^-1, kappa_b B and kappa_b B M5^-1

  std::array<std::vector<FifthMatrix>, 2> by_dagger;
  std::optional<double> scale; // kappa_b B, if that is one real number

  explicit Matrices(const MobiusSettings& settings) {
    const DomainWallSettings& wall = settings.wall;
    wall.check();
    for (const auto* values : {&settings.b, &settings.c})
      require(values->size() == 1 || std::ssize(*values) == wall.slices,
              "{} Moebius coefficients for Ls = {}; give one, or one for each slice", values->size(), wall.slices);
    FifthMatrix::Diagonal p, q, k;
    bool is_number = true;
    for (int s = 0; s < wall.slices; s++) {
      const std::complex<double> kappa = settings.kappa_b(s);
      p.push_back(kappa * settings.b_of(s));
      q.push_back(kappa * settings.c_of(s));
      k.push_back(2.0 * kappa * (settings.c_of(s) * (4 + wall.m5) - 1.0));
      require(std::isfinite(std::abs(p[s]) + std::abs(q[s]) + std::abs(k[s])),
              "slice {} has b = ({}, {}) and c = ({}, {}), with m5 = {}; they must be finite, and b (4 + m5) + 1 must "
              "not be 0",
              s, settings.b_of(s).real(), settings.b_of(s).imag(), settings.c_of(s).real(), settings.c_of(s).imag(),
              wall.m5);
      is_number = is_number && q[s] == 0.0 && p[s] == p[0].real() && p[s] != 0.0;
    }
    if (is_number) scale = p[0].real();
    const FifthMatrix::Diagonal zero(wall.slices);
    const FifthMatrix::Diagonal one(wall.slices, 1);
    by_dagger[0] = {
        {wall.mass, one, k, zero}, {wall.mass, one, zero, k}, {wall.mass, p, q, zero}, {wall.mass, p, q, k}};
    if (settings.one_flavour.shift != 0) add_column(settings);
    for (const FifthMatrix& matrix : by_dagger[0]) by_dagger[1].push_back(matrix.adjoint());
  }

  // With r = -c / b, the column is u_s = (b + c) (m3 - m2) (1 + m1 r^Ls) r^s / [b (1 + m2 r^Ls) (1 + m3 r^Ls)]. The
  // inverse follows by the formula of Sherman and Morrison.
  void add_column(const MobiusSettings& settings) {
    const OneFlavour& how = settings.one_flavour;
    const int slices = settings.wall.slices;
    const std::complex<double> ratio = -settings.c_of(0) / settings.b_of(0);
    const auto wall = [&](double mass) { return 1.0 + mass * std::pow(ratio, slices); };
    std::complex<double> entry = (how.positive ? 2 : -2) * how.shift * settings.kappa_b(0) * (1.0 - ratio) *
                                 (how.m3 - how.m2) * wall(how.m1) / (wall(how.m2) * wall(how.m3));
    Eigen::VectorXcd column(slices);
    for (int s = 0; s < slices; s++, entry *= ratio) {
      require(settings.b_of(s) == settings.b_of(0) && settings.c_of(s) == settings.c_of(0),
              "the one-flavour operator needs the same b and c on all slices, and slice {} differs from slice 0", s);
      column(how.positive ? s : slices - 1 - s) = entry;
    }
    const int chirality = how.positive ? 0 : 1;
    const int last = how.positive ? slices - 1 : 0;
    std::vector<FifthMatrix>& all = by_dagger[0];
    const auto view = [&](FifthMatrix::Elements& elements) {
      using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
      return Eigen::Map<Eigen::MatrixXcd, 0, Strides>(&elements[chirality], slices, slices, Strides(2, 2 * slices));
    };
    FifthMatrix::Elements elements = all[inverse].elements();
    const Eigen::MatrixXcd old_inverse = view(elements);
    const std::complex<double> pivot = 1.0 + old_inverse.row(last).transpose().cwiseProduct(column).sum();
    require(column.allFinite() && std::abs(pivot) > 1e-12,
            "with the shift {} and the masses {}, {} and {}, the one-flavour M5 is singular or not finite", how.shift,
            how.m1, how.m2, how.m3);
    for (const int which : {term, inverse, b_inverse}) {
      elements = all[which].elements();
      auto m = view(elements);
      if (which == term)
        m.col(last) += column;
      else
        m -= (m.lazyProduct(column) / pivot).eval().lazyProduct(old_inverse.row(last));
      all[which] = FifthMatrix(slices, elements);
    }
  }

  [[nodiscard]] const FifthMatrix& m5(bool adjoint) const { return by_dagger[int{adjoint}][term]; }
  // R or R M5^-1, and L or M5^-1 L. Null stands for 1.
  [[nodiscard]] const FifthMatrix* right(bool adjoint, bool divided) const { return find(adjoint, !adjoint, divided); }
  [[nodiscard]] const FifthMatrix* left(bool adjoint, bool divided) const { return find(adjoint, adjoint, divided); }

  [[nodiscard]] const FifthMatrix* find(bool adjoint, bool with_b, bool divided) const {
    const std::vector<FifthMatrix>& all = by_dagger[int{adjoint}];
    if (with_b && !scale) return &all[divided ? b_inverse : b];
    return divided ? &all[inverse] : nullptr;
  }
};

namespace {

Field times_fifth(const FifthMatrix* matrix, const Field& in, const Live& live = {}) {
  if (matrix == nullptr) return in;
  Field product = in.like();
  matrix->apply(product, in, {}, live);
  return product;
}

} // namespace

Mobius::Mobius(const FermionLinks& links, const MobiusSettings& settings)
    : hopping_(links, {.kappa = 0, .dagger = settings.wall.dagger}), settings_(settings),
      matrices_(std::make_shared<Matrices>(settings)) {}

double Mobius::scale() const { return matrices_->scale.value_or(1); }

Products Mobius::start_fused(Field& out, const Field& in, Parity to, const FifthMatrix* on_hop, const FifthMatrix* on_x,
                             Epilogue epilogue, Apply how) const {
  const int slices = settings_.wall.slices;
  const std::string name =
      fmt::format("mobius{}_hop{}{}", slices, on_hop != nullptr ? "_f" : "", on_x != nullptr ? "_g" : "");
  Stencil stencil = hopping_.stencil(in.format());
  stencil.name = name.c_str();
  stencil.kernel = [&](HopVersion version, bool /*has_term*/, int /*count*/) {
    return fused_hop_kernel(in.format(), stencil.links[0]->recon(), version, slices);
  };
  epilogue.fifth = {on_hop != nullptr ? on_hop->view(in) : FifthView{.slices = slices},
                    on_x != nullptr ? on_x->view(in) : FifthView{}, epilogue.b / epilogue.a};
  how.dagger = is_adjoint(how.dagger) ? Dagger::yes : Dagger::no;
  Unfolded cells(out, in, epilogue, how);
  return start_hop(stencil, cells.out, cells.in, to, cells.epilogue, cells.how).folded(slices);
}

Products Mobius::start(Field& out, const Field& in, Parity to, const FifthMatrix* on_hop, const FifthMatrix* on_x,
                       Epilogue epilogue, const Apply& how) const {
  require(in.shape() == shape(1) && in.lattice() == lattice(), "the field does not belong to this Moebius operator");
  if (fuses(in) && (on_hop != nullptr || on_x != nullptr)) return start_fused(out, in, to, on_hop, on_x, epilogue, how);
  std::optional<Field> x;
  if (on_x != nullptr) epilogue.x = &x.emplace(times_fifth(on_x, *epilogue.x, how.live));
  if (fuses(in)) return hopping_.start_on_cells(out, in, to, epilogue, how);
  if (on_hop == nullptr) {
    hopping_.start_on_cells(out, in, to, epilogue, {how.live, how.dagger});
  } else {
    Field hopped = in.like();
    hopping_.start_on_cells(hopped, in, to, {}, {how.live, how.dagger});
    on_hop->apply(out, hopped, {epilogue.a, epilogue.x, epilogue.b}, how.live);
  }
  return products_of(out, how);
}

void Mobius::hop(Field& out, const Field& in, Parity to, Dagger dagger) const {
  start(out, in, to, nullptr, nullptr, {}, {.dagger = dagger});
}

Products Mobius::full(Field& out, const Field& in, const Apply& how) const {
  const bool adjoint = is_adjoint(how.dagger);
  on_both_parities(out, in, {how.live, how.dagger},
                   [&](Field& part, const Field& other, const Field& own, Parity to, const Apply& on_part) {
                     return start(part, times_fifth(matrices_->right(adjoint, false), other, how.live), to,
                                  matrices_->left(adjoint, false), &matrices_->m5(adjoint), {.a = -scale(), .x = &own},
                                  on_part);
                   });
  return products_of(out, how);
}

// The symmetric form has M5^-1 on the left, and its adjoint has it on the right.
Field Mobius::begin_reduced(const Field& in, EvenOdd form, const Apply& how) const {
  const bool adjoint = is_adjoint(how.dagger);
  Field between = in.like();
  start(between, times_fifth(matrices_->right(adjoint, form.symmetric && how.dagger == Dagger::yes), in, how.live),
        opposite(form.parity), matrices_->find(adjoint, true, true), nullptr, {}, {how.live, how.dagger});
  return between;
}

Products Mobius::end_reduced(Field& out, const Field& between, const Field& in, EvenOdd form, const Apply& how,
                             OnDevice accumulate) const {
  const bool adjoint = is_adjoint(how.dagger);
  return start(out, between, form.parity, matrices_->left(adjoint, form.symmetric && how.dagger == Dagger::no),
               form.symmetric ? nullptr : &matrices_->m5(adjoint),
               {.a = -scale() * scale(), .x = &in, .accumulate = accumulate}, how);
}

Products Mobius::reduced(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  return end_reduced(out, begin_reduced(in, form, how), in, form, how, {});
}

// The slices' norms are folded on the host, while the third hop runs.
HermitianProduct Mobius::begin_normal(Field& out, const Field& in, EvenOdd form, const Apply& how) const {
  if (!fuses(in)) return DiracOperator::begin_normal(out, in, form, how);
  const Apply first{how.live, how.dagger, how.norm};
  const Apply second{how.live, opposite(how.dagger)};
  Field image = in.like();
  Products norm = end_reduced(image, begin_reduced(in, form, first), in, form, first, {});
  const Field between = begin_reduced(image, form, second);
  return {out, how.live, std::move(norm), [=, this](Field& y, OnDevice a) {
            return end_reduced(y, between, image, form, {second.live, second.dagger, false, a ? &y : nullptr}, a);
          }};
}

void Mobius::reduce_source(Field& reduced, const Field& b, EvenOdd form) const {
  const bool adjoint = is_adjoint(Dagger::no);
  const Field own = b.parity(form.parity);
  Field asymmetric = form.symmetric ? reduced.like() : reduced;
  start(asymmetric, times_fifth(matrices_->right(adjoint, true), b.parity(opposite(form.parity))), form.parity,
        matrices_->left(adjoint, false), nullptr, {.a = scale(), .x = &own}, {});
  if (form.symmetric) matrices_->find(adjoint, false, true)->apply(reduced, asymmetric, {}, {});
}

void Mobius::complete_solution(Field& x, const Field& b, EvenOdd form) const {
  const bool adjoint = is_adjoint(Dagger::no);
  const Parity q = opposite(form.parity);
  const Field source = b.parity(q);
  Field other = x.parity(q);
  Field sum = other.like();
  start(sum, times_fifth(matrices_->right(adjoint, false), x.parity(form.parity)), q, matrices_->left(adjoint, false),
        nullptr, {.a = scale(), .x = &source}, {});
  matrices_->find(adjoint, false, true)->apply(other, sum, {}, {});
}

} // namespace quiver
