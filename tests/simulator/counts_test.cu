// Sectors, bank conflicts, divergence and atomics, against values worked out from the rules.
#include <algorithm>

#include "simulator/fixture.hpp"

namespace lanewise::sim {
namespace {

class counts : public simulation {
 protected:
  void SetUp() override { machine.options.counting = true; }
  void TearDown() override {
    EXPECT_EQ(take_findings(), "") << messages;
    simulation::TearDown();
  }
  const kernel_counts& kernel() const { return machine.results.kernels.back(); }
};

double sectors_each(const global_traffic& traffic) { return static_cast<double>(traffic.sectors) / traffic.requests; }

__global__ void add(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;  // @index
  if (i < count) {
    sum[i] = a[i] + b[i];  // @add
  }
}

TEST_F(counts, VectorAddHasOneDivergentWarpIn32) {
  run(add, {4, 256}, make<float>(1000), make<float>(1000), make<float>(1000), 1000);
  EXPECT_EQ(kernel().name, "add");
  EXPECT_EQ(kernel().warps, 32);
  EXPECT_EQ(kernel().divergent_warps, 1);
  EXPECT_EQ(counts_at("index").active_warps, 32);
  EXPECT_EQ(counts_at("index").divergent_warps, 0);
  EXPECT_EQ(counts_at("add").active_warps, 32);
  EXPECT_EQ(counts_at("add").divergent_warps, 1);
  EXPECT_EQ(counts_at("add").active_lanes, 3 * 1000);
  EXPECT_EQ(kernel().memory.global_loads.requests, 64);
  EXPECT_EQ(kernel().memory.global_loads.sectors, 250);
  EXPECT_EQ(kernel().memory.global_loads.bytes, 8000);
  EXPECT_EQ(kernel().memory.global_stores.bytes, 4000);
}

TEST_F(counts, ALoadOffsetByOneFloatTakesFiveSectors) {
  run(add, {4, 256}, make<float>(1025) + 1, make<float>(1025) + 1, make<float>(1024), 1024);
  EXPECT_EQ(sectors_each(counts_at("add").memory.global_loads), 5);
  EXPECT_EQ(sectors_each(counts_at("add").memory.global_stores), 4);
}

TEST_F(counts, LaunchesOfOneKernelAddUp) {
  float* items = make<float>(512);
  run(add, {1, 64}, items, items, items, 64);
  run(add, {2, 256}, items, items, items, 512);
  ASSERT_EQ(machine.results.kernels.size(), 1U);
  EXPECT_EQ(kernel().launches, 2);
  EXPECT_EQ(kernel().block[0], 256);
  EXPECT_EQ(counts_at("add").active_warps, 18);
}

__global__ void naive_transpose(const float* in, float* out, int side) {
  const int x = blockIdx.x * 32 + threadIdx.x;
  const int y = blockIdx.y * 32 + threadIdx.y;
  out[x * side + y] = in[y * side + x];
}

template <int Pitch>
__global__ void tiled_transpose(const float* in, float* out, int side) {
  __shared__ float tile[32][Pitch];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * side + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();  // @barrier
  out[(blockIdx.x * 32 + threadIdx.y) * side + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

TEST_F(counts, TilingATransposeCoalescesItAndPaddingFreesItsBanks) {
  float* in = make<float>(64 * 64);
  float* out = make<float>(64 * 64);
  in[3 * 64 + 40] = 7;
  run(naive_transpose, {{2, 2}, {32, 32}}, in, out, 64);
  EXPECT_EQ(sectors_each(kernel().memory.global_loads), 4);
  EXPECT_EQ(sectors_each(kernel().memory.global_stores), 32);

  run(tiled_transpose<32>, {{2, 2}, {32, 32}}, in, out, 64);
  EXPECT_EQ(sectors_each(kernel().memory.global_loads), 4);
  EXPECT_EQ(sectors_each(kernel().memory.global_stores), 4);
  EXPECT_EQ(kernel().memory.shared_stores.conflicts, 0);
  EXPECT_EQ(kernel().memory.shared_loads.conflicts, 128 * 31);
  EXPECT_EQ(kernel().static_shared_bytes, 4096);
  EXPECT_EQ(counts_at("barrier").memory.barriers, 4);

  out[40 * 64 + 3] = 0;
  run(tiled_transpose<33>, {{2, 2}, {32, 32}}, in, out, 64);
  EXPECT_EQ(kernel().memory.shared_loads.conflicts, 0);
  EXPECT_EQ(out[40 * 64 + 3], 7);
}

template <class T>
__global__ void strided_read(T* out, int stride) {
  __shared__ T items[33 * 32];
  for (int i = threadIdx.x; i < 33 * 32; i += 32) items[i] = T{};
  __syncthreads();
  out[threadIdx.x] = items[threadIdx.x * stride];  // @read
}

TEST_F(counts, BankConflictsFollowTheStride) {
  const auto read = [&]<class T>(T, int stride) {
    machine.results = {};
    run(strided_read<T>, {1, 32}, make<T>(32), stride);
    return counts_at("read").memory.shared_loads;
  };
  for (const auto& [stride, ways] : {std::pair{0, 1}, {1, 1}, {2, 2}, {32, 32}, {33, 1}}) {
    EXPECT_EQ(read(0.0F, stride).worst_ways, ways) << stride;
    EXPECT_EQ(read(0.0F, stride).conflicts, ways - 1) << stride;
  }
  EXPECT_EQ(read(char{}, 1).wavefronts, 1);
  EXPECT_EQ(read(0.0, 1).wavefronts, 2);
  EXPECT_EQ(read(0.0, 1).conflicts, 0);
  EXPECT_EQ(read(0.0, 2).conflicts, 2);
  EXPECT_EQ(read(float4{}, 1).wavefronts, 4);
  EXPECT_EQ(read(float4{}, 1).conflicts, 0);
  EXPECT_EQ(read(float4{}, 2).conflicts, 4);
}

__device__ float4 twice(float4 v) { return make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w); }

__global__ void structs(const float4* in, float4* out, const float3* points, float3* copies, const int* numbers,
                        int* least) {
  out[threadIdx.x] = twice(in[threadIdx.x]);                                           // @by value
  copies[threadIdx.x] = points[threadIdx.x];                                           // @three words
  least[threadIdx.x] = std::min(numbers[threadIdx.x], static_cast<int>(threadIdx.x));  // @borrowed
}

TEST_F(counts, AccessesInsideCopiesAndLibraryFunctionsCountAtTheLineThatCalledThem) {
  run(structs, {1, 32}, make<float4>(32), make<float4>(32), make<float3>(32), make<float3>(32), make<int>(32),
      make<int>(32));
  EXPECT_EQ(counts_at("by value").memory.global_loads.requests, 1);
  EXPECT_EQ(counts_at("by value").memory.global_loads.sectors, 16);
  EXPECT_EQ(counts_at("by value").memory.global_stores.sectors, 16);
  EXPECT_EQ(counts_at("three words").memory.global_loads.requests, 3);
  EXPECT_EQ(counts_at("three words").memory.global_loads.sectors, 36);
  EXPECT_GE(counts_at("borrowed").memory.global_loads.requests, 1);
  EXPECT_EQ(counts_at("borrowed").divergent_warps, 0);
}

__global__ void three_branches(int* a, int* b) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x < 40 || threadIdx.x >= 104) {
    b[i] = a[i] + 1;  // @ends
  }
  if (i % 2 == 0) {
    a[i] = b[i] * 2;  // @even
  }
  for (unsigned j = 0; j < 5 - i % 3; ++j) {
    b[i] += j;  // @loop
  }
  a[i] = 0;  // @after
}

TEST_F(counts, LanesPartAtBranchesAndLoopsAndMeetAfterThem) {
  run(three_branches, {8, 128}, make<int>(1024), make<int>(1024));
  EXPECT_EQ(counts_at("ends").active_warps, 24);
  EXPECT_EQ(counts_at("ends").divergent_warps, 16);
  EXPECT_EQ(counts_at("ends").active_lanes, 2 * 8 * 64);
  EXPECT_EQ(counts_at("even").divergent_warps, 32);
  EXPECT_EQ(counts_at("even").active_lanes * 2, counts_at("even").lane_slots);
  EXPECT_EQ(counts_at("loop").runs, 32 * 5);
  EXPECT_EQ(counts_at("loop").divergent_runs, 32 * 2);
  EXPECT_EQ(counts_at("after").divergent_warps, 0);
  EXPECT_EQ(counts_at("after").memory.global_stores.requests, 32);
}

__global__ void loop_without_condition(int* a, int* b) {
  for (int round = 0;;) {
    a[round * 32 + threadIdx.x] = round;  // @top
    if (++round == 8) break;
    if (threadIdx.x % 4 == 0) continue;
    if (threadIdx.x % 2 == 0) b[threadIdx.x] = 1;
  }
}

TEST_F(counts, LanesMeetAgainInALoopThatGoesBackFromSeveralPlaces) {
  run(loop_without_condition, {1, 32}, make<int>(256), make<int>(32));
  EXPECT_EQ(counts_at("top").runs, 8);
  EXPECT_EQ(counts_at("top").divergent_warps, 0);
}

__device__ int walk(const int* items, int steps) {
  int total = 0;
  for (int step = 0; step < steps; ++step) {
    if (step == 700) return total;
    total += items[step];  // @walk
  }
  return total;
}

__global__ void uneven_calls(const int* items, int* out, unsigned* counter) {
  int total = walk(items, 40 * threadIdx.x) + walk(items, 3);
  if (threadIdx.x % 4 == 0) atomicAdd(counter, 1);  // @atomic
  if (threadIdx.x < 16) total += __shfl_xor_sync(0xffff, total, 1);
  out[threadIdx.x] = total;  // @together
}

TEST_F(counts, LanesStayInStepThroughCallsLongLoopsAtomicsAndShuffles) {
  run(uneven_calls, {1, 32}, make<int>(700), make<int>(32), make<unsigned>(1));
  EXPECT_EQ(counts_at("walk").memory.global_loads.requests, 703);
  EXPECT_EQ(counts_at("atomic").memory.global_atomics.requests, 1);
  EXPECT_EQ(counts_at("atomic").memory.global_atomics.operations, 8);
  EXPECT_EQ(counts_at("atomic").memory.global_atomics.collisions, 7);
  EXPECT_EQ(counts_at("atomic").active_lanes * 4, counts_at("atomic").lane_slots);
  EXPECT_EQ(counts_at("together").memory.global_stores.requests, 1);
}

__constant__ float weights[32];

__global__ void read_constants(float* out) {
  out[threadIdx.x] = weights[3];                 // @same
  out[threadIdx.x] += weights[threadIdx.x % 4];  // @four
}

TEST_F(counts, ConstantMemoryServesOneAddressAtATime) {
  run(read_constants, {1, 32}, make<float>(32));
  EXPECT_EQ(counts_at("same").memory.constant_addresses, 1);
  EXPECT_EQ(counts_at("four").memory.constant_addresses, 4);
  EXPECT_EQ(counts_at("same").memory.global_loads.requests, 0);
}

}  // namespace
}  // namespace lanewise::sim
