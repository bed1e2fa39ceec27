// A histogram that indexes past its bins when their number is no power of two. Try it with 8 bins, and with 10.
//
// The kernel takes a key's lowest bits as its bin, and rounds their number up: 10 bins take 4 bits, which go up to
// 15. A GPU says nothing, because cudaMalloc leaves room after an allocation; the counts are simply lost.
//
// The fix: the bin is keys[i] % bins.
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void histogram(const unsigned* keys, int count, int* counts, int bins) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int bits = 32 - __clz(bins - 1);
  const unsigned bin = keys[i] & ((1U << bits) - 1);
  atomicAdd(&counts[bin], 1);
}

int main(int argc, char** argv) {
  const int count = 1000;
  const int bins = argc > 1 ? static_cast<int>(strtol(argv[1], nullptr, 10)) : 10;
  if (bins < 1 || bins > count) return puts("the number of bins must be from 1 to 1000"), 2;

  std::vector<unsigned> keys(count);
  for (int i = 0; i < count; ++i) keys[i] = i;
  std::vector<int> counts(bins);

  unsigned* device_keys = nullptr;
  int* device_counts = nullptr;
  cudaMalloc(&device_keys, count * sizeof(unsigned));
  cudaMalloc(&device_counts, bins * sizeof(int));
  cudaMemcpy(device_keys, keys.data(), count * sizeof(unsigned), cudaMemcpyHostToDevice);
  cudaMemset(device_counts, 0, bins * sizeof(int));
  histogram<<<(count + 255) / 256, 256>>>(device_keys, count, device_counts, bins);
  cudaMemcpy(counts.data(), device_counts, bins * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(device_keys);
  cudaFree(device_counts);

  int total = 0;
  for (const int in_bin : counts) total += in_bin;
  printf("%d of %d keys were counted\n", total, count);
  return total != count;
}
