// The ways to write a launch, shared memory and device code that nvcc takes.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <vector>

#include "device_launch_parameters.h"
#include "expect.cuh"

using namespace std;

__managed__ long result, unnamed[2];

__global__ void store(long value) { result = value; }
__global__ void nothing() { result = -1; }
__global__ void through(long* target) { *target = gridDim.y * 100 + blockDim.x; }
__global__ void overloaded(int value) { result = value + 100; }
__global__ void overloaded(float value) { result = value + 200; }
__global__ void defaults(const int* pointer, int value = 7) { result = pointer == nullptr ? value : 0; }
extern "C" __global__ void __launch_bounds__(32) pair_sum(int2 pair) { result = pair.x + pair.y; }

template <class T>
__global__ void deduced(T value, const int* pointer, T other) {
  result = sizeof(T) + (pointer == nullptr) + value + other;
}

template <class... T>
__global__ void sum_all(T... values) {
  result = (values + ...);
}

template <class... T>
void forward_all(T... values) {
  sum_all<<<1, 1>>>(values...);
}

namespace outer::inner {
template <class T, bool flag, int number = 0>
__global__ void chosen() {
  result = sizeof(T) + flag + number;
}
}  // namespace outer::inner

template <class A, class B>
struct both {
  A a;
  B b;
};

template <int a, int b>
int add(int c) {
  return a + b + c;
}

struct counted {
  int* conversions;
  operator long() const { return ++*conversions; }
};

__managed__ int copies;

struct owner {
  int value = 16;
  owner() = default;
  __host__ __device__ owner(const owner& other) : value(other.value) { ++copies; }
};

template <class T>
__global__ void change_own(T argument) {
  if (threadIdx.x == 31) result = argument.value;
  ++argument.value;
}

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define GIVES(expected, ...) \
  __VA_ARGS__;               \
  cudaDeviceSynchronize();   \
  EXPECT(result == (expected))

void launches() {
  // clang-format off
  GIVES(1'000, store << <1, 1 >> > (1'000));
  GIVES(2, store <<< 1, 1 >> > (2));
  GIVES(3, LAUNCH(::store, 3));
  GIVES(-1, nothing<<<1, 1, 0, 0>>>());
  GIVES('>', store<<<8 >> 3, sizeof(">>>(") / 5>>>('>'));
  GIVES(sizeof R"x(k<<<1, 1>>>(")x", store<<<1, 1>>>(14));
  GIVES(101, overloaded<<<1, 1>>>(1));
  GIVES(201, overloaded<<<1, 1>>>(1.0f));
  GIVES(7, defaults<<<1, 1>>>(NULL));
  GIVES(8, defaults<<<1, 1>>>(0, 8));
  GIVES(9, pair_sum<<<1, 1>>>({4, 5}));
  GIVES(4 + 1 + 6, deduced<<<1, 1>>>(add<1, 2>(3), NULL, 0));
  GIVES(8 + 1 + 3, deduced<double><<<1, 1>>>(1, 0, 2));
  GIVES(6, forward_all(1, 2L, 3.0));
  GIVES(8 + 1 + 16, outer::inner::chosen<both<int, both<char, short>>, (3 > 2), 1 << 4><<<1, 1>>>());
  through
      <<<dim3(1, 1),
         1>>>
      (&unnamed[1]);
  // clang-format on
  cudaDeviceSynchronize();
  EXPECT(unnamed[1] == 101);

  void (*table[])(long) = {store, nullptr};
  struct {
    void (*kernel)(long);
  } holder{store}, *pointer = &holder;
  int next = 0;
  GIVES(10, table[next++]<<<1, 1>>>(10));
  // clang-format off
  GIVES(11, (*pointer->kernel)<<<1, 1>>>(11));
  // clang-format on
  GIVES(12, if (next == 1) holder.kernel<<<1, 1>>>(12); else nothing<<<1, 1>>>());
  GIVES(13, next > 1 ? nothing<<<1, 1>>>() : store<<<1, 1>>>(13));
  GIVES(2, store<<<1, 1>>>(counted{&next}));
  GIVES(102, overloaded<<<1, 1>>>(next++));
  EXPECT(next == 3);
  long value = 14;
  void* arguments[] = {&value};
  GIVES(14, SUCCEEDS(cudaLaunchKernel(store, 1, 1, arguments)));
  GIVES(15, [&] { store<<<1, 1>>>(value + 1); }());

  // The host makes a few copies. Each thread gets the bytes of one.
  owner original;
  GIVES(16, change_own<<<1, 32>>>(original));
  GIVES(16, change_own<owner><<<1, 32>>>(original));
  EXPECT(copies < 32);
}

struct vec3 {
  float x, y, z;
  __host__ __device__ vec3() {}
  __host__ __device__ vec3(float all) : x{all}, y{all}, z(all) {}
  __device__ __forceinline__ vec3& operator+=(const vec3& other) {
    x += other.x, y += other.y, z += other.z;
    return *this;
  }
};

extern __shared__ float everywhere[];

template <class T>
struct shared_memory {
  __device__ operator T*() {
    extern __shared__ __align__(sizeof(double)) unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

template <class T, int threads>
__global__ void shared_forms() {
  extern volatile __shared__ int words[];
  __shared__ extern both<int, int> pairs[];
  extern __shared__ float rows[][8];
  static __shared__ int first;
  __shared__ alignas(16) T aligned[threads];
  __shared__ vec3 vectors[threads];
  T* typed = shared_memory<T>();
  const int self = threadIdx.x, other = threads - 1 - self;
  typed[self] = self + blockIdx.x;
  aligned[self] = self;
  vectors[self] = vec3(self);
  if (self == 0) first = blockIdx.x;
  __syncthreads();
  vec3 sum(1);
  sum += vectors[other];
  EXPECT(typed[other] == other + first && aligned[other] == other && sum.z == other + 1);
  EXPECT((void*)words == typed && (void*)pairs == everywhere && &rows[1][0] == everywhere + 8);
  EXPECT((size_t)aligned % 16 == 0);
}

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 2;
#endif
}

struct shape {
  __device__ virtual int corners() const = 0;
  __device__ virtual ~shape() {}
};
struct square : shape {
  __device__ int corners() const override { return 4; }
};

__device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
__device__ int (*function_pointer)(int) = factorial;
__device__ const int primes[] = {2, 3, 5, 7};

__global__ void device_code() {
  const auto twice = [](int n) { return 2 * n; };
  const clock_t start = clock();
  EXPECT(side() == 1 && twice(function_pointer(4)) == 48 && primes[threadIdx.x % 2 + 2] > 4);
  int* scratch = (int*)malloc(2 * sizeof(int));
  shape* made = new square;
  memset(scratch, 0, 2 * sizeof(int));
  scratch[1] += made->corners();
  assert(scratch[0] == 0);
  EXPECT(scratch[1] == 4 && clock() != start);
  delete made;
  free(scratch);
}

int main() {
  launches();
  shared_forms<float, 64><<<3, 64, 64 * sizeof(float)>>>();
  shared_forms<double, 32><<<3, 32, 32 * sizeof(double)>>>();
  device_code<<<2, 40>>>();
  EXPECT(side() == 2);
#ifdef __CUDA_ARCH__
  EXPECT(false);
#endif
  int on_host = 0;
  asm("movl $5, %0" : "=r"(on_host));
  const auto numbers = make_unique<vector<int>>(3, on_host);
  EXPECT(max(numbers->back(), 2) == 5 && min(3u, 4) == 3 && max(1.0f, 2.5) == 2.5);
  cout << "compiled as C++" << __cplusplus / 100 % 100 << endl;
  return verdict();
}
