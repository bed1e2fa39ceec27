/* Homework in the style of C: few #includes, macros, uint, a line of PTX, timers and a check against the CPU.
 * Usage: c_homework [KEYS [PARTITIONS]] */
#include <assert.h>
#include <stdio.h>

#define TILE_WIDTH 16
#define MASK_WIDTH 5
#define N 40
#define gpuErrchk(ans)                    \
  {                                       \
    gpuAssert((ans), __FILE__, __LINE__); \
  }

inline void gpuAssert(cudaError_t code, const char* file, int line) {
  if (code != cudaSuccess) {
    fprintf(stderr, "GPUassert: %s %s %d\n", cudaGetErrorString(code), file, line);
    exit(code);
  }
}

typedef struct {
  double x, y, z;
} atom;

typedef struct hist_entry {
  unsigned long long d_cnt;
} bucket;

__constant__ float M[MASK_WIDTH];

__device__ uint bfe(uint x, uint start, uint nbits) {
  uint bits;
  asm("bfe.u32 %0, %1, %2, %3;" : "=r"(bits) : "r"(x), "r"(start), "r"(nbits));
  return bits;
}

__global__ void histogram(int* keys, int n, int* hist, int nbits) {
  extern __shared__ int local[];
  for (int i = threadIdx.x; i < 1 << nbits; i += blockDim.x) local[i] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    atomicAdd(&local[bfe(keys[i], 0, nbits)], 1);
  __syncthreads();
  for (int i = threadIdx.x; i < 1 << nbits; i += blockDim.x) atomicAdd(&hist[i], local[i]);
}

__global__ void prefixScan(int* hist, int* sums) {
  extern __shared__ int temp[];
  int tid = threadIdx.x, n = blockDim.x, pout = 0;
  temp[tid] = tid > 0 ? hist[tid - 1] : 0;
  __syncthreads();
  for (int offset = 1; offset < n; offset *= 2) {
    int pin = pout;
    pout = 1 - pout;
    temp[pout * n + tid] = temp[pin * n + tid] + (tid >= offset ? temp[pin * n + tid - offset] : 0);
    __syncthreads();
  }
  sums[tid] = temp[pout * n + tid];
}

__global__ void Reorder(int* keys, int n, int* sums, int* out, int nbits) {
  int i = __mul24(blockIdx.x, blockDim.x) + threadIdx.x;
  if (i < n) out[atomicAdd(&sums[bfe(keys[i], 0, nbits)], 1)] = keys[i];
}

__host__ __device__ double p2p_distance(atom a, atom b) {
  return sqrt(pow(a.x - b.x, 2) + pow(a.y - b.y, 2) + pow(a.z - b.z, 2));
}

__global__ void PDH(atom* atoms, int n, bucket* buckets, double width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  for (int j = i + 1; j < n; j++) atomicAdd(&buckets[(int)(p2p_distance(atoms[i], atoms[j]) / width)].d_cnt, 1);
}

__global__ void MatrixMulKernel(float* A, float* B, float* C, int Width) {
  __shared__ float As[TILE_WIDTH][TILE_WIDTH], Bs[TILE_WIDTH][TILE_WIDTH];
  int tx = threadIdx.x, ty = threadIdx.y;
  int Row = blockIdx.y * TILE_WIDTH + ty, Col = blockIdx.x * TILE_WIDTH + tx;
  float Pvalue = 0;
  for (int ph = 0; ph < ceil(Width / (float)TILE_WIDTH); ++ph) {
    As[ty][tx] = Row < Width && ph * TILE_WIDTH + tx < Width ? A[Row * Width + ph * TILE_WIDTH + tx] : 0;
    Bs[ty][tx] = Col < Width && ph * TILE_WIDTH + ty < Width ? B[(ph * TILE_WIDTH + ty) * Width + Col] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE_WIDTH; ++k) Pvalue += As[ty][k] * Bs[k][tx];
    __syncthreads();
  }
  if (Row < Width && Col < Width) C[Row * Width + Col] = Pvalue;
}

__global__ void convolve(const float* __restrict__ in, float* __restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float sum = 0;
    for (int j = 0; j < MASK_WIDTH; j++) sum += M[j] * in[max(0, min(n - 1, i + j - MASK_WIDTH / 2))];
    out[i] = sum;
    if (i == 0) printf("first output %.1f\n", sum);
  }
}

