// Each kind of finding but races, with its line.
#include <bit>
#include <cstring>

#include "simulator/fixture.hpp"

namespace lanewise::sim {
namespace {

using faults = simulation;

struct wide {
  int words[12];
};

template <class T>
__device__ T same(T value) {
  return value;
}

template <class T>
__global__ void copy_one(const T* from, T* to) {
  *to = same(*from);  // @copy
}

__global__ void copy_bytes(const char* from, char* to, int bytes) {
  memcpy(to, from, bytes);  // @copy
}

__global__ void fill_bytes(char* to) {
  memset(to, 1, 4);  // @fill
}

TEST_F(faults, EveryKindOfAccessIsChecked) {
  const auto check = [&]<class T>(T) {
    T* items = make<T>(2);
    EXPECT_EQ(run(copy_one<T>, {1, 1}, items, items + 1), outcome::done);
    run(copy_one<T>, {1, 1}, items + 2, items);
    EXPECT_EQ(take_findings(), "fault out_of_bounds copy") << sizeof(T);
    EXPECT_TRUE(said("reads item 2 of"));
    run(copy_one<T>, {1, 1}, items, items - 1);
    EXPECT_EQ(take_findings(), "fault out_of_bounds copy") << sizeof(T);
    EXPECT_TRUE(said("writes item -1 of"));
  };
  std::apply([&](auto... samples) { (check(samples), ...); },
             std::tuple<char, short, int, double, float3, float4, wide>{});
  char* bytes = make<char>(10);
  run(copy_bytes, {1, 1}, bytes + 8, bytes, 3);
  EXPECT_EQ(take_findings(), "fault out_of_bounds copy");
  run(fill_bytes, {1, 1}, bytes + 7);
  EXPECT_EQ(take_findings(), "fault out_of_bounds fill");
}

int host_variable;

TEST_F(faults, APointerThatIsNotTheDevicesIsNamedForWhatItIs) {
  int* device = make<int>(1);
  int local = 0;
  std::vector<int> heap(1);
  for (int* pointer : {&local, heap.data(), &host_variable}) {
    EXPECT_EQ(run(copy_one<int>, {1, 1}, device, pointer), outcome::faulted);
    EXPECT_EQ(take_findings(), "fault host_pointer copy");
  }
  EXPECT_TRUE(said("'host_variable'"));
  run(copy_one<int>, {1, 1}, nullptr, device);
  EXPECT_EQ(take_findings(), "fault out_of_bounds copy");
  EXPECT_TRUE(said("null pointer"));
  auto* freed = static_cast<int*>(allocate(4));
  release(freed);
  run(copy_one<int>, {1, 1}, freed, device);
  EXPECT_EQ(take_findings(), "fault out_of_bounds copy");
  EXPECT_TRUE(said("freed"));
}

__global__ void read_left(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x - 1];  // @left
}

TEST_F(faults, AWildAddressIsNotTakenForTheHosts) {
  int* device = make<int>(4);
  run(read_left, {1, 1}, device, device);
  EXPECT_EQ(take_findings(), "fault out_of_bounds left");
  EXPECT_TRUE(said("item -1 of"));
  run(copy_one<int>, {1, 1}, std::bit_cast<int*>(std::uintptr_t{1} << 60), device);
  EXPECT_EQ(take_findings(), "fault out_of_bounds copy");
  run(copy_one<int>, {1, 1}, std::bit_cast<int*>(0xfefefefefefefefe), device);
  EXPECT_EQ(take_findings(), "fault uninitialized_read copy");
}

__device__ void count_into(int* items, int count) {
  for (int i = 0; i < count; ++i) items[i] = i;  // @fill
}

__global__ void use_locals(float* out, int count, bool starts_at_zero) {
  int items[8];
  count_into(items, count);
  char bytes[9];
  *reinterpret_cast<float2*>(bytes + 1) = {};
  float sum;
  if (starts_at_zero) sum = 0;
  for (const int item : items) sum += item;
  *out = sum;  // @store
}

TEST_F(faults, MistakesWithLocalsAreCaughtBeforeTheyDoHarm) {
  float* out = make<float>(1);
  machine.options.counting = true;
  run(use_locals, {1, 1}, out, 8, true);
  EXPECT_EQ(take_findings(), "");
  run(use_locals, {1, 1}, out, 8, false);
  EXPECT_EQ(take_findings(), "warning uninitialized_read store");
  run(copy_one<float>, {1, 1}, out, make<float>(1));  // The same bits, as data.
  EXPECT_EQ(take_findings(), "");
  run(use_locals, {1, 1}, out, 100, true);
  EXPECT_EQ(take_findings(), "fault out_of_bounds fill");
}

TEST_F(faults, AVectorMustBeAligned) {
  float* items = make<float>(16);
  run(copy_one<float4>, {1, 1}, reinterpret_cast<float4*>(items + 2), make<float4>(1));
  EXPECT_EQ(take_findings(), "fault misaligned copy");
  run(copy_one<std::pair<double, double>>, {1, 1}, reinterpret_cast<std::pair<double, double>*>(items + 2),
      make<std::pair<double, double>>(1));
  EXPECT_EQ(take_findings(), "");
}

__device__ int device_table[4];
__constant__ int constant_table[4];

__global__ void stray(int* out, int which, int index) {
  __shared__ int first[4];
  __shared__ int second[4];
  int local[4] = {};
  int* pointers[] = {first, second, reinterpret_cast<int*>(dynamic_shared_memory), device_table, constant_table};
  if (which < 5) pointers[which][index] = 1;  // @pointer
  if (which == 5) first[index] = 1;           // @shared
  if (which == 6) *out = local[index];        // @local
  if (which == 7) *out = 1 / index;           // @divide
  if (which == 8) __trap();                   // @trap
}

TEST_F(faults, AnIndexJustOutsideAnyArrayIsCaught) {
  int* out = make<int>(1);
  const auto with = [&](int which, int index) {
    run(stray, {1, 1, 16}, out, which, index);
    return take_findings();
  };
  for (const int which : {0, 1, 2, 3}) {
    EXPECT_EQ(with(which, 3), "") << which;
    EXPECT_EQ(with(which, 4), "fault out_of_bounds pointer") << which;
    EXPECT_EQ(with(which, -1), "fault out_of_bounds pointer") << which;
  }
  EXPECT_EQ(with(4, 0), "fault read_only_write pointer");
  EXPECT_EQ(with(5, 100000), "fault out_of_bounds shared");
  EXPECT_EQ(with(6, -1), "fault out_of_bounds local");
  EXPECT_TRUE(said("index -1 of an array of type 'int [4]'"));
  EXPECT_EQ(with(7, 0), "fault division_by_zero divide");
  EXPECT_EQ(with(8, 0), "fault trap trap");
}

__global__ void read_unset(unsigned* out, unsigned value, int which) {
  __shared__ unsigned shared[64];
  unsigned local[64];
  if (blockIdx.x == 0 || which != 0) shared[threadIdx.x] = value;
  for (int i = 0; i < 32; ++i) local[i] = value;
  __syncthreads();
  const unsigned from_shared = shared[31 - threadIdx.x];                    // @shared
  out[blockIdx.x * 32 + threadIdx.x] += from_shared;                        // @global
  out[blockIdx.x * 32 + threadIdx.x] += local[threadIdx.x + (which == 1)];  // @local
}

TEST_F(faults, ReadingWhatWasNeverWrittenIsCaughtInEachMemory) {
  auto* out = make<unsigned>(64);
  run(read_unset, {2, 32}, out, 1U, 0);
  EXPECT_EQ(take_findings(), "fault uninitialized_read shared");
  run(read_unset, {2, 32}, out, 1U, 1);
  EXPECT_EQ(take_findings(), "fault uninitialized_read local");
  run(read_unset, {2, 32}, out, 0xfefefefeU, 2);  // Data that looks like the mark of an unset local.
  EXPECT_EQ(take_findings(), "");
  auto* fresh = static_cast<unsigned*>(allocate(256));
  run(read_unset, {2, 32}, fresh, 1U, 2);
  EXPECT_EQ(take_findings(), "warning uninitialized_read global");
  run(read_unset, {2, 32}, fresh, 1U, 2);
  EXPECT_EQ(take_findings(), "");
  release(fresh);
}

template <int>
__device__ void one_barrier() {
  __syncthreads();
}

__device__ int barrier_for_some(unsigned count) {
  if (threadIdx.x >= count) return 0;
  __syncthreads();  // @in helper
  return 1;
}

__device__ void leave_if(bool leaves) {
  if (leaves) return;
  __threadfence();
}

#define LEAVE_IF(condition) \
  if (condition) return

__global__ void barriers(int which) {
  if (which == 0 && threadIdx.x >= 40) return;
  if (which == 0) __syncthreads();                      // @after return
  if (which == 1 && threadIdx.x < 40) __syncthreads();  // @branch
  if (which == 2) {
    if (threadIdx.x < 32) {  // NOLINT(bugprone-branch-clone): that is the mistake.
      __syncthreads();       // @then
    } else {
      __syncthreads();  // @else
    }
  }
  if (which == 3) (threadIdx.x < 32 ? one_barrier<0> : one_barrier<1>)();
  // NOLINTNEXTLINE(bugprone-branch-clone, misc-redundant-expression): that is the mistake.
  if (which == 5) threadIdx.x < 32 ? one_barrier<0>() : one_barrier<0>();  // @calls
  if (which == 6) barrier_for_some(40);
  if (which == 7) leave_if(threadIdx.x >= 40);
  if (which == 7 && threadIdx.x < 40) __syncthreads();  // @unrelated return
  if (which == 8) LEAVE_IF(threadIdx.x >= 40);
  if (which == 8) __syncthreads();                                                 // @after macro
  for (unsigned i = threadIdx.x; which == 4 && i < 100; i += 64) __syncthreads();  // @loop
}

TEST_F(faults, ABarrierMustBeReachedByAllWhoHaveNotReturned) {
  const char* expected[] = {"warning barrier_divergence after return", "fault barrier_divergence branch",
                            "fault barrier_divergence else then",      "",
                            "fault barrier_divergence loop",           "fault barrier_divergence calls",
                            "warning barrier_divergence in helper",    "fault barrier_divergence unrelated return",
                            "warning barrier_divergence after macro"};
  for (int which = 0; which < std::ssize(expected); ++which) {
    run(barriers, {2, 64}, which);
    EXPECT_EQ(take_findings(), expected[which]);
  }
}

__global__ void masks(int which) {
  if (which == 0) __syncwarp(0xffff);                                      // @left out
  if (which == 1 && threadIdx.x < 16) __shfl_down_sync(0xffff, 1, 1);      // @absent
  if (which == 2 && threadIdx.x < 16) __shfl_down_sync(0xffffffff, 1, 1);  // @shuffle
  __syncthreads();                                                         // @barrier
}

TEST_F(faults, AMaskMustFitTheLanesThatCome) {
  const char* expected[] = {"fault warp_mask left out", "warning warp_mask absent", "fault deadlock barrier shuffle"};
  for (int which = 0; which < 3; ++which) {
    run(masks, {1, 32}, which);
    EXPECT_EQ(take_findings(), expected[which]);
  }
}

__global__ void wait_for_all_blocks(unsigned* arrived) {
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) continue;  // @spin
  }
  __syncthreads();  // @barrier
}

