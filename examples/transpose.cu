// Three correct transposes, for `lanewise inspect examples/transpose.cu` to tell apart. The first scatters its stores
// over 32 sectors. The second turns each tile in shared memory, and meets a 32-way bank conflict there. The third pads
// the tile's rows, and has neither.
#include <cstdio>
#include <vector>

constexpr int size = 128;
constexpr int tile = 32;

__global__ void direct(const float* in, float* out) {
  const int column = blockIdx.x * tile + threadIdx.x;
  const int row = blockIdx.y * tile + threadIdx.y;
  out[column * size + row] = in[row * size + column];
}

template <int padding>
__global__ void tiled(const float* in, float* out) {
  __shared__ float staged[tile][tile + padding];
  staged[threadIdx.y][threadIdx.x] = in[(blockIdx.y * tile + threadIdx.y) * size + blockIdx.x * tile + threadIdx.x];
  __syncthreads();  // The whole tile is staged.
  out[(blockIdx.x * tile + threadIdx.y) * size + blockIdx.y * tile + threadIdx.x] = staged[threadIdx.x][threadIdx.y];
}

int main() {
  constexpr int count = size * size;
  std::vector<float> matrix(count);
  for (int i = 0; i < count; ++i) matrix[i] = i;

  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  cudaMemcpy(in, matrix.data(), count * sizeof(float), cudaMemcpyHostToDevice);

  int wrong = 0;
  for (const auto kernel : {direct, tiled<0>, tiled<1>}) {
    cudaMemset(out, 0, count * sizeof(float));
    kernel<<<dim3(size / tile, size / tile), dim3(tile, tile)>>>(in, out);
    cudaMemcpy(matrix.data(), out, count * sizeof(float), cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; ++i) {
      const int source = i % size * size + i / size;
      wrong += matrix[i] != source;
    }
  }
  cudaFree(in);
  cudaFree(out);
  printf("%d items are wrong\n", wrong);
  return wrong != 0;
}
