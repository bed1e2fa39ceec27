// The checks on the arrays of a merge or a merge sort, whatever their item types.
#pragma once

#include <lanewise/detail/arrays.hpp>

#include <cstddef>
#include <initializer_list>

namespace lanewise::detail {

/// The keys of a merge, or its values.
struct merge_column {
  argument a;
  argument b;
  argument out;
};

struct sort_column {
  argument in;
  argument out;
};

/// `columns` has the keys, and then the values if there are any. Inputs may have any strides.
void check_merge(const context& ctx, const char* operation, std::initializer_list<merge_column> columns,
                 const view<std::byte>& workspace);
void check_merge_sort(const context& ctx, const char* operation, std::initializer_list<sort_column> columns,
                      const view<std::byte>& workspace);

}  // namespace lanewise::detail