TEST_F(faults, WaitingForABlockThatCannotStartIsADeadlock) {
  EXPECT_EQ(run(wait_for_all_blocks, {model::resident_blocks, 64}, make<unsigned>(1)), outcome::done);
  run(wait_for_all_blocks, {100, 64}, make<unsigned>(1));
  EXPECT_EQ(take_findings(), "fault deadlock barrier spin");
  EXPECT_TRUE(said("Only 8 of the 100 blocks"));
}

__device__ int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) + 1; }  // @recursion

__global__ void endless(unsigned* cell, int which) {
  // clang-format off
  if (which == 0) while (true) {}                    // @empty
  if (which == 1) while (true) __syncthreads();      // @barriers
  if (which == 2) while (true) atomicAdd(cell, 1);  // @atomics
  // clang-format on
  descend(0);
}

TEST_F(faults, AnEndlessKernelEnds) {
  machine.options.step_limit = 1 << 20;
  for (const bool counting : {false, true}) {
    machine.options.counting = counting;
    int which = 0;
    for (const std::string mark : {"empty", "barriers", "atomics"}) {
      run(endless, {20, 64}, make<unsigned>(1), which++);
      EXPECT_EQ(take_findings(), "fault limit " + mark);
    }
  }
  run(endless, {1, 1}, nullptr, 3);
  EXPECT_EQ(take_findings(), "fault limit recursion");
  EXPECT_TRUE(said("local memory"));
}

TEST_F(faults, ALaunchPastALimitDoesNotRun) {
  int* item = make<int>(1);
  for (const shape size :
       {shape{0, 1}, {1, 1025}, {1, {33, 32}}, {1, {1, 1, 65}}, {{1, 65536}, 1}, {1, 1, 228 << 10}}) {
    EXPECT_EQ(run(copy_one<int>, size, item, item), outcome::refused);
    EXPECT_EQ(take_findings(), "fault failed_call");
  }
  EXPECT_EQ(run(stray, {1, 1, model::shared_bytes_per_block}, item, 0, 0), outcome::refused);
  EXPECT_TRUE(take_findings().starts_with("fault failed_call"));
  EXPECT_EQ(run(copy_one<int>, {{INT32_MAX, 65535, 65535}, 1024}, item, item), outcome::faulted);
  EXPECT_EQ(take_findings(), "fault limit");
  EXPECT_EQ(allocate(model::memory_bytes + 1), nullptr);
}

}  // namespace
}  // namespace lanewise::sim
