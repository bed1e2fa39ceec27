// The first CUDA program. With no GPU: lanewise inspect examples/vector_add.cu -- 1000
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void add(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    sum[i] = a[i] + b[i];
  }
}

int main(int words, char** word) {
  const int count = words > 1 ? static_cast<int>(std::strtol(word[1], nullptr, 10)) : 1000;
  if (count < 1) {
    std::fputs("usage: vector_add [COUNT]\n", stderr);
    return 2;
  }
  const std::size_t bytes = count * sizeof(float);
  std::vector<float> host(count, 1.5F);
  float* a = nullptr;
  float* b = nullptr;
  float* sum = nullptr;
  cudaMalloc(&a, bytes);
  cudaMalloc(&b, bytes);
  cudaMalloc(&sum, bytes);
  cudaMemcpy(a, host.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, host.data(), bytes, cudaMemcpyHostToDevice);

  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventRecord(start);
  add<<<(count + 255) / 256, 256>>>(a, b, sum, count);
  cudaEventRecord(end);

  cudaMemcpy(host.data(), sum, bytes, cudaMemcpyDeviceToHost);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, end);
  for (float* array : {a, b, sum}) cudaFree(array);
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    return 1;
  }
  std::printf("1.5 + 1.5 = %g, %d times, at %.1f million threads a second\n", host.back(), count,
              count / milliseconds / 1e3);
}
