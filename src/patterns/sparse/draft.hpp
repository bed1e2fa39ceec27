// A sparse matrix while it is being made.
#pragma once

#include <lanewise/sparse.hpp>

#include <cstdint>
#include <vector>

#include "patterns/sparse/form.hpp"
#include "runtime/array.hpp"

namespace lanewise::patterns {

struct sparse_draft {
  context owner;
  sparse_form form{};
  std::vector<array> owned{};

  /// Allocates one of the form's arrays, and returns its address.
  void* add(const void* sparse_form::* which, dtype type, std::int64_t size);

  /// Waits for the work on the arrays, and gives them to a matrix.
  sparse_matrix finish(bool in_order) &&;
};

}  // namespace lanewise::patterns
