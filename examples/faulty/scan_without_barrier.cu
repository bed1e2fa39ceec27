// A Kogge-Stone scan whose loop lacks a barrier.
//
// In each step a thread reads the item `stride` places to its left while that item's owner overwrites it. Whether it
// gets the old sum or the new one depends on which warp runs first, so a GPU is right on some runs and wrong on others.
//
// The fix: put __syncthreads() between the line that reads and the line that writes.
#include <cstdio>

constexpr int count = 256;

__global__ void scan(int* items) {
  __shared__ int partial[count];
  const int i = threadIdx.x;
  partial[i] = items[i];
  for (int stride = 1; stride < count; stride *= 2) {
    __syncthreads();
    const int left = i >= stride ? partial[i - stride] : 0;
    partial[i] += left;
  }
  items[i] = partial[i];
}

int main() {
  int items[count];
  for (int& item : items) item = 1;

  int* on_device = nullptr;
  cudaMalloc(&on_device, sizeof items);
  cudaMemcpy(on_device, items, sizeof items, cudaMemcpyHostToDevice);
  scan<<<1, count>>>(on_device);
  cudaMemcpy(items, on_device, sizeof items, cudaMemcpyDeviceToHost);
  cudaFree(on_device);

  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += items[i] != i + 1;
  printf("%d sums are wrong\n", wrong);
  return wrong != 0;
}
