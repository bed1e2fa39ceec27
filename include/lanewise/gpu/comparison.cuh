// What the templates that take a comparator share.
#pragma once

#include <lanewise/detail/toolchain.hpp>
// The rest come after it, so that its message is the first.
#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/launch.cuh>
#include <lanewise/detail/merge_arrays.hpp>
#include <lanewise/gpu/options.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>

namespace lanewise::gpu {

struct comparison_options {
  view<std::byte> workspace{};
};

}  // namespace lanewise::gpu

namespace lanewise::detail {

/// Checks that the arrays of one column hold the same type, one that the kernels can move, and are dense.
template <class First, class... Others>
void check_own_column(const char* operation, std::initializer_list<argument> arrays) {
  using item = value_of<First>;
  static_assert((std::is_same_v<item, value_of<Others>> && ...), "inputs and their output must have one item type");
  static_assert(std::is_trivially_copyable_v<item> && std::is_default_constructible_v<item>,
                "the item type must be trivially copyable and default-constructible");
  static_assert(sizeof(item) <= 128 && alignof(item) <= 16,
                "the item type must have at most 128 bytes and an alignment of at most 16; sort indices instead");
  for (const argument& array : arrays) check_dense(operation, array);
}

}  // namespace lanewise::detail
