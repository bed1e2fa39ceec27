// What both forms of the transpose make of an array.
#pragma once

#include <lanewise/detail/arrays.hpp>
#include <lanewise/transpose.hpp>

#include "patterns/transpose/problem.hpp"

namespace lanewise::patterns::transpose {

struct stack {
  int item_bytes;
  std::int64_t batches;
  std::int64_t rows;
  std::int64_t columns;
  matrices<std::byte> items;
};

/// Throws unless the array is a stack of matrices whose items are small enough. An empty one has no batches, and the
/// shape of a single byte otherwise.
stack stack_of(const char* operation, const argument& array, bool channels);

/// For arrays that have passed the checks.
problem problem_of(const char* operation, const argument& in, const argument& out, const transpose_options& options);

}  // namespace lanewise::patterns::transpose
