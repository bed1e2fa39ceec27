// For CPU loops that hold their sums in vector registers, and so are written once for each width.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace lanewise::patterns {

/// From the narrowest up. The last two fuse each multiply and add, and give the same bits.
enum class instruction_set : std::uint8_t { portable, avx2, avx512 };

inline instruction_set best_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return instruction_set::avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return instruction_set::avx2;
#endif
  return instruction_set::portable;
}

namespace instructions {

template <class Sum, int Bytes>
struct lanes {
  using type [[gnu::vector_size(Bytes)]] = Sum;
};

// In each set, `compiled<Loop>` is `Loop` and all that it calls, in that set's instructions.

struct portable {
  static constexpr int bytes = 16;

  template <class Vector, class Sum>
  static void add_product(Vector& sum, Sum a, const Vector& b) {
    sum += a * b;
  }

  template <auto Loop, class... Arguments>
  [[gnu::flatten]] static void compiled(Arguments... arguments) {
    Loop(arguments...);
  }
};

#ifdef __x86_64__
struct avx2 {
  static constexpr int bytes = 32;

  template <class Vector, class Sum>
  [[gnu::target("avx2,fma")]] static void add_product(Vector& sum, Sum a, const Vector& b) {
    if constexpr (sizeof(Sum) == 4) {
      sum = _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum);
    } else {
      sum = _mm256_fmadd_pd(_mm256_set1_pd(a), b, sum);
    }
  }

  template <auto Loop, class... Arguments>
  [[gnu::flatten, gnu::target("avx2,fma")]] static void compiled(Arguments... arguments) {
    Loop(arguments...);
  }
};

struct avx512 {
  static constexpr int bytes = 64;

  template <class Vector, class Sum>
  [[gnu::target("avx512f")]] static void add_product(Vector& sum, Sum a, const Vector& b) {
    if constexpr (sizeof(Sum) == 4) {
      sum = _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum);
    } else {
      sum = _mm512_fmadd_pd(_mm512_set1_pd(a), b, sum);
    }
  }

  template <auto Loop, class... Arguments>
  [[gnu::flatten, gnu::target("avx512f")]] static void compiled(Arguments... arguments) {
    Loop(arguments...);
  }
};
#endif

}  // namespace instructions

/// Calls `function(Set{})` for one of those structs.
template <class Function>
auto with_instructions([[maybe_unused]] instruction_set set, Function function) {
#ifdef __x86_64__
  if (set == instruction_set::avx512) return function(instructions::avx512{});
  if (set == instruction_set::avx2) return function(instructions::avx2{});
#endif
  return function(instructions::portable{});
}

}  // namespace lanewise::patterns