int partition(int n, int parts) {
  int nbits = (int)log2(parts), bad = 0, *h_keys, *d_keys, *d_out, *d_hist, *d_sums;
  int hist[parts];
  gpuErrchk(cudaMallocHost((void**)&h_keys, sizeof(int) * n));
  for (int i = 0; i < n; i++) h_keys[i] = rand();
  gpuErrchk(cudaMalloc((void**)&d_keys, n * sizeof(int)));
  gpuErrchk(cudaMalloc((void**)&d_out, n * sizeof(int)));
  gpuErrchk(cudaMalloc((void**)&d_hist, sizeof hist));
  gpuErrchk(cudaMalloc((void**)&d_sums, sizeof hist));
  gpuErrchk(cudaMemcpy(d_keys, h_keys, n * sizeof(int), cudaMemcpyHostToDevice));
  gpuErrchk(cudaMemset(d_hist, 0, sizeof hist));

  cudaEvent_t start, stop;
  float elapsed = -1;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start, 0);
  histogram<<<4, 128, sizeof hist>>>(d_keys, n, d_hist, nbits);
  prefixScan<<<1, parts, 2 * sizeof hist>>>(d_hist, d_sums);
  Reorder<<<ceil(n / 256.0), 256>>>(d_keys, n, d_sums, d_out, nbits);
  cudaEventRecord(stop, 0);
  cudaEventSynchronize(stop);
  gpuErrchk(cudaEventElapsedTime(&elapsed, start, stop));
  assert(elapsed > 0);

  memset(hist, 0, sizeof hist);
  for (int i = 0; i < n; i++) hist[h_keys[i] % parts]++;
  gpuErrchk(cudaMemcpy(h_keys, d_out, n * sizeof(int), cudaMemcpyDeviceToHost));
  for (int p = 0, i = 0; p < parts; p++)
    for (int k = 0; k < hist[p]; k++) bad += h_keys[i++] % parts != p;
  cudaFreeHost(h_keys);
  return bad;
}

int distances() {
  atom *atoms = (atom*)malloc(sizeof(atom) * N), *d_atoms;
  bucket result[18], *d_buckets;
  for (int i = 0; i < N; i++) atoms[i].x = rand() % 100, atoms[i].y = rand() % 100, atoms[i].z = rand() % 100;
  cudaMalloc(&d_atoms, sizeof(atom) * N);
  cudaMalloc(&d_buckets, sizeof result);
  cudaMemcpy(d_atoms, atoms, sizeof(atom) * N, cudaMemcpyHostToDevice);
  cudaMemset(d_buckets, 0, sizeof result);
  PDH<<<2, 32>>>(d_atoms, N, d_buckets, 10.01);
  cudaMemcpy(result, d_buckets, sizeof result, cudaMemcpyDeviceToHost);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < i; j++) result[(int)(p2p_distance(atoms[i], atoms[j]) / 10.01)].d_cnt--;
  int bad = 0;
  for (int i = 0; i < 18; i++) bad += result[i].d_cnt != 0;
  free(atoms);
  return bad;
}

int matrices() {
  static float A[N * N], C[N * N];
  float mask[MASK_WIDTH] = {1, 2, 3, 2, 1}, *d_A, *d_C;
  int bad = 0;
  for (int i = 0; i < N * N; i++) A[i] = i % 7;
  cudaMalloc((void**)&d_A, sizeof A);
  cudaMalloc((void**)&d_C, sizeof C);
  cudaMemcpy(d_A, A, sizeof A, cudaMemcpyHostToDevice);
  dim3 dimGrid((N - 1) / TILE_WIDTH + 1, (N - 1) / TILE_WIDTH + 1, 1), dimBlock(TILE_WIDTH, TILE_WIDTH);
  MatrixMulKernel<<<dimGrid, dimBlock>>>(d_A, d_A, d_C, N);
  cudaMemcpy(C, d_C, sizeof C, cudaMemcpyDeviceToHost);
  for (int i = 0; i < N * N; i++) {
    for (int k = 0; k < N; k++) C[i] -= A[i / N * N + k] * A[k * N + i % N];
    bad += fabs(C[i]) > 1e-3;
  }
  gpuErrchk(cudaMemcpyToSymbol(M, mask, sizeof mask));
  convolve<<<1, 64>>>(d_A, d_C, N);
  cudaMemcpy(C, d_C, N * sizeof(float), cudaMemcpyDeviceToHost);
  for (int i = 2; i < N - 2; i++) bad += C[i] != A[i - 2] + 2 * A[i - 1] + 3 * A[i] + 2 * A[i + 1] + A[i + 2];
  return bad;
}

int main(int argc, char* argv[]) {
  int n = argc > 1 && isdigit(argv[1][0]) ? atoi(argv[1]) : 1000, parts = argc > 2 ? atoi(argv[2]) : 8;
  srand(time(NULL) > INT_MIN);
  int bad = partition(n, parts) + distances() + matrices();
  gpuErrchk(cudaPeekAtLastError());
  gpuErrchk(cudaDeviceSynchronize());
  printf("%d keys in %d partitions: Test %s\n", n, parts, bad ? "FAILED" : "PASSED");
  cudaDeviceReset();
  return bad != 0;
}
