// Inline PTX, against its definition worked out bit by bit, and against known values.
#include "expect.cuh"

using u32 = unsigned;
using u64 = unsigned long long;

__device__ u32 bit(u64 value, int place) { return value >> place & 1; }

#define RESULT(type, letter, text, ...)                    \
  [&] {                                                    \
    type result;                                           \
    asm volatile(text : "=" letter(result) : __VA_ARGS__); \
    return result;                                         \
  }()
#define R(text, ...) RESULT(u32, "r", text, __VA_ARGS__)
#define L(text, ...) RESULT(u64, "l", text, __VA_ARGS__)
#define F(text, ...) RESULT(float, "f", text, __VA_ARGS__)

__global__ void bit_fields(u32 a, u32 b) {
  const u32 place = threadIdx.x, length = blockIdx.x * 7;
  u32 plain = 0, extended = 0, inserted = b;
  const u32 sign = length > 0 && bit(a, min(place + length - 1, 31u));
  for (u32 i = 0; i < 32; ++i) {
    const bool inside = i < length && place + i < 32;
    plain |= (inside ? bit(a, place + i) : 0) << i;
    extended |= (inside ? bit(a, place + i) : sign) << i;
    if (inside) inserted = (inserted & ~(1u << (place + i))) | bit(a, i) << (place + i);
  }
  const u64 pair = u64(b) << 32 | a;
  EXPECT(R("bfe.u32 %0, %1, %2, %3;", "r"(a), "r"(place), "r"(length)) == plain);
  EXPECT(R("bfe.s32 %0, %1, %2, %3;", "r"(a), "r"(place), "r"(length)) == extended);
  EXPECT(R("bfi.b32 %0, %1, %2, %3, %4;", "r"(a), "r"(b), "r"(place), "r"(length)) == inserted);
  EXPECT(R("shl.b32 %0, %1, %2;", "r"(a), "r"(place)) == u32(u64(a) << place));
  EXPECT(R("shr.s32 %0, %1, %2;", "r"(a), "r"(place)) == u32((long long)int(a) >> place));
  EXPECT(R("shf.l.wrap.b32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(place)) == pair << place % 32 >> 32);
  EXPECT(R("shf.r.clamp.b32 %0, %1, %2, %3;", "r"(a), "r"(b), "r"(place)) == u32(pair >> min(place, 32u)));
}

__global__ void arithmetic(u32 a, u32 b, int minus_three, float x) {
  EXPECT(R("prmt.b32 %0, %1, %2, 0x8b70;", "r"(a), "r"(b)) == 0x00ff1221);
  EXPECT(R("lop3.b32 %0, %1, %2, %3, %4;", "r"(a), "r"(b), "r"(minus_three), "n"(0x96)) == (a ^ b ^ ~2u));
  EXPECT(R("lop3.b32 %0, %1, %2, 15, 0xea;", "r"(a), "r"(b)) == ((a & b) | 15));
  EXPECT(R("brev.b32 %0, %1;", "r"(b)) == 0x1e6a2c48 && R("popc.b32 %0, %1;", "r"(minus_three)) == 31);
  EXPECT(R("clz.b32 %0, %1;", "r"(b)) == 3 && R("clz.b32 %0, %1;", "r"(0)) == 32 && R("clz.b32 %0, %1;", "r"(a)) == 0);
  EXPECT(R("bfind.s32 %0, %1;", "r"(minus_three)) == 1 && R("bfind.u32 %0, %1;", "r"(0)) == ~0u);
  EXPECT(R("mad.lo.s32 %0, %1, %1, -10;", "r"(minus_three)) == ~0u);
  EXPECT(R("mul.hi.u32 %0, %1, %2;", "r"(a), "r"(b)) == u64(a) * b >> 32);
  EXPECT(L("mul.wide.s32 %0, %1, %2;", "r"(minus_three), "r"(b)) == u64(-3LL * b));
  EXPECT(L("mad.wide.u32 %0, %1, %1, %2;", "r"(a), "l"(1ULL)) == u64(a) * a + 1);
  EXPECT(R("min.s32 %0, %1, 2;", "r"(minus_three)) == u32(-3) && R("min.u32 %0, %1, 2;", "r"(minus_three)) == 2);
  EXPECT(L("mov.b64 %0, {%1, %2};", "r"(a), "r"(b)) == 0x1234567887654321);
  EXPECT(R("{ .reg .b32 low; mov.b64 {low, %0}, %1; }", "l"(0x1234567887654321)) == b);
  EXPECT(F("fma.rn.f32 %0, %1, 0f40000000, 0.5;", "f"(x)) == 5.5f && R("mov.b32 %0, %1;", "f"(x)) == 0x40200000);
  EXPECT(R("cvt.rni.s32.f32 %0, %1;", "f"(x)) == 2 && R("cvt.rzi.u32.f32 %0, %1;", "f"(-x)) == 0);
  EXPECT(F("cvt.rn.f32.s32 %0, %1;", "r"(minus_three)) == -3 &&
         fabsf(F("ex2.approx.ftz.f32 %0, %1;", "f"(3.0f)) - 8) < 1e-5);

  u32 sum = 1;
  asm("{\n\t"
      ".reg .pred %%p;  // Set if the input is negative.\n\t"
      ".reg .u32 t<2>;\n\t"
      "setp.lt.s32 %%p, %1, 0;\n\t"
      "selp.u32 t1, 10, 20, %%p;\n\t"
      "@%%p add.u32 %0, %0, t1;\n\t"
      "@!%%p sub.u32 %0, %0, t1;\n\t"
      "}"
      : "+r"(sum)
      : "r"(minus_three));
  EXPECT(sum == 11);
}

__global__ void lanes_and_memory(uint4* items, u32* total) {
  __shared__ u32 fixed[64];
  extern __shared__ u32 dynamic[];
  const u32 self = threadIdx.y * blockDim.x + threadIdx.x;
  u32 lane, below, y;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  asm("mov.u32 %0, %%lanemask_lt; mov.u32 %1, %%tid.y;" : "=r"(below), "=r"(y));
  EXPECT(lane == self % 32 && __popc(below) == lane && y == threadIdx.y);
  EXPECT(R("shfl.sync.down.b32 %0, %1, 2, 0x181f, -1;", "r"(lane)) == (lane % 8 < 6 ? lane + 2 : lane));
  EXPECT(R("{ .reg .pred p; .reg .b32 t; shfl.sync.up.b32 t|p, %1, 1, 0, 0xffffffff; selp.b32 %0, t, 99, p; }",
           "r"(lane)) == (lane > 0 ? lane - 1 : 99));

  asm volatile("st.global.cs.v4.u32 [%0], {%1, %1, %2, 7};" ::"l"(items + self), "r"(self), "r"(lane) : "memory");
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(u32(__cvta_generic_to_shared(fixed + self))), "r"(self) : "memory");
  dynamic[self] = 2 * self;
  asm volatile("membar.gl; bar.sync 0;" ::: "memory");
  const u32 other = 63 - self;
  uint2 pair;
  asm volatile("ld.global.cg.v2.u32 {%0, %1}, [%2+8];" : "=r"(pair.x), "=r"(pair.y) : "l"(items + other));
  EXPECT(pair.x == other % 32 && pair.y == 7 && fixed[other] == other);
  EXPECT(R("ld.shared.u32 %0, [%1];", "r"(u32(__cvta_generic_to_shared(dynamic)) + 4 * other)) == 2 * other);
  EXPECT(R("ld.volatile.global.u32 %0, [%1];", "l"(items + other)) == other);
  asm volatile("red.global.add.u32 [%0], %1;" ::"l"(total), "r"(self) : "memory");
}

// With any weaker order, the plain store and load of the message would race.
__global__ void hand_over(u32* flag, int* message) {
  if (blockIdx.x == 0) {
    *message = -5;
    asm volatile("st.release.gpu.global.u32 [%0], 1;" ::"l"(flag) : "memory");
    return;
  }
  u32 ready = 0;
  while (!ready) asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(ready) : "l"(flag) : "memory");
  EXPECT(*message == -5 && R("ld.global.s8 %0, [%1];", "l"(message)) == u32(-5));
  EXPECT(R("atom.global.cas.b32 %0, [%1], 1, 2;", "l"(flag)) == 1);
}

int main() {
  uint4* items;
  u32* words;
  cudaMalloc(&items, 64 * sizeof(uint4));
  cudaMallocManaged(&words, 3 * sizeof(u32));
  words[0] = words[1] = 0;
  bit_fields<<<7, 40>>>(0x87654321, 0x12345678);
  arithmetic<<<1, 1>>>(0x87654321, 0x12345678, -3, 2.5f);
  lanes_and_memory<<<1, dim3(16, 4), 256>>>(items, words);
  hand_over<<<2, 1>>>(words + 1, (int*)words + 2);
  cudaDeviceSynchronize();
  EXPECT(words[0] == 63 * 32 && words[1] == 2);
  return verdict();
}
