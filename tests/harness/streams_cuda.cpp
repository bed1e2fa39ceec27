#include <cuda_runtime_api.h>

#include <lanewise/error.hpp>

#include <chrono>
#include <future>

#include "harness/streams.hpp"

namespace lanewise::tests {
namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw error(cudaGetErrorString(status));
}

struct gate {
  std::promise<void> opened;
  bool opened_in_time = false;
};

void wait_at_gate(void* address) {
  auto* state = static_cast<gate*>(address);
  // A call that does wait would wait for ever, so the gate gives way in the end.
  state->opened_in_time = state->opened.get_future().wait_for(std::chrono::seconds(5)) == std::future_status::ready;
}

}  // namespace

std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

std::function<void()> capture(CUstream_st* stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  try {
    enqueue();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph));
  const std::shared_ptr<CUgraph_st> owned_graph(graph, cudaGraphDestroy);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph, 0));
  const std::shared_ptr<CUgraphExec_st> owned(ready, cudaGraphExecDestroy);
  return [owned, stream] { check(cudaGraphLaunch(owned.get(), stream)); };
}

bool returns_without_waiting(CUstream_st* stream, const std::function<void()>& enqueue) {
  gate state;
  check(cudaLaunchHostFunc(stream, wait_at_gate, &state));
  const auto open = [&] {
    state.opened.set_value();
    check(cudaStreamSynchronize(stream));
  };
  try {
    enqueue();
  } catch (...) {
    open();
    throw;
  }
  open();
  return state.opened_in_time;
}

}  // namespace lanewise::tests
