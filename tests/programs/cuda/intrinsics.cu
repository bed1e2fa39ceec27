// Intrinsics, half precision and cooperative groups, against known values.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include "expect.cuh"

namespace cg = cooperative_groups;

__device__ bool near(double value, double expected) { return fabs(value - expected) < 1e-5; }

__global__ void numbers(int minus_three, float x) {
  EXPECT(__mulhi(minus_three, 1 << 30) == -1 && __umulhi(minus_three, 16) == 15 && __umul64hi(~0ULL, 4) == 3);
  EXPECT(__mul24(minus_three, 0x1000002) == -6 && __umul24(0x1000003, 2) == 6 && __sad(minus_three, 4, 1) == 8);
  EXPECT(__hadd(INT_MAX, INT_MAX) == INT_MAX && __rhadd(minus_three, 0) == -1 && __urhadd(~0u, 0) == 1u << 31);
  EXPECT(__brev(6) == 0x60000000 && __brevll(1) == 1ULL << 63 && __funnelshift_l(1u << 31, 1, 33) == 3);
  EXPECT(__dp4a(0x01ff0203, 0x02020202, 1) == 11 && __dp4a(0x01ff0203u, 0x02020202u, 1u) == 523);
  EXPECT(__float2int_rn(x) == 2 && __float2int_ru(x) == 3 && __float2int_rd(-x) == -3 && __float2int_rz(-x) == -2);
  EXPECT(__float2int_rz(x * 1e20f) == INT_MAX && __float2uint_rn(-x) == 0 && __float2int_rn(x * CUDART_NAN_F) == 0);
  EXPECT(__float_as_uint(x) == 0x40200000 && __hiloint2double(__double2hiint(x), __double2loint(x)) == x);
  EXPECT(__saturatef(x) == 1 && __saturatef(-x) == 0 && min(x, CUDART_NAN_F) == x && max(minus_three, 1u) == ~2u);
  EXPECT(near(rsqrtf(x * 1.6f), 0.5) && near(__expf(__logf(x)), x) && near(__fdividef(x, 5), 0.5));
  EXPECT(sinpif(x) == 1 && cospif(x) == 0 && near(sinpi(x - 0.75), -CUDART_SQRT_HALF) && near(normcdff(0), 0.5));
  float sine, cosine;
  __sincosf(CUDART_PI_F, &sine, &cosine);
  EXPECT(near(sine, 0) && near(cosine, -1) && norm3df(1, 2, 2) == 3 && __fmaf_rn(x, 2, 1) == 6);
}

__global__ void halves(const half2* pairs, half* total) {
  const half one = __float2half(1), small = __ushort_as_half(0x1000);  // Half a unit in the last place of 1.
  EXPECT(__half_as_ushort(__float2half(0.1f)) == 0x2e66 && __half_as_ushort(__float2half(65520)) == 0x7c00);
  EXPECT(__heq(one + small, one) && __half_as_ushort(__hfma(small, __float2half(3), one)) == 0x3c02);
  half2 pair = __hmul2(pairs[0], __floats2half2_rn(2, -1));
  pair += pairs[0];
  EXPECT(__low2float(pair) == 4.5f && __high2float(pair) == 0 && -one < small && __half2float(hsqrt(one)) == 1);
  EXPECT(__half2float(__shfl_xor_sync(~0u, __int2half_rn(threadIdx.x), 1)) == (threadIdx.x ^ 1));
  atomicAdd(total, one);
}

__device__ int sum_through(cg::thread_group group, int* scratch, int value) {
  const int rank = group.thread_rank();
  for (int stride = group.size() / 2; stride > 0; stride /= 2) {
    scratch[rank] = value;
    group.sync();
    if (rank < stride) value += scratch[rank + stride];
    group.sync();
  }
  return value;
}

__global__ void groups() {
  __shared__ int scratch[64];
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  const int self = block.thread_rank();
  EXPECT(self == threadIdx.y * 16 + threadIdx.x && block.size() == 64 && block.group_index().x == blockIdx.x);
  EXPECT(cg::this_grid().thread_rank() == blockIdx.x * 64 + self && cg::this_grid().size() == 128);
  EXPECT(warp.meta_group_rank() == self / 32 && warp.meta_group_size() == 2 &&
         eight.meta_group_rank() == self % 32 / 8);

  const int whole = sum_through(block, scratch, self);
  EXPECT(self != 0 || whole == 63 * 32);
  const int part = sum_through(cg::tiled_partition(block, 16), scratch + self / 16 * 16, 1);
  EXPECT(self % 16 != 0 || part == 16);
  cg::sync(block);

  EXPECT(cg::reduce(warp, self, cg::greater<int>()) == (self | 31));
  EXPECT(cg::reduce(eight, 0.5, cg::plus<double>()) == 4);
  EXPECT(cg::exclusive_scan(eight, 2) == self % 8 * 2);
  EXPECT(eight.shfl_down(self, 3) == (self % 8 < 5 ? self + 3 : self));
  EXPECT(eight.shfl_xor(make_float3(0, 0, self), 1).z == (self ^ 1));
  EXPECT(eight.ballot(self % 2) == 0xaa);
  EXPECT(eight.any(self == 9) == (self / 8 == 1));
  if (self % 3 == 0) {
    cg::coalesced_group active = cg::coalesced_threads();
    const int first = active.shfl(self, 0);
    EXPECT(cg::inclusive_scan(active, 1) == active.thread_rank() + 1);
    EXPECT(first % 3 == 0 && first <= self);
  }
}

int main() {
  half2* pairs;
  cudaMallocManaged(&pairs, 2 * sizeof(half2));
  pairs[0] = __floats2half2_rn(1.5f, 7);
  pairs[1].x = 0.0f;
  numbers<<<1, 1>>>(-3, 2.5f);
  halves<<<1, 32>>>(pairs, &pairs[1].x);
  groups<<<2, dim3(16, 4)>>>();
  cudaDeviceSynchronize();
  EXPECT(float(pairs[1].x) == 32);
  return verdict();
}
