// The innermost loop of the CPU's stencil, one for each star and instruction set.
#pragma once

#include "patterns/cpu_instruction_sets.hpp"
#include "patterns/stencil/problem.hpp"

namespace lanewise::patterns::stencil {

/// Makes `count` cells of a row, which all have their neighbours. `slices` points to the first one's old place in each
/// of the 2 × radius + 1 planes around it, or in two dimensions rows. `y_stride` is that of the middle plane.
/// Meanwhile it fetches as many cells from `ahead` into the cache.
template <class T>
using row_kernel = void (*)(const T* weights, const T* const* slices, std::int64_t y_stride, T* out, int count,
                            const T* ahead);

/// For float and double.
template <class T>
row_kernel<T> row_kernel_for(instruction_set set, const problem& job);

/// The tuned variant, in cpu.cpp, with a set that this CPU has.
void solve_with(instruction_set set, call& run, const problem& job);

}  // namespace lanewise::patterns::stencil
