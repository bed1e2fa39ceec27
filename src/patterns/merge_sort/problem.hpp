// A merge sort, as its variants get it: dense arrays, and the order to put them in.
#pragma once

#include "patterns/merge/order.hpp"
#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::merge_sort {

struct problem {
  merge::key_order order;
  int value_bytes;    ///< Zero for keys alone.
  std::int64_t size;  ///< At least 1.
  columns<const void> in;
  columns<void> out;  ///< Each is apart from its input, or the very same items.
  rung_options rung;
};

/// How many times runs of one item must double to cover `size`.
constexpr int doublings(std::int64_t size) {
  int count = 0;
  while (std::int64_t{1} << count < size) ++count;
  return count;
}

}  // namespace lanewise::patterns::merge_sort
