// What both forms of the transpose make of an array.
#pragma once

#include <lanewise/detail/arrays.hpp>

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

}  // namespace lanewise::patterns::transpose
