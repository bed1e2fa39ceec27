// A patch of results stays in registers while every term passes by. Each result gets its terms in the order of the
// weights, wherever in a patch it lies.
#include "patterns/filter/cpu_kernels.hpp"

#include <cstring>

#include "patterns/cpu_vectors.hpp"

namespace lanewise::patterns::filter {
namespace {

inline void fetch(const upcoming& next, std::int64_t first, int count) {
  for (int row = 0; row < next.rows; ++row) {
    const std::uintptr_t start = next.first + row * next.pitch + first * next.item_bytes;
    for (int offset = 0; offset < count * next.item_bytes; offset += cache_line_bytes) {
      __builtin_prefetch(reinterpret_cast<const void*>(start + offset), 0, 2);  // NOLINT(performance-no-int-to-ptr)
    }
  }
}

template <class Set, class Sum, int Rows, int Vectors>
inline void add_terms(const row_sums<Sum>* given) {
  using vector = typename instructions::lanes<Sum, Set::bytes>::type;
  constexpr int lanes = Set::bytes / sizeof(Sum);
  const row_sums<Sum> job = *given;  // A copy that the stores cannot be feared to change.
  for (std::int64_t first = 0; first < job.count; first += Vectors * lanes) {
    fetch(job.next, first, Vectors * lanes);
    vector held[Rows * Vectors] = {};
    for (const term<Sum>* each = job.first_term; each != job.end_term; ++each) {
      const Sum* const from = job.rows[each->row] + each->shift + first;
      vector items[Vectors];
#pragma GCC unroll 8
      for (int part = 0; part < Vectors; ++part) std::memcpy(&items[part], from + part * lanes, sizeof(vector));
#pragma GCC unroll 4
      for (int row = 0; row < Rows; ++row) {
        if (Rows > 1 && (each->users >> row & 1) == 0) [[unlikely]]
          continue;
#pragma GCC unroll 8
        for (int part = 0; part < Vectors; ++part) {
          Set::add_product(held[row * Vectors + part], each->weights[row], items[part]);
        }
      }
    }
#pragma GCC unroll 24
    for (int part = 0; part < Rows * Vectors; ++part) {
      Sum* const to = job.results + part / Vectors * job.results_pitch + first + part % Vectors * lanes;
      std::memcpy(to, &held[part], sizeof(vector));
    }
  }
}

template <class Set, class Sum, int Rows, int Vectors>
row_kernel<Sum> kernel_of() {
  return {Rows, Vectors * Set::bytes / int{sizeof(Sum)}, Set::template compiled<add_terms<Set, Sum, Rows, Vectors>>};
}

}  // namespace

template <class Sum>
row_kernel<Sum> row_kernel_for(instruction_set set, bool grouped) {
  return with_instructions(set, [grouped]<class Set>(Set) {
    constexpr int vectors = Set::bytes == 64 ? 4 : Set::bytes == 32 ? 3 : 2;  // They and the sums fill the registers.
    return grouped ? kernel_of<Set, Sum, group_rows, vectors>() : kernel_of<Set, Sum, 1, 2 * vectors>();
  });
}

template row_kernel<float> row_kernel_for(instruction_set, bool);
template row_kernel<double> row_kernel_for(instruction_set, bool);

}  // namespace lanewise::patterns::filter
