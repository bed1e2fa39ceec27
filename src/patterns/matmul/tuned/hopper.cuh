// The tuned kernels for Hopper, as the rest of the library sees them. They are compiled apart, for sm_90a.
#pragma once

#include "patterns/matmul/problem.hpp"
#include "patterns/matmul/tuned/repack.cuh"

namespace lanewise::patterns::matmul::hopper {

/// `Item` is half, bfloat16, or float for TF32.
template <class Item>
void multiply_narrow(call& run, const problem& job, const operands& from);

/// `T` is float or double.
template <class T>
void multiply_wide(call& run, const problem& job, const operands& from);

void multiply_split(const call& run, const problem& job, const operands& from, const split_state& split);

}  // namespace lanewise::patterns::matmul::hopper
