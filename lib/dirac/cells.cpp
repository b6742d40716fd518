#include "dirac/cells.hpp"

#include "blas/driver.hpp"
#include "core/error.hpp"
#include "runtime/context.hpp"

namespace quiver {
namespace {

Live unfolded(const Live& live, int cells) {
  if (!live) return {};
  Mask mask;
  for (const int k : *live)
    for (int c = 0; c < cells; c++) mask.add(k * cells + c);
  return mask;
}

} // namespace

Unfolded::Unfolded(const Field& folded_out, const Field& folded_in, const Epilogue& folded_epilogue,
                   const Apply& folded_how)
    : out(folded_out.unfolded()), in(folded_in.unfolded()), epilogue(folded_epilogue), how(folded_how) {
  blas::require_alike(folded_in, folded_out, "hop");
  const int cells = folded_in.shape().cells;
  how.live = unfolded(how.live, cells);
  if (how.dot_with != nullptr) how.dot_with = &dot_with_.emplace(how.dot_with->unfolded());
  if (epilogue.x != nullptr) epilogue.x = &x_.emplace(epilogue.x->unfolded());
  epilogue.accumulate.sharers = cells;
}

CellLaunch::CellLaunch(const char* name, int flops_per_cell, Field& out, const Field& in, const Blend& with,
                       const Live& live)
    : operands{{}, Divisor(in.shape().cells), padded(in.lattice().half_volume()), with.a, with.b} {
  require(in.shape().parities == 1 && in.shape().cell == 12, "{} takes spinors of one parity", name);
  for (const Field* field : std::array<const Field*, 2>{&out, with.x}) {
    if (field == nullptr) continue;
    blas::require_alike(in, *field, name);
    require(field->format() == in.format(), "{}: fields in {} and in {} precision", name, name_of(in.format()),
            name_of(field->format()));
  }
  const Lattice& lattice = in.lattice();
  const Mask rows = members(live, in.size());
  const int cells = in.shape().cells;
  const int fields = with.x != nullptr ? 3 : 2;
  what = {.key = lattice.key(
              name, fmt::format("{},cells={},fields={}{}", name_of(in.format()), cells, fields, rows_key(rows.size()))),
          .range = {lattice.half_volume(), rows.size() * cells},
          .work = {Activity::dirac, static_cast<double>(flops_per_cell) * lattice.half_volume() * rows.size() * cells,
                   static_cast<double>(in.vector_bytes()) * fields * rows.size()},
          .rows_share_data = true};
  std::vector<CellOperands::Vectors> table;
  for (const int k : rows) {
    require(out.data(k) != in.data(k), "{} cannot write the field that it reads", name);
    table.push_back({out.data(k), in.data(k), with.x != nullptr ? with.x->data(k) : nullptr});
    if (table.back().x == out.data(k)) what.overwritten.push_back(out.bytes(k));
  }
  long_table = operands.vectors.fill(in.context().device, table);
}

} // namespace quiver
