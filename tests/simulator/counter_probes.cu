// Runs the probes on a GPU, for `scripts/gpu_check.sh counters` to profile.
#include "probes.cuh"

int main() {
  constexpr int bytes = probes::side * probes::side * sizeof(float);
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemset(in, 0, bytes);
  probes::launch_all([&](auto kernel, dim3 grid, dim3 block) { kernel<<<grid, block>>>(in, out); });
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
