#include "targets/graph.hpp"

#include "targets/cuda/check.hpp"

namespace quiver {

Graph::Graph(Device& device, std::function<void()> work) {
  const auto stream = static_cast<cudaStream_t>(device.native(Stream::compute));
  cudaGraph_t recorded = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "starting to record a graph");
  try {
    work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &recorded) == cudaSuccess) cudaGraphDestroy(recorded);
    throw;
  }
  check_cuda(cudaStreamEndCapture(stream, &recorded), "recording a graph");
  const std::shared_ptr<CUgraph_st> graph(recorded, cudaGraphDestroy);
  cudaGraphExec_t made = nullptr;
  check_cuda(cudaGraphInstantiateWithFlags(&made, graph.get(), 0), "preparing a graph");
  replay_ = [stream, ready = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy)] {
    check_cuda(cudaGraphLaunch(ready.get(), stream), "replaying a graph");
  };
}

} // namespace quiver
