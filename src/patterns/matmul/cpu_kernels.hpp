// The innermost loops of the CPU's matrix multiply, one for each instruction set.
#pragma once

#include "patterns/cpu_instruction_sets.hpp"
#include "patterns/matmul/problem.hpp"

namespace lanewise::patterns::matmul {

/// How many terms of each sum are made at a time. It sets the order of the additions, so it is the same on every CPU.
inline constexpr int slice_depth = 256;

/// Between the rows of a packed panel of a. The padding spreads them over the sets of the cache.
inline constexpr int panel_pitch = slice_depth + 16;

/// Makes a patch of rows × columns sums in registers.
template <class Sum>
struct micro_kernel {
  int rows;
  int columns;
  /// `a` is rows × depth with `panel_pitch`; `b` is depth × columns and `sums` is rows × columns, both dense. The
  /// product is added to `sums`, or replaces them if it is the `first`.
  void (*multiply)(const Sum* a, const Sum* b, int depth, Sum* sums, bool first);
};

/// For float and double.
template <class Sum>
micro_kernel<Sum> micro_kernel_for(instruction_set set);

/// The tuned variant, in cpu.cpp, with a set that this CPU has.
void solve_with(instruction_set set, call& run, const problem& job);

}  // namespace lanewise::patterns::matmul
