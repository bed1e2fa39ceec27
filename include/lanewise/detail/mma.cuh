// A warp's tensor-core instructions. All 32 lanes call each one together, and each lane holds a few items of each
// matrix: below, `group` is lane / 4 and `member` is lane % 4. Without the instruction, shuffles make the same sums.
#pragma once

#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/bits.hpp>
#include <lanewise/detail/warp.cuh>
#include <lanewise/half.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::detail::inline LANEWISE_BACKEND {

inline constexpr unsigned tf32_bits = 0xffff'e000;

/// Loads four 8 × 8 matrices of 16-bit items from shared memory. Lane l gives the address of row l % 8 of matrix l / 8.
/// In `words[i]` it gets the pair from column 2 member in row `group` of matrix i, or of that matrix's transpose.
template <bool Transposed = false>
__device__ void load_matrices(unsigned (&words)[4], const void* row) {
#ifdef __CUDA_ARCH__
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(row))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(row))
                 : "memory");
  }
#else
  const int group = lane_index() / 4;
  const int member = lane_index() % 4;
  const auto row_of = [&](int lane) {
    const auto mine = static_cast<unsigned long long>(reinterpret_cast<std::uintptr_t>(row));
    return reinterpret_cast<const std::uint16_t*>(__shfl_sync(~0U, mine, lane));  // NOLINT(performance-no-int-to-ptr)
  };
  for (int matrix = 0; matrix < 4; ++matrix) {
    if constexpr (Transposed) {
      const unsigned low = row_of(8 * matrix + 2 * member)[group];
      words[matrix] = low | unsigned{row_of(8 * matrix + 2 * member + 1)[group]} << 16;
    } else {
      words[matrix] = reinterpret_cast<const unsigned*>(row_of(8 * matrix + group))[member];
    }
  }
#endif
}

/// A word for `mma<float>`, which would otherwise cut off the last 13 bits. Ties go away from zero.
__device__ inline unsigned round_to_tf32(float value) {
#if __CUDA_ARCH__ >= 800
  unsigned word;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(value));
  return word;
#else
  const auto word = bit_copy<unsigned>(value);
  return (value != value ? word | 0x40'0000 : word + 0x1000) & tf32_bits;
#endif
}

/// What the instructions do, for one word of a and b: `a_top` is from row `group`, `a_bottom` from 8 rows below, and
/// `b` from column `group`.
template <class Item, class Word, class Sum>
__device__ void multiply_by_shuffles(Sum (&sums)[4], Word a_top, Word a_bottom, Word b) {
  constexpr int word_bytes = sizeof(Word);
  struct items {
    Item item[word_bytes / sizeof(Item)];
  };
  const int group = lane_index() / 4;
  const int member = lane_index() % 4;
  for (int holder = 0; holder < 4; ++holder) {
    const items rows[] = {bit_copy<items>(__shfl_sync(~0U, a_top, 4 * group + holder)),
                          bit_copy<items>(__shfl_sync(~0U, a_bottom, 4 * group + holder))};
    const items columns[] = {bit_copy<items>(__shfl_sync(~0U, b, 8 * member + holder)),
                             bit_copy<items>(__shfl_sync(~0U, b, 8 * member + 4 + holder))};
    for (unsigned step = 0; step < word_bytes / sizeof(Item); ++step) {
      for (int sum = 0; sum < 4; ++sum) sums[sum] += Sum(rows[sum / 2].item[step]) * Sum(columns[sum % 2].item[step]);
    }
  }
}

/// Adds the product of a, which is 16 rows of 32 bytes, and b, which is 8 columns of 32 bytes. `Item` is half,
/// bfloat16, or float for TF32; the last two have an instruction from sm_80 on.
///   a[0], a[1]   word `member` of rows `group` and `group + 8`;  a[2], a[3]: word `member + 4` of those
///   b0, b1       words `member` and `member + 4` of column `group`
///   sums         columns 2 member and 2 member + 1 of row `group`, then of row `group + 8`
template <class Item>
__device__ void mma(float (&sums)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
#define LANEWISE_MMA(form)                                                                            \
  asm("mma.sync.aligned." form ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                    \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<Item, half>) {
    LANEWISE_MMA("m16n8k16.row.col.f32.f16.f16");
  } else if constexpr (std::is_same_v<Item, bfloat16>) {
    LANEWISE_MMA("m16n8k16.row.col.f32.bf16.bf16");
  } else {
    LANEWISE_MMA("m16n8k8.row.col.f32.tf32.tf32");
  }
#undef LANEWISE_MMA
#else
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<Item, half>) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
        " mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
  } else
#endif
  {
    constexpr unsigned used = std::is_same_v<Item, float> ? tf32_bits : ~0U;
    multiply_by_shuffles<Item>(sums, a[0] & used, a[1] & used, b0 & used);
    multiply_by_shuffles<Item>(sums, a[2] & used, a[3] & used, b1 & used);
  }
#endif
}

/// The same in f64, for 16 × 8 times 8 × 8: each word is a double. There is an instruction from sm_80 on.
__device__ inline void mma(double (&sums)[4], const double (&a)[4], double b0, double b1) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b0), "d"(b1));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
  for (int part = 0; part < 4; ++part) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[part % 2 * 2]), "+d"(sums[part % 2 * 2 + 1])
        : "d"(a[part]), "d"(part < 2 ? b0 : b1));
  }
#else
  multiply_by_shuffles<double>(sums, a[0], a[1], b0);
  multiply_by_shuffles<double>(sums, a[2], a[3], b1);
#endif
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
