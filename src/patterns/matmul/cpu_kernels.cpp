// Each step loads two vectors of b, and multiplies them by one item from each row of a. A patch has as many rows as
// leave its sums in registers.
#include "patterns/matmul/cpu_kernels.hpp"

#include <cstring>

namespace lanewise::patterns::matmul {
namespace {

template <class Set>
constexpr int patch_rows = Set::bytes == 64 ? 12 : 6;

template <class Set, class Sum>
inline void multiply_patch(const Sum* a, const Sum* b, int depth, Sum* sums, bool first) {
  using vector = typename instructions::lanes<Sum, Set::bytes>::type;
  constexpr int width = Set::bytes / sizeof(Sum);
  vector held[2 * patch_rows<Set>] = {};
#pragma GCC unroll 24
  for (int part = 0; part < 2 * patch_rows<Set>; ++part) __builtin_prefetch(sums + part * width, 1);
#pragma GCC unroll 2
  for (const Sum* end = a + depth; a != end; ++a, b += 2 * width) {
    vector left;
    vector right;
    std::memcpy(&left, b, sizeof(vector));
    std::memcpy(&right, b + width, sizeof(vector));
#pragma GCC unroll 12
    for (int row = 0; row < patch_rows<Set>; ++row) {
      Set::add_product(held[2 * row], a[row * panel_pitch], left);
      Set::add_product(held[2 * row + 1], a[row * panel_pitch], right);
    }
  }
#pragma GCC unroll 24
  for (int part = 0; part < 2 * patch_rows<Set>; ++part) {
    vector total = held[part];
    if (!first) {
      std::memcpy(&total, sums + part * width, sizeof(vector));
      total += held[part];
    }
    std::memcpy(sums + part * width, &total, sizeof(vector));
  }
}

}  // namespace

template <class Sum>
micro_kernel<Sum> micro_kernel_for(instruction_set set) {
  return with_instructions(set, []<class Set>(Set) -> micro_kernel<Sum> {
    return {patch_rows<Set>, 2 * Set::bytes / int{sizeof(Sum)}, Set::template compiled<multiply_patch<Set, Sum>>};
  });
}

template micro_kernel<float> micro_kernel_for(instruction_set);
template micro_kernel<double> micro_kernel_for(instruction_set);

}  // namespace lanewise::patterns::matmul
