// The innermost loop of the CPU's filters: weighted sums of shifted rows, a few rows of results at a time.
#pragma once

#include <cstdint>

#include "patterns/cpu_instruction_sets.hpp"
#include "patterns/filter/problem.hpp"

namespace lanewise::patterns::filter {

/// Rows of results that are made together, so that each item is loaded once for all of them.
inline constexpr int group_rows = 4;

/// One shifted row, and what it adds to each row of results.
template <class Sum>
struct term {
  std::int64_t row;
  std::int64_t shift;
  unsigned users;  ///< A bit for each row of results whose weight is not zero.
  Sum weights[group_rows];
};

/// Memory that is wanted next. Asking for it bit by bit hides the wait behind the arithmetic.
struct upcoming {
  std::uintptr_t first = 0;
  std::int64_t pitch = 0;  ///< In bytes.
  int rows = 0;
  int item_bytes = 0;
};

template <class Sum>
struct row_sums {
  const term<Sum>* first_term;
  const term<Sum>* end_term;
  const Sum* const* rows;
  Sum* results;
  std::int64_t results_pitch;
  std::int64_t count;  ///< It is rounded up to the kernel's width.
  upcoming next;
};

template <class Sum>
struct row_kernel {
  int rows;
  int width;
  void (*add)(const row_sums<Sum>*);
};

/// For float and double. It makes `group_rows` rows if it is `grouped`, and else one.
template <class Sum>
row_kernel<Sum> row_kernel_for(instruction_set set, bool grouped);

/// The tuned variant, in cpu.cpp, with a set that this CPU has.
void solve_with(instruction_set set, call& run, const problem& job);

}  // namespace lanewise::patterns::filter
