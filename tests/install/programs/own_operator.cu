// The program's own CUDA calls, a kernel instantiated here and one from the library, all on one stream.
#include <lanewise/gpu/scan.cuh>
#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

namespace lw = lanewise;

struct exclusive_or {
  __device__ std::uint32_t operator()(std::uint32_t earlier, std::uint32_t later) const { return earlier ^ later; }
};

int main() try {
  cudaStream_t stream = nullptr;
  const bool has_gpu = cudaStreamCreate(&stream) == cudaSuccess;
  const auto ctx = has_gpu ? lw::context::cuda_stream(stream) : lw::context::cpu();
  auto items = lw::to_device(ctx, std::vector<std::uint32_t>(1'000'000, 3));
  if (has_gpu) lw::gpu::inclusive_scan(ctx, items, items, 0U, exclusive_or{});  // 3, 0, 3, 0...
  lw::inclusive_scan(ctx, items, items);
  std::printf("%s %u\n", has_gpu ? "cuda" : "cpu", lw::to_host(ctx, items).back());
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
