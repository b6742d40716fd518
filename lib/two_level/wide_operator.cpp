#include "two_level/wide_operator.hpp"

#include "runtime/context.hpp"
#include "runtime/to_device.hpp"
#include "target/compile.hpp"

namespace quiver::two_level {
namespace {

using mg::Number;

// On a ring of two blocks, both steps lead to the same one.
std::vector<Coords> offsets_for(const Extents& blocks, int hops) {
  std::vector<Coords> offsets;
  const Extents steps{std::min(blocks[0], 3), std::min(blocks[1], 3), std::min(blocks[2], 3), std::min(blocks[3], 3)};
  for (int n = 0; n < volume_of(steps); n++) {
    Coords offset = coords_of(n, steps);
    std::ranges::replace(offset, 2, -1);
    if (std::ranges::count(offset, 0) >= 4 - hops) offsets.push_back(offset);
  }
  return offsets;
}

// Any three blocks in a row round a ring have different colours: runs of four come first, and then runs of three.
int colour_in_ring(int x, int length) {
  if (length <= 5) return x;
  const int in_fours = length % 3 * 4;
  return x < in_fours ? x % 4 : (x - in_fours) % 3;
}

Extents colour_counts(const Extents& blocks) {
  Extents counts = blocks;
  for (int& count : counts) count = count <= 5 ? count : count % 3 == 0 ? 3 : 4;
  return counts;
}

// An item is a number of a coarse vector, and a row is a column of the matrices.
struct ProbeArgs {
  Table<Number*, 24> vectors;
  const int* legs; // for each slot, the one that leads to the probed colour, or -1. Leg 0 stays
  int numbers;
  int first;
  mg::MatrixView matrices;
  float scale;
};

struct MakeProbe {
  using Args = ProbeArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int j) {
    a.vectors[j][item] = {a.legs[item / a.numbers] == 0 && item % a.numbers == a.first + j ? 1.0F : 0.0F, 0};
  }
};

struct StoreProbe {
  using Args = ProbeArgs;
  static QUIVER_INLINE void run(const Args& a, int item, int j) {
    const int slot = item / a.numbers;
    if (a.legs[slot] >= 0)
      a.matrices.set(slot, a.legs[slot], item % a.numbers, a.first + j, a.scale * a.vectors[j][item]);
  }
};

// An item is a number of a site on either side, and a row is a vector.
struct MoveLayers {
  struct Args {
    Table<Number*, 24> vectors;
    const int* slots;
    int numbers;
    int length; // of one side
    std::byte* messages[2];
    bool receives;
  };

  static QUIVER_INLINE void run(const Args& a, int item, int k) {
    Number& stored = a.vectors[k][a.slots[item / a.numbers] * a.numbers + item % a.numbers];
    Number& sent =
        reinterpret_cast<Number*>(item < a.length ? a.messages[0] : a.messages[1])[k * a.length + item % a.length];
    if (a.receives)
      stored = sent;
    else
      sent = stored;
  }
};

Launch over_numbers(const char* name, int items, int rows) {
  return {.key = {std::to_string(items), name, rows_key(rows)},
          .range = {items, rows},
          .work = {Activity::blas, 0, 2.0 * sizeof(Number) * items * rows},
          .rare = true};
}

} // namespace

int WideOperator::legs_for(const Extents& blocks, int hops) {
  return static_cast<int>(offsets_for(blocks, hops).size());
}

int WideOperator::colours_for(const Extents& blocks) { return static_cast<int>(volume_of(colour_counts(blocks))); }

WideOperator::WideOperator(const mg::CoarseGrid& grid, int hops)
    : grid_(grid), offsets_(offsets_for(grid.sites().part.global, hops)),
      matrices_(grid.context().device, grid.all_slots(), static_cast<int>(offsets_.size()), grid.numbers(),
                grid.numbers()),
      all_slots_(grid.all_slots()) {
  const mg::Sites& sites = grid.sites();
  const Extents& local = sites.part.local;
  std::map<Coords, int> slots;
  for (int n = 0; n < sites.volume(); n++) slots[coords_of(n, local)] = grid.slot(coords_of(n, local));
  lay_out_border(slots);

  std::vector<int> table(offsets_.size() * grid.all_slots(), mg::no_neighbour);
  for (int n = 0; n < sites.volume(); n++) {
    const Coords x = coords_of(n, local);
    for (std::size_t leg = 0; leg < offsets_.size(); leg++) {
      Coords y = x;
      for (int mu = 0; mu < 4; mu++) {
        y[mu] += offsets_[leg][mu];
        if (!sites.split[mu]) y[mu] = (y[mu] + local[mu]) % local[mu];
      }
      table[offsets_.size() * grid.slot(x) + leg] = slots.at(y);
    }
  }
  neighbours_ = to_device(grid.context().device, table);
}

