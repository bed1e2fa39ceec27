// Each step loads two vectors of b, and multiplies them by one item from each row of a. A patch has as many rows as
// leave its sums in registers.
#include "patterns/matmul/cpu_kernels.hpp"

#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lanewise::patterns::matmul {
namespace {

template <class Sum, int Bytes>
struct lanes {
  using type [[gnu::vector_size(Bytes)]] = Sum;
};

template <class Set, class Sum>
inline void multiply_patch(const Sum* a, const Sum* b, int depth, Sum* sums, bool first) {
  using vector = typename lanes<Sum, Set::bytes>::type;
  constexpr int width = Set::bytes / sizeof(Sum);
  vector held[2 * Set::rows] = {};
#pragma GCC unroll 24
  for (int part = 0; part < 2 * Set::rows; ++part) __builtin_prefetch(sums + part * width, 1);
#pragma GCC unroll 2
  for (const Sum* end = a + depth; a != end; ++a, b += 2 * width) {
    vector left;
    vector right;
    std::memcpy(&left, b, sizeof(vector));
    std::memcpy(&right, b + width, sizeof(vector));
#pragma GCC unroll 12
    for (int row = 0; row < Set::rows; ++row) {
      Set::add_product(held[2 * row], a[row * panel_pitch], left);
      Set::add_product(held[2 * row + 1], a[row * panel_pitch], right);
    }
  }
#pragma GCC unroll 24
  for (int part = 0; part < 2 * Set::rows; ++part) {
    vector total = held[part];
    if (!first) {
      std::memcpy(&total, sums + part * width, sizeof(vector));
      total += held[part];
    }
    std::memcpy(sums + part * width, &total, sizeof(vector));
  }
}

struct portable {
  static constexpr int bytes = 16;
  static constexpr int rows = 6;

  template <class Vector, class Sum>
  static void add_product(Vector& sum, Sum a, const Vector& b) {
    sum += a * b;
  }

  template <class Sum>
  [[gnu::flatten]] static void multiply(const Sum* a, const Sum* b, int depth, Sum* sums, bool first) {
    multiply_patch<portable>(a, b, depth, sums, first);
  }
};

#ifdef __x86_64__
struct avx2 {
  static constexpr int bytes = 32;
  static constexpr int rows = 6;

  template <class Vector, class Sum>
  [[gnu::target("avx2,fma")]] static void add_product(Vector& sum, Sum a, const Vector& b) {
    if constexpr (sizeof(Sum) == 4) {
      sum = _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum);
    } else {
      sum = _mm256_fmadd_pd(_mm256_set1_pd(a), b, sum);
    }
  }

  template <class Sum>
  [[gnu::flatten, gnu::target("avx2,fma")]] static void multiply(const Sum* a, const Sum* b, int depth, Sum* sums,
                                                                 bool first) {
    multiply_patch<avx2>(a, b, depth, sums, first);
  }
};

struct avx512 {
  static constexpr int bytes = 64;
  static constexpr int rows = 12;

  template <class Vector, class Sum>
  [[gnu::target("avx512f")]] static void add_product(Vector& sum, Sum a, const Vector& b) {
    if constexpr (sizeof(Sum) == 4) {
      sum = _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum);
    } else {
      sum = _mm512_fmadd_pd(_mm512_set1_pd(a), b, sum);
    }
  }

  template <class Sum>
  [[gnu::flatten, gnu::target("avx512f")]] static void multiply(const Sum* a, const Sum* b, int depth, Sum* sums,
                                                                bool first) {
    multiply_patch<avx512>(a, b, depth, sums, first);
  }
};
#endif

template <class Set, class Sum>
micro_kernel<Sum> kernel_of() {
  return {Set::rows, 2 * Set::bytes / int{sizeof(Sum)}, Set::template multiply<Sum>};
}

}  // namespace

instruction_set best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return instruction_set::avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return instruction_set::avx2;
#endif
  return instruction_set::portable;
}

template <class Sum>
micro_kernel<Sum> micro_kernel_for([[maybe_unused]] instruction_set set) {
#ifdef __x86_64__
  if (set == instruction_set::avx512) return kernel_of<avx512, Sum>();
  if (set == instruction_set::avx2) return kernel_of<avx2, Sum>();
#endif
  return kernel_of<portable, Sum>();
}

template micro_kernel<float> micro_kernel_for(instruction_set);
template micro_kernel<double> micro_kernel_for(instruction_set);

}  // namespace lanewise::patterns::matmul
