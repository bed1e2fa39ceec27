// The runtime's calls, used correctly.
#include <thread>

#include "expect.cuh"

__device__ int counter = 5;
__device__ float table[8];
__constant__ const int fixed[2] = {8, 9};
__constant__ int factors[4] = {1, 2, 3, 4};

__global__ void scale(int* items, int count, int factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) items[i] *= factors[factor];
}

__global__ void number_rows(char* base, size_t pitch) {
  ((int*)(base + blockIdx.x * pitch))[threadIdx.x] += blockIdx.x;
}
__global__ void count_threads() { atomicAdd(&counter, 1); }
__global__ void fill(float* items) { items[threadIdx.x] = threadIdx.x; }

template <class T>
__global__ void use_much_shared(T* out, int count) {
  extern __shared__ int much[];
  much[count - 1] = 9;
  *out = much[count - 1];
}

void memory() {
  size_t free_before, free_after, total, pitch;
  int *device, *copy, *pinned, *mapped, *managed, *nothing;
  int host[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  SUCCEEDS(cudaMemGetInfo(&free_before, &total));
  SUCCEEDS(cudaMalloc(&device, 8 << 20));
  SUCCEEDS(cudaMemGetInfo(&free_after, &total));
  EXPECT(free_before - free_after >= 8 << 20 && total >= free_before && (size_t)device % 256 == 0);
  SUCCEEDS(cudaMalloc(&nothing, 0));
  SUCCEEDS(cudaFree(nothing));
  SUCCEEDS(cudaMalloc(&copy, sizeof host));
  SUCCEEDS(cudaHostAlloc(&pinned, sizeof host, cudaHostAllocMapped));
  SUCCEEDS(cudaHostGetDevicePointer(&mapped, pinned, 0));
  SUCCEEDS(cudaMallocManaged(&managed, sizeof host));

  SUCCEEDS(cudaMemcpy(device + 100, host, sizeof host, cudaMemcpyDefault));
  SUCCEEDS(cudaMemset(device + 111, 0xff, sizeof(int)));
  SUCCEEDS(cudaMemcpy(copy, device + 100, sizeof host, cudaMemcpyDeviceToDevice));
  SUCCEEDS(cudaMemcpy(pinned, copy, sizeof host, cudaMemcpyDeviceToHost));
  scale<<<1, 32>>>(mapped, 12, 1);
  SUCCEEDS(cudaMemcpy(managed, pinned, sizeof host, cudaMemcpyHostToDevice));
  SUCCEEDS(cudaMemPrefetchAsync(managed, sizeof host, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));
  scale<<<1, 32>>>(managed, 12, 2);
  SUCCEEDS(cudaDeviceSynchronize());
  EXPECT(managed[0] == 6 && managed[10] == 66 && managed[11] == -6);

  int* own = (int*)aligned_alloc(4096, 4096);
  own[0] = 3;
  SUCCEEDS(cudaHostRegister(own, 4096, cudaHostRegisterMapped));
  SUCCEEDS(cudaHostGetDevicePointer(&mapped, own, 0));
  scale<<<1, 1>>>(mapped, 1, 3);
  SUCCEEDS(cudaDeviceSynchronize());
  EXPECT(own[0] == 12);
  SUCCEEDS(cudaHostUnregister(own));
  free(own);

  const auto type_of = [](const void* pointer) {
    cudaPointerAttributes attributes;
    SUCCEEDS(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  EXPECT(type_of(device + 1) == cudaMemoryTypeDevice && type_of(pinned) == cudaMemoryTypeHost);
  EXPECT(type_of(managed) == cudaMemoryTypeManaged && type_of(host) == cudaMemoryTypeUnregistered);

  char* rows;
  SUCCEEDS(cudaMallocPitch(&rows, &pitch, 16, 3));
  EXPECT(pitch == 512);
  SUCCEEDS(cudaMemcpy2D(rows, pitch, host, 16, 16, 3, cudaMemcpyHostToDevice));
  SUCCEEDS(cudaMemset2D(rows, pitch, 0, 4, 3));
  number_rows<<<3, 4>>>(rows, pitch);
  SUCCEEDS(cudaMemcpy2D(host, 16, rows, pitch, 16, 3, cudaMemcpyDeviceToHost));
  EXPECT(host[0] == 0 && host[1] == 2 && host[4] == 1 && host[11] == 14);

  SUCCEEDS(cudaFuncSetAttribute(use_much_shared<int>, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  use_much_shared<<<1, 1, 60000>>>(managed, 15000);
  use_much_shared<int><<<1, 1, 60000>>>(managed + 1, 15000);
  SUCCEEDS(cudaDeviceSynchronize());
  EXPECT(managed[0] == 9 && managed[1] == 9);
  for (void* pointer : {(void*)device, (void*)copy, (void*)managed, (void*)rows}) SUCCEEDS(cudaFree(pointer));
  SUCCEEDS(cudaFreeHost(pinned));
}

void symbols() {
  int value = 0;
  size_t bytes = 0;
  float* address;
  float last[2];
  count_threads<<<3, 10>>>();
  SUCCEEDS(cudaMemcpyFromSymbol(&value, counter, sizeof value));
  EXPECT(value == 35);
  int copied[2];
  SUCCEEDS(cudaMemcpyToSymbol(fixed, &value, sizeof value));
  SUCCEEDS(cudaMemcpyFromSymbol(copied, fixed, sizeof copied));
  EXPECT(copied[0] == 35 && copied[1] == 9);
  SUCCEEDS(cudaMemcpyToSymbol(factors, &value, sizeof value, 3 * sizeof(int)));
  SUCCEEDS(cudaGetSymbolSize(&bytes, table));
  SUCCEEDS(cudaGetSymbolAddress((void**)&address, table));
  fill<<<1, 8>>>(address);
  SUCCEEDS(cudaMemcpy(last, address + 6, sizeof last, cudaMemcpyDeviceToHost));
  EXPECT(bytes == 32 && last[0] == 6 && last[1] == 7);
}

void work_in_stream(int* pinned) {
  cudaStream_t stream;
  int* device;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMallocAsync(&device, 64 * sizeof(int), stream);
  cudaMemcpyAsync(device, pinned, 64 * sizeof(int), cudaMemcpyHostToDevice, stream);
  scale<<<2, 32, 0, stream>>>(device, 64, 3);
  cudaMemsetAsync(device, 0, sizeof(int), stream);
  cudaMemcpyAsync(pinned, device, 64 * sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaLaunchHostFunc(stream, [](void* items) { ((int*)items)[1] += 1; }, pinned);
  cudaFreeAsync(device, stream);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

void streams() {
  int* pinned;
  SUCCEEDS(cudaMallocHost(&pinned, 128 * sizeof(int)));
  for (int i = 0; i < 128; ++i) pinned[i] = i;
  std::thread other(work_in_stream, pinned + 64);
  work_in_stream(pinned);
  other.join();
  EXPECT(pinned[0] == 0 && pinned[1] == 36 && pinned[64] == 0 && pinned[127] == 127 * 35);

  cudaEvent_t event;
  SUCCEEDS(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SUCCEEDS(cudaEventRecord(event));
  SUCCEEDS(cudaStreamWaitEvent(cudaStreamPerThread, event));
  SUCCEEDS(cudaEventSynchronize(event));
  SUCCEEDS(cudaEventQuery(event));
  SUCCEEDS(cudaEventDestroy(event));
}

void device() {
  cudaDeviceProp properties;
  int count = 0, processors = 0, blocks = 0, threads = 0;
  SUCCEEDS(cudaGetDeviceCount(&count));
  SUCCEEDS(cudaSetDevice(0));
  SUCCEEDS(cudaGetDeviceProperties(&properties, 0));
  SUCCEEDS(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  EXPECT(count > 0 && processors > 0 && processors == properties.multiProcessorCount && properties.major >= 7);
  EXPECT(properties.warpSize == 32 && properties.maxThreadsDim[2] == 64 && properties.sharedMemPerBlock == 49152);
  SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, scale, 1024, 0));
  EXPECT(blocks * 1024 == properties.maxThreadsPerMultiProcessor / 1024 * 1024);
  SUCCEEDS(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, scale, 0, 256));
  EXPECT(threads == 256 && blocks >= processors);
  EXPECT(cudaErrorInvalidConfiguration == 9 &&
         strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory") == 0);
  EXPECT(strcmp(cudaGetErrorName(cudaError_t(700)), "cudaErrorIllegalAddress") == 0);
}

int main() {
  device();
  memory();
  symbols();
  streams();
  return verdict();
}
