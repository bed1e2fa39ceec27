// Kernels that are right get the answers that a GPU gives, and no findings.
#include <numeric>

#include "simulator/fixture.hpp"

namespace lanewise::sim {
namespace {

class language : public simulation {
 protected:
  void TearDown() override {
    EXPECT_EQ(take_findings(), "") << messages;
    simulation::TearDown();
  }
};

__global__ void number_threads(unsigned* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned rank = block * blockDim.x * blockDim.y * blockDim.z + thread;
  out[rank] = rank - thread % 32 + __popc(__activemask() & ((1U << thread % 32) - 1));
}

TEST_F(language, EveryThreadOfAThreeDimensionalGridRunsOnce) {
  auto* out = make<unsigned>(24 * 105);
  run(number_threads, {{2, 3, 4}, {7, 5, 3}}, out);
  for (unsigned rank = 0; rank < 24 * 105; ++rank) ASSERT_EQ(out[rank], rank);
}

__global__ void warp_operations(long long (*out)[32]) {
  const int lane = threadIdx.x;
  out[0][lane] = __shfl_sync(~0U, lane, 35, 8);
  out[1][lane] = __shfl_up_sync(~0U, lane, 2, 8);
  out[2][lane] = __shfl_down_sync(~0U, lane * (1LL << 40), 2, 8) >> 40;
  out[3][lane] = static_cast<long long>(__shfl_xor_sync(~0U, lane + 0.5, 8, 8));
  out[4][lane] = __ballot_sync(~0U, lane % 16 == 1);
  out[5][lane] = __match_any_sync(~0U, lane / 4);
  out[6][lane] = __any_sync(~0U, lane == 5) + 2 * __all_sync(~0U, lane != 5) + 4 * __all_sync(~0U, lane + 1);
  out[7][lane] = __reduce_add_sync(lane < 4 ? 0xfU : ~0xfU, lane);
  out[8][lane] = __reduce_min_sync(~0U, 3 - lane);
  if (lane % 2 == 1) out[9][lane] = __activemask();
}

TEST_F(language, WarpOperationsFollowTheirMasksAndWidths) {
  auto* out = make<long long[32]>(10);
  run(warp_operations, {1, 32}, out);
  for (int lane = 0; lane < 32; ++lane) {
    EXPECT_EQ(out[0][lane], lane / 8 * 8 + 3);
    EXPECT_EQ(out[1][lane], lane % 8 >= 2 ? lane - 2 : lane);
    EXPECT_EQ(out[2][lane], lane % 8 < 6 ? lane + 2 : lane);
    EXPECT_EQ(out[3][lane], lane & ~8);  // Only an earlier group can be read.
    EXPECT_EQ(out[4][lane], 0x20002);
    EXPECT_EQ(out[5][lane], 0xfLL << lane / 4 * 4);
    EXPECT_EQ(out[6][lane], 5);
    EXPECT_EQ(out[7][lane], lane < 4 ? 6 : 490);
    EXPECT_EQ(out[8][lane], -28);
    EXPECT_EQ(out[9][lane], lane % 2 == 1 ? 0xaaaaaaaa : 0);
  }
}

__global__ void vote(int* out) {
  const int count = __syncthreads_count(threadIdx.x % 3 == 0);
  const int all = __syncthreads_and(threadIdx.x < 100);
  const int any = __syncthreads_or(threadIdx.x == 100);
  out[threadIdx.x] = count * 100 + all * 10 + any;
}

TEST_F(language, BarriersCountVotes) {
  int* out = make<int>(100);
  run(vote, {1, 100}, out);
  for (int thread = 0; thread < 100; ++thread) EXPECT_EQ(out[thread], 3410);
}

__global__ void atomics(unsigned* words, int* least, double* sum) {
  atomicInc(&words[0], 6);
  atomicDec(&words[1], 6);
  atomicOr(&words[2], 1U << threadIdx.x % 8);
  for (unsigned seen = 0, expected = 1; seen != expected;) {
    expected = seen;
    seen = atomicCAS(&words[3], expected, expected + 2);
  }
  atomicMin(least, -static_cast<int>(threadIdx.x));
  atomicAdd(sum, 0.5);
}

TEST_F(language, AtomicsLoseNoUpdate) {
  auto* words = make<unsigned>(4);
  int* least = make<int>(1);
  auto* sum = make<double>(1);
  run(atomics, {3, 40}, words, least, sum);
  EXPECT_EQ(std::vector(words, words + 4), (std::vector<unsigned>{120 % 7, 7 - 120 % 7, 255, 240}));
  EXPECT_EQ(*least, -39);
  EXPECT_EQ(*sum, 60);
}

__device__ unsigned launches_seen;
__constant__ int offsets[2] = {100, 200};

__global__ void use_every_memory(int* out) {
  __shared__ int fixed[64];
  int* dynamic = reinterpret_cast<int*>(dynamic_shared_memory);
  static constexpr int table[] = {1000, 2000};
  fixed[threadIdx.x] = blockIdx.x;
  dynamic[threadIdx.x] = threadIdx.x;
  __syncthreads();
  atomicAdd(&launches_seen, 1);  // Other blocks get a turn here.
  const int other = 63 - threadIdx.x;
  out[blockIdx.x * 64 + threadIdx.x] =
      fixed[other] * 10000 + dynamic[other] + offsets[other % 2] + *(table + other % 2);
}

TEST_F(language, BlocksThatTakeTurnsKeepTheirOwnSharedMemory) {
  int* out = make<int>(40 * 64);
  launches_seen = 0;
  run(use_every_memory, {40, 64, 256}, out);
  for (int i = 0; i < 40 * 64; ++i) ASSERT_EQ(out[i], i / 64 * 10000 + (63 - i % 64) + (i % 2 == 0 ? 2200 : 1100));
  EXPECT_EQ(launches_seen, 40U * 64);
}

__global__ void take_tickets(unsigned* counter, unsigned* order) { order[atomicAdd(counter, 1)] = blockIdx.x; }

TEST_F(language, TheSeedAloneChoosesTheOrderOfBlocks) {
  const auto order_with = [&](std::uint64_t seed) {
    auto* order = make<unsigned>(16 * 64);
    machine.options.seed = seed;
    run(take_tickets, {16, 64}, make<unsigned>(1), order);
    return std::vector(order, order + 16 * 64);
  };
  EXPECT_EQ(order_with(1), order_with(1));
  EXPECT_NE(order_with(1), order_with(2));
  const std::vector<unsigned> order = order_with(3);
  int changes = 0;
  for (std::size_t i = 1; i < order.size(); ++i) changes += order[i] != order[i - 1];
  EXPECT_GT(changes, 15) << "no block was interrupted";
}

__global__ void locked_count(int* lock, int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count += 1;
  __threadfence();
  atomicExch(lock, 0);
}

TEST_F(language, LanesOfOneWarpCanShareALock) {
  int* count = make<int>(1);
  machine.options.counting = true;
  run(locked_count, {3, 40}, make<int>(1), count);
  EXPECT_EQ(*count, 120);
}

__global__ void one_works_while_the_rest_wait(volatile int* flag) {
  if (blockIdx.x == 0) {
    for (int round = 0; round < 20000; ++round) __syncthreads();
    *flag = 1;
  }
  while (*flag == 0) {
  }
}

__global__ void search(const volatile int* found, int* best) {
  for (int candidate = 0; candidate < 3000 && *found == 0; ++candidate) atomicMax(best, 1);
}

TEST_F(language, ALoopThatReadsOneValueOverAndOverNeedNotBeWaiting) {
  EXPECT_EQ(run(search, {1, 64}, make<int>(1), make<int>(1)), outcome::done);
}

__global__ void slow() {
  for (int step = 0; step < 3000; ++step) continue;
}

TEST_F(language, AKernelIsNotEndlessIfOneBlockCouldEndWithinTheLimit) {
  machine.options.step_limit = 1'000'000;
  EXPECT_EQ(run(slow, {16, 64}), outcome::done);
}

__global__ void many_tasks(bool reports) {
  for (int task = 0; task < 100; ++task) {
    for (int step = 0; step < 3000; ++step) continue;  // @task
    if (reports) task_done();
  }
}

TEST_F(language, AKernelIsNotEndlessWhileItReportsTasks) {
  machine.options.step_limit = 1'000'000;
  EXPECT_EQ(run(many_tasks, {1, 32}, true), outcome::done);
  run(many_tasks, {1, 32}, false);
  EXPECT_EQ(take_findings(), "fault limit task");
}

TEST_F(language, ALongWaitIsNoDeadlock) {
  EXPECT_EQ(run(one_works_while_the_rest_wait, {3, 32}, make<int>(1)), outcome::done);
}

}  // namespace
}  // namespace lanewise::sim
