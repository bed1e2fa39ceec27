// A merge, as its variants get it: dense arrays, and the order that they are in.
#pragma once

#include "patterns/merge/order.hpp"
#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::merge {

struct problem {
  key_order order;
  int value_bytes;  ///< Zero for keys alone.
  std::int64_t a_size;
  std::int64_t b_size;
  columns<const void> a;
  columns<const void> b;
  columns<void> out;
  rung_options rung{};
  /// If set, `tuned` merges nothing. It writes here how many keys of `a` are left from the first one out of order.
  std::uint64_t* unsorted = nullptr;

  std::int64_t size() const { return a_size + b_size; }
};

}  // namespace lanewise::patterns::merge