// Each direction sends the borders of those before it too, which brings in the corners.
void WideOperator::lay_out_border(std::map<Coords, int>& slots) {
  const mg::Sites& sites = grid_.sites();
  for (int mu = 0; mu < 4; mu++) {
    if (!sites.split[mu]) continue;
    std::vector<int> sent;
    std::vector<int> received;
    const std::map<Coords, int> known = slots;
    for (const int step : {-1, 1})
      for (const auto& [x, slot] : known) {
        if (x[mu] != (step < 0 ? 0 : sites.part.local[mu] - 1)) continue;
        Coords beyond = x;
        beyond[mu] += step;
        sent.push_back(slot);
        received.push_back(slots[beyond] = all_slots_++);
      }
    Device& device = grid_.context().device;
    layers_.push_back({mu, static_cast<int>(sent.size() / 2), to_device(device, sent), to_device(device, received)});
  }
  if (!layers_.empty()) exchange_ = std::make_unique<HaloExchange>(grid_.context(), sites.split);
}

// A vector that is the same on all blocks of one colour gives a column of one leg's matrix at every block near them.
void WideOperator::compute(const std::function<Field(const Field&)>& galerkin, double top) {
  constexpr double largest_entry = 500;
  constexpr int batch = 12;
  scale_ = largest_entry / top;
  shift_ = 0;
  Context& context = grid_.context();
  const Subvolume& part = grid_.sites().part;
  const Extents counts = colour_counts(part.global);
  std::vector legs(volume_of(counts), std::vector(grid_.all_slots(), -1));
  for (int n = 0; n < grid_.sites().volume(); n++) {
    const Coords x = coords_of(n, part.local);
    for (int leg = 0; const Coords& offset : offsets_) {
      Coords colour{};
      for (int mu = 0; mu < 4; mu++)
        colour[mu] =
            colour_in_ring((part.origin[mu] + x[mu] + offset[mu] + part.global[mu]) % part.global[mu], part.global[mu]);
      legs[lexicographic(colour, counts)][grid_.slot(x)] = leg++;
    }
  }
  for (const std::vector<int>& of_colour : legs) {
    context.check_for_interruption();
    const Buffer list = to_device(context.device, of_colour);
    for (int first = 0; first < grid_.numbers(); first += batch) {
      const auto run = [&](const char* name, const Kernel<ProbeArgs>& kernel, const Field& vectors) {
        ProbeArgs args{{}, list.as<int>(), grid_.numbers(), first, matrices_.view(), static_cast<float>(scale_)};
        for (int k = 0; k < vectors.size(); k++) args.vectors.near[k] = mg::numbers_of(vectors, k);
        launch(context, over_numbers(name, grid_.all_slots() * grid_.numbers(), vectors.size()), kernel, args);
      };
      const Field probes = grid_.new_whole(std::min(batch, grid_.numbers() - first));
      run("make_probe", compile<MakeProbe>(), probes);
      run("store_probe", compile<StoreProbe>(), galerkin(probes));
    }
  }
}

mg::Pieces WideOperator::bordered(const Field& in) const {
  Context& context = grid_.context();
  mg::Pieces copies(in.size());
  std::vector<Number*> vectors(in.size());
  for (int k = 0; k < in.size(); k++) {
    copies[k] = context.device.allocate(sizeof(Number) * all_slots_ * grid_.numbers());
    context.device.copy(vectors[k] = copies[k].as<Number>(), in.data(k), in.vector_bytes());
  }
  MoveLayers::Args args{};
  const Buffer long_table = args.vectors.fill(context.device, vectors);
  args.numbers = grid_.numbers();
  for (const Layers& layers : layers_) {
    args.length = layers.sites * grid_.numbers();
    const auto move = [&](bool receives, const FacePointers& places) {
      args.receives = receives;
      args.slots = (receives ? layers.received : layers.sent).as<int>();
      for (int side = 0; side < 2; side++) args.messages[side] = places[Leg{layers.mu, 2 * side - 1}.number()];
      launch(context, over_numbers("move_layers", 2 * args.length, in.size()), compile<MoveLayers>(), args);
    };
    FaceBytes bytes{};
    bytes[layers.mu] = sizeof(Number) * args.length * in.size();
    exchange_->exchange(
        bytes, [&](const FacePointers& places) { move(false, places); },
        [&](const FacePointers& places) { move(true, places); });
  }
  return copies;
}

Products WideOperator::apply(Field& out, const Field& in, const Apply& how) const {
  const Mask live = members(how.live, in.size());
  const Field from = in.select(live);
  const mg::Pieces copies = exchange_ ? bordered(from) : mg::Pieces{};
  std::vector<mg::ProductRow> rows(live.size());
  for (int i = 0; i < live.size(); i++)
    rows[i] = {mg::numbers_of(out, live[i]), exchange_ ? copies[i].as<Number>() : mg::numbers_of(from, i),
               mg::numbers_of(from, i)};
  mg::multiply(grid_.context(),
               {.matrices = matrices_.view(),
                .neighbours = neighbours_.as<int>(),
                .a = static_cast<float>(1 / scale_),
                .b = static_cast<float>(shift_)},
               rows);
  return products_of(out, how);
}

} // namespace quiver::two_level
