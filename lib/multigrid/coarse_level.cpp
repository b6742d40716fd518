#include "multigrid/coarse_level.hpp"

#include "blas/blas.hpp"
#include "core/error.hpp"
#include "multigrid/coarse_kernels.hpp"
#include "runtime/context.hpp"

namespace quiver::mg {
namespace {

std::vector<ProductRow> rows_of(const Field& out, const Field& in, const Field* x = nullptr) {
  require(in.format() == Format::f32, "a coarse level works in single precision, not in {}", name_of(in.format()));
  std::vector<ProductRow> rows(in.size());
  for (int k = 0; k < in.size(); k++)
    rows[k] = {numbers_of(out, k), numbers_of(in, k), x != nullptr ? numbers_of(*x, k) : nullptr};
  return rows;
}

BlockMatrices new_matrices(const CoarseGrid& grid, int legs) {
  return {grid.context().device, grid.all_slots(), legs, grid.numbers(), grid.numbers()};
}

} // namespace

CoarseLevel::CoarseLevel(const CoarseGrid& grid)
    : grid_(grid), term_(new_matrices(grid, 1)), inverse_(new_matrices(grid, 1)), hops_(new_matrices(grid, 8)),
      graph_vectors_(grid.new_half(0)), graphs_(grid.context()) {
  const Sites& on = grid.sites();
  if (on.split != std::array<bool, 4>{}) exchange_ = std::make_unique<HaloExchange>(grid.context(), on.split);
  for (const Parity p : on.parities())
    neighbours_[index_of(p)] = grid.neighbours(p), faces_[index_of(p)] = grid.faces(p);
}

std::size_t CoarseLevel::bytes() const {
  std::size_t sum = bytes_of(graph_vectors_) + (exchange_ ? exchange_->device_bytes() : 0);
  for (const BlockMatrices* matrices : {&term_, &inverse_, &hops_}) sum += matrices->view().bytes();
  for (int p = 0; p < 2; p++) sum += neighbours_[p].size() + faces_[p].size();
  return sum;
}

// A part of M joins each block to one block only, so a coarse vector that is the same at all sites gives one column of
// that part's matrix at every site at once.
void CoarseLevel::compute(const Level& above, const Transfer& transfer) {
  {
    Field term = grid_.new_whole(0);
    for (int first = 0; first < grid_.numbers(); first += usual_batch) {
      const Field unit = unit_columns(grid_, first, std::min(usual_batch, grid_.numbers() - first));
      Field lifted = above.new_whole(unit.size());
      transfer.prolong(lifted, unit);
      const auto columns_of = [&](int leaving) {
        Field image = lifted.like();
        for (const Parity p : above.sites().parities()) {
          Field half = above.sites().half(image, p);
          above.apply_part(half, lifted, p, {transfer.block(), leaving});
        }
        return transfer.restricted(image);
      };
      term.append(columns_of(HopPart::inside));
      for (int mu = 0; mu < 4; mu++) {
        const int forward = Leg{mu, 1}.number();
        Field columns = columns_of(forward);
        blas::ax(columns, -1);
        store_columns(grid_, hops_.view(), forward, first, columns);
      }
    }
    set_site_term(term);
  }
  for (int mu = 0; mu < 4; mu++) complete_hops(mu);
}

// The forward leg holds X G. On the way back, X G is its adjoint between two gamma_5.
void CoarseLevel::complete_hops(int mu) {
  const int forward = Leg{mu, 1}.number();
  const int backward = Leg{mu, -1}.number();
  Field columns = adjoints_of_way_back(*this, backward);
  if (grid_.chiralities() == 2) {
    columns = times_gamma5(grid_, columns);
    Field second_chirality = columns.part(columns.size() / 2, columns.size() / 2);
    blas::ax(second_chirality, -1);
  }
  store_columns(grid_, hops_.view(), backward, 0, divided(columns));
  columns = load_columns(grid_, hops_.view(), forward);
  store_columns(grid_, hops_.view(), forward, 0, divided(columns));
}

// A hop with unit matrices fetches them, in parts that need no larger halos than a solve.
Field CoarseLevel::adjoints_of_way_back(const CoarseLevel& other, int leg) {
  store_columns(grid_, hops_.view(), leg, 0, unit_columns(grid_, 0, grid_.numbers()));
  const Field theirs = load_columns(grid_, other.hops_.view(), leg ^ 1, true);
  Field ours = theirs.like();
  for (const Parity p : sites().parities()) {
    const Buffer neighbours = grid_.neighbours(p, HopPart{{1, 1, 1, 1}, leg});
    for (int first = 0; first < ours.size(); first += usual_batch) {
      const int count = std::min(usual_batch, ours.size() - first);
      Field half = sites().half(ours.part(first, count), p);
      hop_along(neighbours, half, sites().half(theirs.part(first, count), sites().other(p)), p);
    }
  }
  return ours;
}

void CoarseLevel::compute_twisted(const CoarseLevel& other, double twist) {
  {
    Field term = load_columns(grid_, other.term_.view(), 0);
    blas::caxpy(term, std::complex<double>(0, twist), times_gamma5(grid_, unit_columns(grid_, 0, grid_.numbers())));
    set_site_term(term);
  }
  for (int leg = 0; leg < 8; leg++)
    store_columns(grid_, hops_.view(), leg, 0,
                  divided(times(other.term_, load_columns(grid_, other.hops_.view(), leg))));
}

void CoarseLevel::compute_moved(const CoarseLevel& other, const std::function<Field(const Field&)>& move) {
  for (const auto matrices : {&CoarseLevel::term_, &CoarseLevel::inverse_, &CoarseLevel::hops_}) {
    const MatrixView& theirs = (other.*matrices).view();
    for (int leg = 0; leg < theirs.legs; leg++)
      store_columns(grid_, (this->*matrices).view(), leg, 0, move(load_columns(other.grid_, theirs, leg)));
  }
}

void CoarseLevel::compute_adjoint_hops(const CoarseLevel& other) {
  for (int leg = 0; leg < 8; leg++) store_columns(grid_, hops_.view(), leg, 0, adjoints_of_way_back(other, leg));
}

void CoarseLevel::set_site_term(const Field& columns) {
  store_columns(grid_, term_.view(), 0, 0, columns);
  store_columns(grid_, inverse_.view(), 0, 0, invert_columns(grid_, columns));
}

MatrixView CoarseLevel::of_parity(const BlockMatrices& matrices, Parity parity) const {
  return matrices.view().part(index_of(parity) * grid_.slots(), grid_.slots());
}

void CoarseLevel::exchange_halos(Product& product, const Field& in, Parity from) const {
  FaceBytes bytes{};
  for (int mu = 0; mu < 4; mu++) {
    product.halo_bytes[mu] = sizeof(Number) * grid_.numbers() * grid_.face_sites(mu);
    bytes[mu] = product.halo_bytes[mu] * in.size();
  }
  exchange_->exchange(
      bytes, [&](const FacePointers& places) { pack_faces(grid_, in, faces_[index_of(from)].as<int>(), places); },
      [&](const FacePointers& places) { product.halo = places; });
}

void CoarseLevel::hop_along(const Buffer& neighbours, Field& out, const Field& in, Parity to,
                            const Combination& with) const {
  Product product{.matrices = of_parity(hops_, to),
                  .neighbours = neighbours.as<int>(),
                  .a = static_cast<float>(with.a),
                  .b = static_cast<float>(with.b)};
  if (exchange_) exchange_halos(product, in, sites().other(to));
  multiply(grid_.context(), product, rows_of(out, in, with.x));
}

void CoarseLevel::hop(Field& out, const Field& in, Parity to, const Combination& with) const {
  hop_along(neighbours_[index_of(to)], out, in, to, with);
}

void CoarseLevel::site_term(Field& out, const Field& in, Parity parity, CloverPart which) const {
  multiply(grid_.context(), {of_parity(which == CloverPart::term ? term_ : inverse_, parity)}, rows_of(out, in));
}

Field CoarseLevel::times(const BlockMatrices& site_matrices, const Field& whole) const {
  Field result = whole.like();
  multiply(grid_.context(), {site_matrices.view()}, rows_of(result, whole));
  return result;
}

void CoarseLevel::apply_part(Field& out, const Field& whole, Parity to, const HopPart& part) const {
  const Field own = sites().half(whole, to);
  Field hopped = out.like();
  hop_along(grid_.neighbours(to, part), hopped, sites().half(whole, sites().other(to)), to,
            {-1, part.leaving == HopPart::inside ? &own : nullptr});
  site_term(out, hopped, to, CloverPart::term);
}

std::vector<Field> CoarseLevel::powers(const Field& v, Parity parity, int steps) const {
  const int count = v.size();
  if (exchange_ || count > rows_in_arguments) return Level::powers(v, parity, steps);
  // A graph holds addresses, so it works on vectors that last as long as it does.
  graph_vectors_.append(grid_.new_half(std::max(0, (steps + 2) * count - graph_vectors_.size())));
  std::vector<Field> basis;
  for (int k = 0; k <= steps; k++) basis.push_back(graph_vectors_.part((k + 1) * count, count));
  blas::copy(basis.front(), v);
  auto work = [this, basis, parity, between = graph_vectors_.part(0, count)]() mutable {
    for (std::size_t k = 1; k < basis.size(); k++) {
      const bool twice = sites().parity_count() == 2;
      if (twice) hop(between, basis[k - 1], opposite(parity));
      hop(basis[k], twice ? between : basis[k - 1], parity);
    }
  };
  graphs_.run({count, parity, steps}, work);
  return basis;
}

} // namespace quiver::mg
