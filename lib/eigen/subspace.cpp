#include "eigen/subspace.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"

namespace quiver::eig {

void rotate(Field& vectors, const Matrix& y) {
  Context& context = vectors.context();
  const int outputs = static_cast<int>(y.cols());
  const int tiles = vectors.cells() / warp_size;
  const int tiles_in_part = (tiles + rotation_parts - 1) / rotation_parts;
  const Field in(Lattice::line(context, tiles_in_part), {vectors.shape().cell, 1, 1}, vectors.format(), vectors.size());
  const Field out = in.like(in.format(), outputs);
  const blas::Set from = blas::as_set(in);
  blas::Set to = blas::as_set(out);
  const blas::Matrices weights{y};
  for (std::size_t at = 0; at < vectors.vector_bytes(); at += in.vector_bytes()) {
    const std::size_t bytes = std::min(in.vector_bytes(), vectors.vector_bytes() - at);
    for (int i = 0; i < in.size(); i++) context.device.copy(in.data(i), vectors.data(i) + at, bytes);
    blas::combine(to, weights, from);
    for (int j = 0; j < outputs; j++) context.device.copy(vectors.data(j) + at, out.data(j), bytes);
  }
  vectors = vectors.part(0, outputs);
}

Eigenpairs measure(const LinearOperator& matrix, const Field& vectors) {
  Eigenpairs pairs{vectors};
  for (int first = 0; first < vectors.size(); first += vectors_at_once) {
    Field v = vectors.part(first, std::min(vectors_at_once, vectors.size() - first));
    Field image = v.like();
    matrix.apply(image, v);
    const blas::DotAndNorms sums = blas::dot_and_norms(v, image);
    const Complexes values = sums.dot / Complexes(sums.x_norm2);
    const Scalars rr = blas::caxpy_norm(image, -values, v) / sums.x_norm2;
    // Rounding a vector again would change its residual.
    blas::ax(v, sums.x_norm2.map([](double n) { return 1 / std::sqrt(n); }), Mask::first(v.size()).where([&](int k) {
      return std::abs(sums.x_norm2[k] - 1) > 64 * epsilon(v.format());
    }));
    for (int k = 0; k < v.size(); k++) {
      pairs.values.push_back(values[k]);
      pairs.residuals.push_back(std::sqrt(rr[k]));
    }
  }
  return pairs;
}

Eigenpairs rayleigh_ritz(const LinearOperator& matrix, Field vectors, const Key& key) {
  const int n = vectors.size();
  const blas::Set basis = blas::as_set(vectors);
  Matrix gram(n, n);
  Matrix h(n, n);
  for (int first = 0; first < n; first += vectors_at_once) {
    const Field v = vectors.part(first, std::min(vectors_at_once, n - first));
    Field image = v.like();
    matrix.apply(image, v);
    image.append(v);
    const Matrix dots = blas::dot_block(basis, blas::as_set(image))[0];
    h.middleCols(first, v.size()) = dots.leftCols(v.size());
    gram.middleCols(first, v.size()) = dots.rightCols(v.size());
  }

  const Eigen::VectorXd floor = 1000 * epsilon(vectors.format()) * gram.diagonal().real();
  const Matrix r = cholesky(gram, floor);
  for (int j = 0; j < n; j++)
    require(std::norm(r(j, j)) > 2 * floor(j),
            "vector {} of the {} is zero, is not finite, or depends on those before it", j, n);

  const Matrix t = triangular_inverse(r);
  rotate(vectors, product(t, hermitian_schur_form(product(t.adjoint(), product(h, t)), key).y));
  return measure(matrix, vectors);
}

Eigenpairs most_wanted(const Eigenpairs& pairs, int count, const Key& key) {
  std::vector<int> order(pairs.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int k) { return key(pairs.values[k]); });
  order.resize(std::min(count, pairs.vectors.size()));
  Eigenpairs chosen = pairs;
  chosen.vectors = pairs.vectors.part(0, 0);
  chosen.values.clear();
  chosen.residuals.clear();
  for (const int k : order) join(chosen, {pairs.vectors[k], {pairs.values[k]}, {pairs.residuals[k]}});
  return chosen;
}

void join(Eigenpairs& pairs, const Eigenpairs& more) {
  pairs.vectors.append(more.vectors);
  pairs.values.insert(pairs.values.end(), more.values.begin(), more.values.end());
  pairs.residuals.insert(pairs.residuals.end(), more.residuals.begin(), more.residuals.end());
}

} // namespace quiver::eig

namespace quiver {

Field to_singular_triplets(const LinearOperator& k, Eigenpairs& pairs) {
  Field left = pairs.vectors.like();
  for (int first = 0; first < left.size(); first += eig::vectors_at_once) {
    Field u = left.part(first, std::min(eig::vectors_at_once, left.size() - first));
    const Scalars norm2 = k.apply(u, pairs.vectors.part(first, u.size()), {.norm = true}).norm2();
    blas::ax(u, norm2.map([](double n) { return n > 0 ? 1 / std::sqrt(n) : 0; }));
    for (int i = 0; i < u.size(); i++) pairs.values[first + i] = std::sqrt(norm2[i]);
  }
  return left;
}

} // namespace quiver
