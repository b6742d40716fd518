#include "dirac/hop_exchange.hpp"

#include "core/error.hpp"
#include "runtime/context.hpp"
#include "runtime/launch.hpp"

namespace quiver {
namespace {

// Its variants are the transports.
class HopExchange final : public Tunable {
public:
  explicit HopExchange(HopLaunch& hop) : hop_(hop), lattice_(hop.lattice()), context_(lattice_.context()) {}

  void run() {
    HaloExchange& exchange = lattice_.halo_exchange();
    // Now, since it may fail, and not with messages under way.
    (void)lattice_.sites(hop_.args().parity, Region::surface, hop_.stencil().depth, 0);
    if (context_.isolated()) {
      hop_.read_halos_from(exchange.zeros(hop_.halo_bytes()));
      hop_.compute(Region::interior);
      return hop_.compute(Region::surface);
    }
    transports_ = exchange.prepare(hop_.halo_bytes());
    if (const std::optional<Transport> wanted = context_.options.use.halo) {
      require(std::ranges::count(transports_, *wanted) == 1, "QUIVER_USE asks for halo={}, which is not available: {}",
              name_of(*wanted),
              *wanted == Transport::gdr ? "it needs a CUDA-aware MPI and QUDA_ENABLE_GDR=1"
                                        : "no rank can reach a neighbour's device memory, or QUDA_ENABLE_P2P is 0");
      transports_ = {*wanted};
    }
    if (variants() == 1)
      launch({});
    else
      context_.tuner.run(*this);
  }

  [[nodiscard]] TuneKey key() const override {
    std::string aux = hop_.aux() + ",grid=" + to_string(context_.comm.grid()) + rows_key(hop_.args().count);
    for (const Transport transport : transports_) (aux += ',') += name_of(transport);
    return lattice_.key(std::string(hop_.stencil().name) + "_exchange", aux);
  }
  [[nodiscard]] Work work() const override { return {Activity::dirac, 0, 0}; }
  [[nodiscard]] SearchSpace space() const override {
    return {.range = {}, .variants = variants(), .has_shape = false, .collective = true, .preferred = {}};
  }
  [[nodiscard]] int resident_blocks(const LaunchParam& /*param*/) const override { return 1; }
  [[nodiscard]] std::vector<std::span<std::byte>> overwritten() const override { return hop_.overwritten(); }

  void launch(const LaunchParam& param) override {
    HaloExchange& exchange = lattice_.halo_exchange();
    const FaceBytes bytes = hop_.halo_bytes();
    if (param.variant == std::ssize(transports_)) {
      hop_.pack(exchange.begin(bytes, Transport::ipc, FaceSet::all), FaceSet::all);
      exchange.mark_packed();
      exchange.send();
      hop_.read_halos_from(exchange.receive());
      return hop_.compute(Region::all);
    }
    const FacePointers places = exchange.begin(bytes, transports_.at(param.variant), FaceSet::x);
    const FaceSet last = lattice_.x_goes_ahead() ? FaceSet::rest : FaceSet::all;
    if (last == FaceSet::rest) {
      hop_.pack(places, FaceSet::x);
      exchange.mark_packed();
      exchange.send(FaceSet::x);
    }
    hop_.pack(places, last);
    exchange.mark_packed();
    if (last == FaceSet::rest) hop_.read_halos_from(exchange.receive(FaceSet::x));
    hop_.compute(Region::interior);
    exchange.send(last);
    hop_.read_halos_from(exchange.receive(last));
    hop_.compute(Region::surface);
  }

private:
  // Between devices on one host it can be faster to pack all faces straight into the neighbours' memory, and then to
  // take all sites in one pass. That would group sums differently, so it is only for hops that have none.
  [[nodiscard]] int variants() const {
    return static_cast<int>(transports_.size()) + int{transports_.front() == Transport::ipc && !hop_.args().sums};
  }

  HopLaunch& hop_;
  const Lattice& lattice_;
  Context& context_;
  std::vector<Transport> transports_;
};

} // namespace

void run_with_halos(HopLaunch& hop) { HopExchange(hop).run(); }

} // namespace quiver
