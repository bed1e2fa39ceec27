// A sum with its barrier inside a branch.
//
// Only the threads that still add reach the barrier in the loop. The others run ahead to the one after it, so the
// block waits in two places at once. CUDA leaves that undefined: a GPU may hang, or let threads through too early.
//
// The fix: move __syncthreads() out of the `if`, to the end of the loop's body, where every thread reaches it.
#include <cstdio>

constexpr int count = 128;

__global__ void subtract_mean(float* items) {
  __shared__ float partial[count];
  const int i = threadIdx.x;
  partial[i] = items[i];
  __syncthreads();  // All items are loaded.
  for (int stride = count / 2; stride > 0; stride /= 2) {
    if (i < stride) {
      partial[i] += partial[i + stride];
      __syncthreads();  // This step's sums are written.
    }
  }
  __syncthreads();  // The total is written.
  items[i] -= partial[0] / count;
}

int main() {
  float items[count];
  for (int i = 0; i < count; ++i) items[i] = i;

  float* on_device = nullptr;
  cudaMalloc(&on_device, sizeof items);
  cudaMemcpy(on_device, items, sizeof items, cudaMemcpyHostToDevice);
  subtract_mean<<<1, count>>>(on_device);
  cudaMemcpy(items, on_device, sizeof items, cudaMemcpyDeviceToHost);
  cudaFree(on_device);

  printf("the first item is %g, and should be -63.5\n", items[0]);
  return items[0] != -63.5F;
}
