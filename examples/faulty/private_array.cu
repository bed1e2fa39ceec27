// A block reverses its items through an array that is not shared.
//
// An array that is declared in a kernel belongs to one thread. Each thread fills one item of its own copy, and then
// reads another item, which nothing has written. The barrier does not help.
//
// The fix: declare the array __shared__.
#include <cstdio>

constexpr int count = 64;

__global__ void reverse(int* items) {
  int staged[count];
  const int i = threadIdx.x;
  staged[i] = items[i];
  __syncthreads();  // All items are staged.
  items[i] = staged[count - 1 - i];
}

int main() {
  int items[count];
  for (int i = 0; i < count; ++i) items[i] = i;

  int* on_device = nullptr;
  cudaMalloc(&on_device, sizeof items);
  cudaMemcpy(on_device, items, sizeof items, cudaMemcpyHostToDevice);
  reverse<<<1, count>>>(on_device);
  cudaMemcpy(items, on_device, sizeof items, cudaMemcpyDeviceToHost);
  cudaFree(on_device);

  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += items[i] != count - 1 - i;
  printf("%d items are wrong\n", wrong);
  return wrong != 0;
}
